// Package drift looks for what was changed outside Rigger, and turns an owner's answer to that into a run. The worker
// makes the checks, and package service records them with the rest of a run's result.
package drift

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

const (
	revertDrift = "revert"
	acceptDrift = "accept"
	ignoreDrift = "ignore"
)

// Decide queues the run that reverts, accepts or ignores what the latest check found.
func Decide(
	ctx context.Context, s *service.Service, caller resource.Caller, name, key string, decision resource.DriftDecision,
) (accepted *resource.Submission, err error) {
	verdict, err := resource.ParseChoice("decision", decision.Decision, []string{revertDrift, acceptDrift, ignoreDrift})
	if err != nil {
		return nil, err
	}
	_, err = s.Ledger.WithResource(ctx, name, func(tx *store.Tx, res *resource.Resource) (err error) {
		// This order only tells one use of the key from another.
		asked := request.Order{Key: key}
		asked.Request = resource.Request{Action: resource.Action(verdict), Name: res.ID, Ignore: decision.Attributes}
		accepted, err = s.Requests.Once(ctx, tx, caller, asked, func() (*resource.Submission, error) {
			return answer(ctx, s, tx, caller, res, verdict, decision.Attributes)
		})
		return err
	})
	return accepted, err
}

func answer(
	ctx context.Context, s *service.Service, tx *store.Tx, caller resource.Caller, res *resource.Resource,
	verdict string, typed []string,
) (*resource.Submission, error) {
	if err := s.Requests.Allows(ctx, tx.Queries, caller, res, resource.Apply); err != nil {
		return nil, err
	}
	if res.IsStack() && verdict != revertDrift {
		return nil, res.RefuseAsStack("objects")
	}
	if err := s.Ledger.Survey(ctx, tx.Queries, res); err != nil {
		return nil, err
	}
	chosen, err := choose(res, verdict, typed)
	if err != nil {
		return nil, err
	}
	narrow := verdict != revertDrift
	order := request.Order{InPlaceOnly: narrow, Narrow: narrow}
	order.Request = resource.Request{Action: resource.Apply, Name: res.Name}
	var brief resource.Brief
	switch verdict {
	case revertDrift:
		order.Reverts, brief.Reverted = true, res.Watch.Lasting
	case acceptDrift:
		err = acceptValues(ctx, s, tx, res, chosen, &order, &brief)
	case ignoreDrift:
		order.Ignore = slices.Concat(res.Ignore, chosen)
	}
	if err != nil {
		return nil, err
	}
	accepted, err := s.Requests.StartBriefed(ctx, tx, caller, res, order, brief)
	if err != nil {
		return nil, err
	}
	return accepted, tx.Audit(ctx, caller, resource.AuditEntry{
		Action: "drift." + verdict, Resource: res.Name, RunID: accepted.Run.ID, Detail: strings.Join(chosen, ", "),
	})
}

// choose returns the attributes that a decision means.
func choose(res *resource.Resource, verdict string, typed []string) (chosen []string, err error) {
	var spared []string
	drifted := slices.Sorted(maps.Keys(res.Drift.Attributes()))
	switch status := res.Drift.Status; {
	case status == resource.DriftNone || status == resource.DriftUnknown:
		return nil, resource.Errorf(resource.CodeConflict, "No drift of %s is known.", res.Name).
			WithHint("Check it first.")
	case verdict != revertDrift && (status == resource.DriftMissing || len(drifted) == 0):
		return nil, resource.Errorf(resource.CodeConflict, "%s differs by whole objects, which nobody can %s.",
			res.Name, verdict).
			WithHint("Revert to create what is gone, or destroy the resource.")
	}
	for _, attribute := range typed {
		attribute = strings.TrimSpace(attribute)
		if !slices.Contains(drifted, attribute) {
			return nil, resource.Invalid("attributes", "%.120q has not drifted.", attribute).
				WithHint("Choose from %s.", resource.Few(drifted))
		}
		chosen = append(chosen, attribute)
	}
	if chosen == nil {
		chosen = drifted
	}
	for _, attribute := range drifted {
		switch {
		case !slices.Contains(chosen, attribute):
			spared = append(spared, attribute)
		case verdict != revertDrift && res.Vendor().Labels.IsOwn(attribute):
			return nil, resource.Invalid("attributes", "%s is one of Rigger's own tags.", attribute).
				WithHint("Revert it.")
		case verdict != revertDrift && res.IsRequiredTag(attribute):
			return nil, resource.Invalid("attributes", "%s is a required tag.", attribute).WithHint("Revert it.")
		}
	}
	if verdict == revertDrift && spared != nil {
		return nil, resource.Invalid("attributes", "A revert puts back everything that drifted.").
			WithHint("First accept or ignore what should stay: %s.", resource.Few(spared))
	}
	return chosen, nil
}
