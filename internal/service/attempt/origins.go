package attempt

import (
	"context"
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// originator returns the id of the resource that a snapshot was taken of, or "".
func (c *Control) originator(ctx context.Context, origin string) (string, error) {
	if origin == "" {
		return "", nil
	}
	if err := c.IndexStates(ctx); err != nil {
		return "", err
	}
	return c.svc.Store.Originator(ctx, origin)
}

// keepOrigins notes whose an object's snapshots are before a plan deletes it. Only current states are indexed, so one
// that lived briefly could be missed.
func (c *Control) keepOrigins(ctx context.Context, plan *resource.Plan) error {
	leavesSnapshots := func(change resource.Change) bool {
		_, restorable := resource.VendorOfType(change.Type).Restorable[change.Type]
		return restorable && (change.Action == resource.Delete || change.Action == resource.Replace)
	}
	if !slices.ContainsFunc(plan.Changes, leavesSnapshots) {
		return nil
	}
	return c.IndexStates(ctx)
}
