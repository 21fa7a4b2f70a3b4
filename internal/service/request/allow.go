package request

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/store"
)

// Allows says why the caller cannot ask an action of an existing resource now, or returns nil.
func (s *Desk) Allows(
	ctx context.Context, q store.Queries, caller resource.Caller, res *resource.Resource, action resource.Action,
) error {
	if err := access.MayChange(caller, res); err != nil {
		return err
	}
	if err := res.Allows(action); err != nil {
		return err
	}
	if res.IsStack() {
		if err := membersAllow(ctx, q, res, action); err != nil {
			return err
		}
	}
	if !res.Applied && action.Converges() {
		return refuseUnadopted(ctx, q, res)
	}
	if !action.Retires() {
		return nil
	}
	users, err := q.Dependents(ctx, res.Name)
	if len(users) > 0 {
		return judge.InUse(res, users)
	}
	return err
}

// Denials returns, by operation, why the caller cannot do it to the resource now.
func (s *Desk) Denials(ctx context.Context, caller resource.Caller, res *resource.Resource) (map[string]string, error) {
	refusals := map[string]error{"settings": maySettle(caller, res)}
	if len(res.UsedBy) > 0 {
		refusals["cut"] = access.RequireAdmin(caller)
	}
	for _, action := range resource.Actions {
		if action != resource.Adopt && action != resource.PlanOnly {
			refusals[string(action)] = s.Allows(ctx, s.Store.Queries, caller, res, action)
		}
	}
	if res.IsMember() && !res.Retired() {
		memberDenials(ctx, s.Store.Queries, res, refusals)
	}
	return Reasons(refusals)
}

// Reasons turns refusals into text. Any other error is returned.
func Reasons(refusals map[string]error) (map[string]string, error) {
	denied := map[string]string{}
	for operation, err := range refusals {
		if err != nil && resource.CodeOf(err) == "" {
			return nil, err
		} else if err != nil {
			denied[operation] = err.Error()
		}
	}
	return denied, nil
}

func maySettle(caller resource.Caller, res *resource.Resource) error {
	if err := access.MayChange(caller, res); err != nil {
		return err
	}
	if res.Retired() || res.Status == resource.Destroying {
		return resource.Errorf(resource.CodeConflict, "%s is %s.", res.Name, res.Status)
	}
	return nil
}

// MayRetry says why the caller cannot retry a run now, or returns nil.
func (s *Desk) MayRetry(ctx context.Context, caller resource.Caller, res *resource.Resource, run *resource.Run) error {
	if err := retriable(res, run); err != nil {
		return err
	}
	if startsOver(res, run) {
		return access.MayChange(caller, res)
	}
	if err := notOvertaken(ctx, s.Store.Queries, res, run); err != nil {
		return err
	}
	return s.Allows(ctx, s.Store.Queries, caller, res, run.Action)
}

// refuseUnadopted stops the apply of a resource whose adoption has not succeeded, which would launch a twin of the
// object or change it to match inputs that were never checked against it.
func refuseUnadopted(ctx context.Context, q store.Queries, res *resource.Resource) error {
	adoption, err := q.Adoption(ctx, res.ID)
	if adoption == nil {
		return err
	}
	return resource.Errorf(resource.CodeConflict, "%s has not adopted %s yet.", res.Name, adoption.Adopts()).
		WithHint("Retry the adoption, or destroy %s, which frees the name and leaves the object alone.", res.Name)
}
