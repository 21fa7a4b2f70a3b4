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
func (j *job) addUnplanned(ctx context.Context, plan *resource.Plan) error {
	if !j.run.Action.Powers() && !j.run.Options.Narrow {
		return nil
	}
	data, _ := j.state.load(ctx) // It is in memory.
	held, err := statefile.Judged(data)
	gone := (&resource.Plan{Changes: j.spared}).Addresses(resource.Delete)
	for _, object := range held {
		// A stop or a start has read its instances from the cloud, which knows them by id.
		at := slices.IndexFunc(plan.Objects, func(planned resource.Object) bool {
			sameID := planned.Type == object.Type && planned.Address == cloud.Text(object.Before, "id")
			return planned.Address == object.Address || sameID
		})
		switch {
		case at >= 0 && j.run.Action.Powers():
			maps.Copy(object.After, plan.Objects[at].After)
			plan.Objects[at] = object
		case at < 0 && !slices.Contains(gone, object.Address):
			plan.Objects = append(plan.Objects, object)
		}
	}
	return err
}
