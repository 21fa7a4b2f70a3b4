package attempt

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
)

// Readdress says where one version of the resource's blueprint has the objects of a state that another has written.
func (c *Control) Readdress(ctx context.Context, lease work.Lease, asked work.Crossing) (work.Readdressing, error) {
	h, err := c.recall(ctx, lease)
	if err != nil {
		return work.Readdressing{}, err
	}
	q, id := c.svc.Store.Queries, h.resource.ID
	writers, err := q.Writers(ctx, id)
	if err != nil {
		return work.Readdressing{}, coded(err)
	}
	route, err := c.svc.Catalog.Route(ctx, q, cmp.Or(asked.From, asked.To), asked.To, writers...)
	if err != nil {
		return work.Readdressing{}, coded(err)
	}
	route.Held, err = c.heldUnder(ctx, id, asked.To)
	if err != nil {
		return work.Readdressing{}, coded(err)
	}
	changes, err := route.Readdress(asked.Addresses)
	refusal, _ := errors.AsType[*resource.Error](err)
	return work.Readdressing{Changes: changes, Refusal: refusal}, nil
}

// heldUnder returns the addresses in the latest state that a version has written, if it has written any.
func (c *Control) heldUnder(ctx context.Context, resourceID, digest string) ([]string, error) {
	version, err := c.svc.Store.LastStateUnder(ctx, resourceID, digest)
	if version == 0 || err != nil {
		return nil, err
	}
	data, err := c.svc.Secrets.OpenState(ctx, resourceID, version)
	if err != nil {
		return nil, err
	}
	return statefile.Addresses(data)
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
