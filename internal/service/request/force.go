package request

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// admitForce refuses a forced destroy on arrival, unless its requester could have set the input as well.
func (s *Desk) admitForce(ctx context.Context, q store.Queries, res *resource.Resource) error {
	forced, err := s.Judge.WithForce(ctx, q, res)
	if err != nil {
		return err
	}
	if s.needsReview(res, forced, Order{Request: resource.Request{Action: resource.Apply}}) {
		refusal := reviewRequired(res).WithHint("Change the input force_destroy first, and destroy once that is merged.")
		refusal.Field = "force"
		return refusal
	}
	return s.Judge.AdmitInputs(ctx, q, res, forced)
}
