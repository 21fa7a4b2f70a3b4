package edit

import (
	"cmp"
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/store"
)

// objectsAsPlanned returns those of one version of a resource's state, or of the current one for version 0, at the
// addresses that the resource's blueprint gives them. So an object that has only moved is not taken for a lost one.
func (s *Editor) objectsAsPlanned(
	ctx context.Context, q store.Queries, res *resource.Resource, version int,
) ([]resource.Object, error) {
	data, digest, err := s.Secrets.Written(ctx, q, res.ID, version)
	if err != nil {
		return nil, err
	}
	objects, err := statefile.Judged(data)
	if err != nil || digest == "" || digest == res.BlueprintDigest {
		return objects, err
	}
	route, err := s.Ledger.Catalog.Route(ctx, q, digest, res.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	var addresses []string
	for _, object := range objects {
		addresses = append(addresses, object.Address)
	}
	arrivals := route.Arrivals(resource.Distinct(addresses))
	for i, object := range objects {
		objects[i].Address = cmp.Or(arrivals[object.Address], object.Address)
	}
	return objects, nil
}
