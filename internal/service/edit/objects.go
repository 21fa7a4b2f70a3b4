package edit

import (
	"cmp"
	"context"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
)

// Objects lists what a resource's state holds, by address and without any value, for those who may change it.
func (s *Editor) Objects(ctx context.Context, caller resource.Caller, name string) ([]resource.HeldObject, error) {
	res, err := s.Ledger.Resource(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := access.MayChange(caller, res); err != nil {
		return nil, err
	}
	held, err := s.Judge.Holdings(ctx, s.Store.Queries, res, 0)
	objects := []resource.HeldObject{}
	for _, object := range held.Objects {
		objects = append(objects, resource.HeldObject{Address: object.Address, Type: object.Type})
	}
	slices.SortFunc(objects, func(a, b resource.HeldObject) int { return cmp.Compare(a.Address, b.Address) })
	// An object that awaits deletion shares its address with its successor.
	return slices.Compact(objects), err
}
