package worker

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

// addUnplanned gives the gate, from the state, the objects that a stop, a start or a narrow run does not plan.
// It leaves out those that are gone.
func (b *bench) addUnplanned(ctx context.Context, plan *resource.Plan, gone []string) error {
	data, _ := b.state.Load(ctx) // It is in memory.
	held, err := statefile.Judged(data)
	held = slices.DeleteFunc(held, func(object resource.Object) bool { return slices.Contains(gone, object.Address) })
	plan.Objects = withHeld(plan.Objects, held)
	return err
}

// withHeld adds to a plan's objects those of the state that it lacks.
func withHeld(planned, held []resource.Object) []resource.Object {
	for _, object := range held {
		// A stop or a start has read its instances from the cloud, which knows them by id.
		live := slices.IndexFunc(planned, func(read resource.Object) bool {
			return read.Type == object.Type && read.Address == cloud.Text(object.Before, "id")
		})
		switch {
		case live >= 0:
			maps.Copy(object.After, planned[live].After)
			object.Before = object.After
			planned[live] = object
		case !slices.ContainsFunc(planned, func(other resource.Object) bool { return other.Address == object.Address }):
			planned = append(planned, object)
		}
	}
	return planned
}
