package statefile

import (
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// Alias returns the NAME.ALIAS of the object's provider, or "" unless that is an alias in the root module.
func (o Object) Alias() string { return o.alias }

// OtherAccount returns the account that an object of a resource is in, or "" if that is the resource's own.
func (o Object) OtherAccount(res *resource.Resource) string { return res.OtherAccountOf(o.alias) }

// In returns a resource's state with only the objects in one of its other accounts or, for "", in its own. Two accounts
// can each have an object of one name.
func (s *State) In(res *resource.Resource, account string) *State {
	part := *s
	part.Objects = slices.DeleteFunc(slices.Clone(s.Objects), func(o Object) bool { return o.OtherAccount(res) != account })
	return &part
}
