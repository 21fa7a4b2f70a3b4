package resource

import "slices"

// Conceal leaves out what only a private owner's own people may read.
func (r *Resource) Conceal() {
	r.Concealed, r.Inputs, r.Outputs = true, map[string]any{}, map[string]any{}
	r.SensitiveInputs, r.References, r.Ignore, r.Drift.Changes, r.Charges = nil, nil, nil, nil, nil
	r.Overrides, r.StaleReferences, r.Deliver, r.Delivered, r.Error = nil, nil, nil, nil, r.Error.concealed()
	r.concealMembers()
}

// Conceal leaves out what only a private owner's own people may read.
func (r *Run) Conceal() {
	r.Concealed, r.Asks, r.Effects, r.Error, r.Options.CloudID = true, nil, nil, r.Error.concealed(), ""
	r.Title, r.CancelComment, r.Options.Adoption = capitalised(string(r.Action)), "", nil
	r.Options.Replace, r.Options.Invoke = nil, "" // An address can have an input as its key.
	if r.Plan != nil {
		totals := *r.Plan
		totals.Actions, totals.Warnings = nil, nil
		for _, action := range r.Plan.Actions {
			totals.Actions = append(totals.Actions, Invocation{Type: action.Type})
		}
		totals.Inputs, totals.Untold, totals.Findings = nil, nil, nil
		totals.Changes, totals.Outputs, totals.Charges, totals.Unpriced, r.Plan = nil, nil, nil, nil, &totals
	}
	if r.Approval != nil {
		wait := *r.Approval
		wait.Reasons, wait.Reviews, wait.Comment, r.Approval = []string{}, nil, "", &wait
	}
}

// ConcealError leaves out the words of the error, which can quote a secret.
func (r *Resource) ConcealError() {
	r.Error = r.Error.concealed()
	r.concealMembers()
}

func (r *Resource) concealMembers() {
	r.Members = slices.Clone(r.Members)
	for i := range r.Members {
		member := &r.Members[i]
		member.Error, member.Failure = member.Error.concealed(), member.Failure.concealed()
		member.Stale = false
	}
}

// ConcealLog leaves out the words of the error, and says that the log is closed.
func (r *Run) ConcealLog() { r.Concealed, r.Error = true, r.Error.concealed() }

// PublicError is the run's error as it may stand on the forge, whose readers Rigger does not know.
func (r *Run) PublicError() *Error {
	if r.HasSecrets {
		return r.Error.concealed()
	}
	return r.Error
}

// concealed keeps the code alone, since a message can quote an input.
func (e *Error) concealed() *Error {
	if e == nil {
		return nil
	}
	return &Error{
		Code: e.Code, RunID: e.RunID, Message: "The details are for the owner, its approvers and administrators.",
	}
}
