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
	holders := map[string]*resource.Resource{"": res}
	if res.IsStack() && !res.Retired() {
		holders, err = s.Store.MembersByKey(ctx, res.Name)
		if err != nil {
			return nil, err
		}
	}
	objects := []resource.HeldObject{}
	for key, holder := range holders {
		held, err := s.Judge.Holdings(ctx, s.Store.Queries, holder, 0)
		if err != nil {
			return nil, err
		}
		for _, object := range held.Objects {
			objects = append(objects, resource.HeldObject{Address: resource.Within(key, object.Address), Type: object.Type})
		}
	}
	slices.SortFunc(objects, func(a, b resource.HeldObject) int { return cmp.Compare(a.Address, b.Address) })
	// An object that awaits deletion shares its address with its successor.
	return slices.Compact(objects), nil
}
