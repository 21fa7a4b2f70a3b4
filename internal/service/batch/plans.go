package batch

import (
	"context"
	"errors"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// inspect drafts an item on arrival.
func (p *pass) inspect(ctx context.Context, item *resource.BatchItem, order request.Order) error {
	draft, err := p.draftEarly(ctx, item, order)
	if err != nil || draft.Unchanged {
		return err
	}
	item.Plan, item.Reviews, err = draft.Foresee(ctx)
	if err != nil {
		return err
	}
	item.Reserves = draft.Current == nil && item.Action == resource.Apply
	if !item.Reserves {
		return nil
	}
	return draft.Reserve(ctx)
}

// draftEarly drafts an item before its turn, with the outputs that the plans of its sources tell. It leaves the item
// pending if that can be planned, or if those plans are yet to say.
func (p *pass) draftEarly(ctx context.Context, item *resource.BatchItem, order request.Order) (*request.Item, error) {
	b := p.batch
	order.Place = request.Place{BatchID: b.ID, Early: true, Ahead: map[string]request.Coming{}}
	order.Place.StackFollows = p.lead != nil && p.lead.Run.Options.AfterOthers
	followsNew := false
	for _, name := range item.After {
		if earlier := b.Item(name); earlier.Status.Ahead() {
			order.Place.Ahead[name], followsNew = comingOf(earlier), followsNew || earlier.Unmade
		}
	}
	draft, err := p.Requests.Item(ctx, p.tx, *b.Caller, order)
	if err != nil {
		return nil, err
	}
	describe(item, draft)
	plannable := item.Action == resource.Apply && len(draft.Deferred) == 0 || item.Action == resource.Destroy && !item.Unmade
	switch {
	case followsNew && item.Unmade:
		item.Status, item.Unplanned = resource.ItemPlanned, true
	case awaitsPlans(b, item):
	case draft.Unchanged && len(order.Place.Ahead) > 0:
		item.Status, item.Dormant, item.Plan, item.Reviews = resource.ItemPlanned, true, nil, nil
	case draft.Unchanged:
		item.Status = resource.ItemUnchanged
		if !b.DryRun {
			return draft, draft.Pass(ctx)
		}
	case !plannable && !b.Direct:
		item.Status, item.Unplanned = resource.ItemPlanned, true
	}
	return draft, nil
}

func comingOf(source *resource.BatchItem) request.Coming {
	coming := request.Coming{Blueprint: source.Seen.Blueprint}
	if source.Status == resource.ItemPlanned && !source.Dormant && !source.Proposes {
		// The plan of a stack has no outputs.
		coming.Plan, coming.Blind = source.Plan, source.Unplanned || source.Unmade || source.Stack
	}
	return coming
}

// awaitsPlans reports whether an apply follows an item that has yet to be planned.
func awaitsPlans(b *resource.Batch, item *resource.BatchItem) bool {
	return item.Action == resource.Apply && slices.ContainsFunc(item.After, func(name string) bool {
		status := b.Item(name).Status
		return status == resource.ItemPending || status == resource.ItemPlanning
	})
}

func describe(item *resource.BatchItem, draft *request.Item) {
	wanted := draft.Wanted
	item.Owner, item.Environment, item.Blueprint = wanted.Owner, wanted.Environment, wanted.Blueprint
	item.Seen, item.Warnings, item.Proposes = draft.Sighting(), draft.Warnings, draft.ByPullRequest
	item.Stack, item.Unmade = wanted.IsStack(), draft.Current == nil || !draft.Current.Exists()
	item.HasSecrets = wanted.HasSecrets || len(wanted.SensitiveInputs) > 0
	if draft.Current != nil && draft.Current.Owner != wanted.Owner {
		item.From = draft.Current.Owner
	}
}

// plan starts the runs that plan the pending items. It goes on past a failure, so that one answer has them all.
func (p *pass) plan(ctx context.Context) error {
	b := p.batch
	for !b.Weighed && b.Ending == "" && b.PausedBy == "" && !p.unfinished {
		due := p.fill(resource.MaxBatchWidth, func(item *resource.BatchItem) bool {
			return item.Status == resource.ItemPending && !p.tried[item.Name] && !awaitsPlans(b, item)
		})
		if len(due) == 0 {
			return nil
		}
		if err := p.each(ctx, due, p.planItem); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) planItem(ctx context.Context, item *resource.BatchItem, order request.Order) error {
	// It will have no turn, so a refusal for want of its source would only mislead.
	orphaned := slices.ContainsFunc(item.After, func(name string) bool { return p.batch.Item(name).Status.Broken() })
	if orphaned && item.Action == resource.Apply && p.batch.Kind != resource.BatchRollout {
		item.Status, item.Unplanned = resource.ItemPlanned, true
		return nil
	}
	draft, err := p.draftEarly(ctx, item, order)
	if err == nil && item.Unplanned {
		item.Plan, item.Reviews, err = draft.Foresee(ctx)
	}
	if err != nil || item.Status != resource.ItemPending {
		return err
	}
	if err := p.refuseIfPlanned(ctx, draft.Current); err != nil {
		return err
	}
	run, err := draft.Plan(ctx)
	if err == nil {
		item.Status, item.PlanRunID = resource.ItemPlanning, run.ID
	}
	return err
}

// refuseIfPlanned lets another's plan end first, or two batches would go on cancelling each other's.
func (p *pass) refuseIfPlanned(ctx context.Context, res *resource.Resource) error {
	if res == nil {
		return nil
	}
	run, err := p.tx.UnfinishedRun(ctx, res.ID)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err == nil && run.Action == resource.PlanOnly:
		return resource.Errorf(resource.CodeRunActive, "%s is being planned by run %s.", res.Name, run.ID)
	}
	return err
}

// takePlan gives an item what its plan has found, and what the gate asks for that.
func (p *pass) takePlan(ctx context.Context, item *resource.BatchItem, run *resource.Run) error {
	item.Status = resource.ItemPlanned
	if run.Plan == nil {
		return nil
	}
	summary := *run.Plan
	summary.Changes, summary.Inputs, summary.Charges, summary.Reviews = nil, nil, nil, nil
	item.Plan, item.Losses, item.Reviews, item.Providers = &summary, run.Plan.Hazards(), run.Plan.Reviews, run.Providers
	if item.Proposes {
		item.Reviews = nil
		return nil
	}
	res, err := p.tx.Resource(ctx, run.ResourceID)
	if err != nil {
		return err
	}
	confirmation, err := resource.Gate(res, run.AsJudged(), run.Plan, nil)
	if confirmation != nil {
		item.Confirm = confirmation.Reasons
	}
	if err != nil {
		item.Status, item.Error = resource.ItemFailed, refusalOf(err)
	}
	return nil
}

// weigh turns the plans, once all are there, into the batch's questions.
func (p *pass) weigh(ctx context.Context) error {
	b := p.batch
	planning := b.Any(func(s resource.ItemStatus) bool { return s == resource.ItemPending || s == resource.ItemPlanning })
	if b.Weighed || b.Ending != "" || planning {
		return nil
	}
	if b.Any(resource.ItemStatus.Broken) && (!b.KeepGoing || b.DryRun || p.lead != nil) {
		if b.Kind != resource.BatchRollout || b.DryRun {
			p.end(resource.BatchFailed, failureOf(b))
		}
		return nil
	}
	if held, err := p.holdStack(ctx); err != nil || !held {
		return err
	}
	p.leaveOutFollowers()
	b.Weighed = true
	digest := b.PlanDigest()
	if p.lead != nil {
		if err := p.weighStack(ctx); err != nil || b.Ending != "" {
			return err
		}
		if p.lead.Run.Plan != nil {
			digest = p.lead.Run.Plan.Digest
		}
	}
	if b.DryRun {
		p.end(resource.BatchSucceeded, nil)
	} else if p.lead != nil || b.Any(resource.ItemStatus.Ahead) {
		p.ask(digest)
	}
	return nil
}

func (p *pass) weighStack(ctx context.Context) (err error) {
	run := p.lead.Run
	for _, item := range p.batch.Items {
		// To its own run, the destroy of a member is just what was asked for.
		unasked := item.Action == resource.Destroy && run.Action == resource.Apply && !run.Options.AllowReplace
		if unasked && (len(item.Losses) > 0 || item.Unplanned && !item.Unmade) {
			item.Confirm = slices.Concat(item.Confirm, []string{"It leaves the stack, and is destroyed."})
		}
	}
	p.batch.Whole, err = p.Leader.Weigh(ctx, p.tx, *p.lead)
	return p.endIfRefused(err)
}

func (p *pass) endIfRefused(err error) error {
	refusal := refusalOf(err)
	if refusal == nil {
		return err
	}
	p.end(resource.BatchFailed, refusal)
	return nil
}

func (p *pass) ask(digest string) {
	b, now := p.batch, resource.Now()
	reviews, confirm := b.Asks()
	if p.lead != nil && p.lead.Run.Clearance != nil && p.lead.Run.Plan != nil {
		run := p.lead.Run
		left, unconfirmed := run.Clearance.Unanswered(run, run.Plan, reviews, confirm)
		if len(left)+len(unconfirmed) == 0 {
			b.Inherit(run.Clearance, digest, now)
			return
		}
		reviews, confirm = resource.MergeReviews(reviews, left), resource.Distinct(slices.Concat(confirm, unconfirmed))
	}
	b.Ask(reviews, confirm, digest, now.Add(p.Config.ApprovalTTL))
}
