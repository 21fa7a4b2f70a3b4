package judge

import (
	"cmp"
	"context"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
)

// RouteOf returns the way that one resource's objects take between two versions. Runs, rules and hand edits all go by
// it, so an address means the same object to each.
func (s *Judge) RouteOf(
	ctx context.Context, q store.Queries, resourceID, from, to string,
) (route blueprint.Route, _ error) {
	writers, err := q.Writers(ctx, resourceID)
	if err != nil {
		return route, err
	}
	route, err = s.Catalog.Route(ctx, q, from, to, writers...)
	if err != nil {
		return route, err
	}
	route.Held, err = s.heldUnder(ctx, q, resourceID, to)
	return route, err
}

// heldUnder returns the addresses in the latest state that a version has written. One that cannot be read tells
// nothing, or it would bar the restore that is its remedy.
func (s *Judge) heldUnder(ctx context.Context, q store.Queries, resourceID, digest string) ([]string, error) {
	version, err := q.LastStateUnder(ctx, resourceID, digest)
	if version == 0 || err != nil {
		return nil, err
	}
	data, err := s.Secrets.StateIn(ctx, q, resourceID, version)
	if err != nil && resource.CodeOf(err) != vault.CodeUnreadable {
		return nil, err
	}
	addresses, _ := statefile.Addresses(data)
	return addresses, nil
}

// Holdings are the objects of a state, at the addresses that the resource's own version gives them.
type Holdings struct {
	Objects []resource.Object
	// stored has the address in the state of each, if another version wrote that.
	stored map[string]string
}

// StoredWithin returns the addresses that the state has for the objects within one.
func (h Holdings) StoredWithin(address string) (stored []string) {
	for _, object := range h.Objects {
		if statefile.Within(object.Address, address) {
			stored = append(stored, cmp.Or(h.stored[object.Address], object.Address))
		}
	}
	return stored
}

// Holdings reads one version of a resource's state, or the current one for version 0.
func (s *Judge) Holdings(ctx context.Context, q store.Queries, res *resource.Resource, version int) (Holdings, error) {
	data, digest, err := s.Secrets.Written(ctx, q, res.ID, version)
	if data == nil || err != nil {
		return Holdings{}, err
	}
	objects, err := statefile.Judged(data, res)
	if err != nil || digest == "" || digest == res.BlueprintDigest {
		return Holdings{Objects: objects}, err
	}
	route, err := s.RouteOf(ctx, q, res.ID, digest, res.BlueprintDigest)
	if err != nil {
		return Holdings{}, err
	}
	addresses, err := statefile.Addresses(data)
	if err != nil {
		return Holdings{}, err
	}
	arrivals, stored := route.Arrivals(addresses), map[string]string{}
	for i, object := range objects {
		objects[i].Address = cmp.Or(arrivals[object.Address], object.Address)
		stored[objects[i].Address] = object.Address
	}
	return Holdings{objects, stored}, nil
}
