package request

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// RetryOrder returns the order that asks again for what a failed or cancelled run was to do. It is judged afresh.
func (s *Desk) RetryOrder(ctx context.Context, id, key string) (Order, error) {
	run, err := s.Ledger.Run(ctx, id)
	if err != nil {
		return Order{}, err
	}
	res, err := s.Store.Resource(ctx, run.ResourceID)
	if err != nil {
		return Order{}, err
	}
	order := Order{Key: key, Request: resource.Request{
		Action: run.Action, Name: run.ResourceName, Preview: run.Options.Preview, CloudID: run.Options.CloudID,
		Force: run.Options.Force, Operation: run.Options.Operation,
	}}
	if order.Operation == "" {
		order.Replace = run.Options.Replace
	}
	adoption := run.Options.Adoption
	if adoption != nil {
		order.Type, order.LeaveOut, order.Export, order.Imports = adoption.Type, adoption.LeaveOut, adoption.Export,
			adoption.Imports
		if err := s.regenerate(ctx, &order, res.ID); err != nil {
			return Order{}, err
		}
		if adoption.FromState {
			order.State, err = s.Secrets.OpenState(ctx, res.ID, 0)
			if err != nil {
				return Order{}, err
			}
		}
	}
	if run.Timing != nil && run.AppliedAt == nil {
		order.TTL, order.Schedule = run.Timing.TTL, run.Timing.Schedule
	}
	if err := retriable(res, run); err != nil || !startsOver(res, run) {
		order.ResourceID, order.Retries, order.Narrow, order.PullRequest = res.ID, run, run.Options.Narrow,
			run.Options.PullRequest
		order.PromotedFrom, order.Reverts, order.Retag = run.Options.PromotedFrom, run.Options.Reverts, run.Options.Retag
		return order, err
	}
	res.Spec, err = s.asNowOffered(ctx, res)
	if err != nil {
		return Order{}, err
	}
	order.Afresh, order.Owner, order.Region, order.Blueprint, order.Repo = true, res.Owner, res.Region, res.Blueprint,
		res.Repo
	order.Description, order.Tags, order.Ignore, order.SharedWith = &res.Description, res.Tags, res.Ignore, res.SharedWith
	order.Environment, order.Component, order.System, order.Deliver = res.Environment, &res.Component, &res.System,
		res.Deliver
	if order.Type != "" {
		order.Blueprint = ""
	}
	if run.Action == resource.Apply || order.IntoBlueprint() {
		order.References, order.Protected = res.References, &res.Protected
		order.inheritedSecrets = res.SensitiveInputs
		order.Inputs, err = s.Secrets.Inputs(ctx, res.ID, res.Spec)
	}
	order.From = res.PromotedFrom
	if order.From != "" {
		maps.DeleteFunc(order.Inputs, func(name string, _ any) bool {
			return !slices.Contains(slices.Concat(res.Overrides, res.SensitiveInputs), name)
		})
		order.References = maps.Clone(order.References)
		for _, name := range res.PromotedReferences {
			delete(order.References, name)
		}
		order.Without = slices.DeleteFunc(slices.Clone(res.Overrides), func(name string) bool {
			return order.Inputs[name] != nil
		})
	}
	return order, err
}

// startsOver reports whether a run is the create whose end retired its resource, so that a retry makes a new one.
func startsOver(res *resource.Resource, run *resource.Run) bool {
	return res.Retired() && run.ID == res.LastRunID && run.Action.CarriesSpec()
}

func retriable(res *resource.Resource, run *resource.Run) error {
	switch {
	case run.Status != resource.RunFailed && run.Status != resource.RunCancelled:
		return resource.Errorf(resource.CodeConflict, "Only a failed or cancelled run can be retried.")
	case run.Options.Edit != nil:
		return resource.Errorf(resource.CodeConflict, "A forget, a restore or a cut cannot be retried.").
			WithHint("Ask for it afresh.")
	case run.Options.InPlaceOnly:
		return resource.Errorf(resource.CodeConflict, "A decision on drift cannot be retried.").
			WithHint("Check %s, and decide again.", run.ResourceName)
	}
	return retriableAlone(res, run)
}

// notOvertaken refuses to ask again for what would undo, or destroy, all that came since.
func notOvertaken(ctx context.Context, q store.Queries, res *resource.Resource, run *resource.Run) error {
	refusal := resource.Errorf(resource.CodeConflict, "%s has been changed since this run.", res.Name)
	switch {
	case run.Action.CarriesSpec() && run.Revision < res.Revision:
		return refusal.WithHint("To have its inputs, go back to revision %d.", run.Revision)
	case run.Action.CarriesSpec() || run.Background:
		return nil
	}
	overtaken, err := q.Overtaken(ctx, run)
	if overtaken {
		return refusal.WithHint("If you still want to %s it, ask for that afresh.", run.Action)
	}
	return err
}

// regenerate has the retry of an adoption write its code anew, from the object as it is now and without the parts that
// were left out. An import that has begun keeps its code, since the state may already hold objects under its addresses.
func (s *Desk) regenerate(ctx context.Context, order *Order, resourceID string) error {
	if order.Export == "" {
		return nil
	}
	furthest, err := s.Store.Adoption(ctx, resourceID)
	if err != nil || furthest.AppliedAt != nil {
		return err
	}
	export, err := s.Store.Export(ctx, order.Export)
	if errors.Is(err, store.ErrNotFound) {
		return resource.Errorf(resource.CodeConflict, "Rigger no longer knows what this adoption was to leave out.").
			WithHint("Destroy %s, which frees the name and leaves the object alone. Then adopt afresh.", order.Name)
	} else if err != nil {
		return err
	}
	order.Export, order.LeaveOut = "", export.Selection.LeaveOut
	return nil
}
