package statefile

import (
	"slices"

	"github.com/rigger/rigger/internal/cloud"
)

// Is reports whether an entry is of an object that the cloud lists.
func (o Object) Is(live cloud.Object) bool {
	return o.ARN != "" && o.ARN == live.ARN || o.ID != "" && o.Type == live.Type && o.ID == live.ID
}

// Holds reports whether the state has an object that the cloud lists.
func (s *State) Holds(live cloud.Object) bool {
	return slices.ContainsFunc(s.Objects, func(held Object) bool { return held.Is(live) })
}
