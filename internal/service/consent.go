package service

import (
	"context"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/judge"
)

// Consent returns the approval that some uses must wait for, or nil if they need none. It is for what cannot wait for the
// gate: a read, without which there is no plan, and a value that only the apply has told.
func (a *Attempt) Consent(ctx context.Context, uses []resource.Use) (*resource.Approval, error) {
	c := judge.Change{Run: a.Run, Existing: a.Resource, Held: a.Resource, Wanted: a.Wanted}
	demands, err := a.service.Judge.Demands(ctx, a.service.Store.Queries, c, uses)
	if err != nil || !slices.ContainsFunc(demands, func(due judge.Demand) bool { return concerns(due, uses) }) {
		return nil, err
	}
	var reviews []resource.Signoff
	var permits []string
	for _, due := range demands {
		reviews, permits = resource.Demand(reviews, due.Review, due.Reason), append(permits, due.Permit)
	}
	// The attempt's run is as it was claimed, so it does not show an apply that has begun since.
	return a.Run.AskConsent(reviews, permits, a.Began || a.Run.AppliedAt != nil), nil
}

// concerns tells a demand for one of some uses from that for a reference to another resource, which the gate will make.
func concerns(due judge.Demand, uses []resource.Use) bool {
	return slices.ContainsFunc(uses, func(use resource.Use) bool {
		return slices.ContainsFunc(use.Holders, func(holder resource.Holder) bool {
			return holder.ResourceID == due.SourceID || holder.Permit(use.Deed) == due.Permit
		})
	})
}
