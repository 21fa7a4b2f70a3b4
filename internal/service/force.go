package service

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// A destroy's force stands in for the blueprint's input of that meaning, for one run. It is never stored with the
// resource, but whatever would refuse the input refuses it too.

// withForce returns a copy of a resource whose inputs are as a forced destroy takes them.
func (s *Service) withForce(ctx context.Context, q store.Queries, res *resource.Resource) (*resource.Resource, error) {
	bp, err := s.BlueprintAt(ctx, q, res.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	forced := *res
	forced.Inputs = map[string]any{}
	maps.Copy(forced.Inputs, res.Inputs)
	offered := false
	for _, name := range resource.ForceInputs {
		variable := bp.Variable(name)
		if variable != nil && (variable.Choices == nil || slices.Contains(variable.Choices, any(true))) {
			forced.Inputs[name], offered = true, true
		}
	}
	if !offered {
		return nil, resource.Invalid("force", "The blueprint %s does not let a destroy be forced.", res.Blueprint).
			WithHint("Empty %s, and destroy it without force.", res.Name)
	}
	return &forced, nil
}

// admitForce refuses a forced destroy on arrival, unless its requester could have set the input as well.
func (s *Service) admitForce(ctx context.Context, q store.Queries, res *resource.Resource) error {
	forced, err := s.withForce(ctx, q, res)
	if err != nil {
		return err
	}
	if s.needsReview(res, forced, Order{Request: resource.Request{Action: resource.Apply}}) {
		refusal := reviewRequired(res).WithHint("Change the input force_destroy first, and destroy once that is merged.")
		refusal.Field = "force"
		return refusal
	}
	return s.admitInputs(ctx, q, res, forced)
}
