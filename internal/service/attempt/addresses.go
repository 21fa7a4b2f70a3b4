package attempt

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// Readdress says where one version of the resource's blueprint has the objects of a state that another has written.
func (c *Control) Readdress(ctx context.Context, lease work.Lease, asked work.Crossing) (work.Readdressing, error) {
	h, err := c.recall(ctx, lease)
	if err != nil {
		return work.Readdressing{}, err
	}
	route, err := c.svc.Judge.RouteOf(ctx, c.svc.Store.Queries, h.Resource.ID, cmp.Or(asked.From, asked.To), asked.To)
	if err != nil {
		return work.Readdressing{}, coded(err)
	}
	changes, err := route.Readdress(asked.Addresses)
	refusal, _ := errors.AsType[*resource.Error](err)
	return work.Readdressing{Changes: changes, Refusal: refusal}, nil
}

// underOwnVersion returns what a run did, at the addresses of the version that its resource stays on. A check then
// finds those changes where they were noted, and does not take them for somebody else's.
func (c *Control) underOwnVersion(ctx context.Context, t turn, done []resource.Change) ([]resource.Change, error) {
	wanted, err := c.wanted(ctx, t.Queries, t.held)
	if err != nil || len(done) == 0 || wanted.BlueprintDigest == t.res.BlueprintDigest {
		return done, err
	}
	route, err := c.svc.Catalog.Route(ctx, t.Queries, wanted.BlueprintDigest, t.res.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	var addresses []string
	for _, change := range done {
		addresses = append(addresses, change.Address)
	}
	changes := route.Arrivals(resource.Distinct(addresses))
	done = slices.Clone(done)
	for i, change := range done {
		done[i].Address = cmp.Or(changes[change.Address], change.Address)
	}
	return done, nil
}
