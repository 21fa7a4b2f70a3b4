package resource

import "slices"

// AsRun returns the parts of an item that a run has too, so that one rule says who may read them.
func (i *BatchItem) AsRun(b *Batch) *Run {
	run := &Run{
		ResourceName: i.Name, Owner: i.Owner, Environment: i.Environment, Action: i.Action, Requester: b.Requester,
		Plan: i.Plan, Error: i.Error, HasSecrets: i.HasSecrets, Options: Options{From: i.From, CloudID: i.CloudID},
	}
	reviews := slices.Concat(i.Reviews, b.Whole)
	if i.Wait != nil {
		reviews = append(reviews, i.Wait.Reviews...)
	}
	if len(reviews) > 0 {
		run.Approval = &Approval{Kind: Review, Reviews: reviews}
	}
	return run
}

// ShowAs leaves out of an item what has been concealed in the result of AsRun.
func (i *BatchItem) ShowAs(run *Run) {
	if !run.Concealed {
		return
	}
	// Only the whole concealment gives a run a title.
	if run.Title != "" {
		i.Losses, i.Reviews, i.Confirm, i.Warnings, i.Wait = nil, nil, nil, nil, nil
	}
	i.Concealed, i.Plan, i.Error, i.CloudID = true, run.Plan, run.Error, run.Options.CloudID
}

// ConcealError leaves out the words of the error, which quotes an item's.
func (b *Batch) ConcealError() { b.Concealed, b.Error = true, b.Error.concealed() }

// Conceal leaves out the words of the batch, but for the parts of its review that the reader is to give.
func (b *Batch) Conceal(gives func(Signoff) bool) {
	b.Concealed, b.CancelComment = true, ""
	if b.Kind == BatchAdopt {
		b.Title = capitalised(string(Adopt))
	}
	if b.Approval == nil {
		return
	}
	shown := *b.Approval
	shown.Reviews = slices.DeleteFunc(slices.Clone(shown.Reviews), func(part Signoff) bool { return !gives(part) })
	shown.Reasons, shown.Comment = append([]string{}, Reasons(shown.Reviews)...), ""
	b.Approval = &shown
}
