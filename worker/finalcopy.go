package worker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// A provider reads from the state whether a deletion takes a snapshot, and under which name. An import switches the
// snapshot off, and a module's fixed name is taken from the second deletion on. So Rigger sets both in the state.

// finalCopy is what the state must say of an object for its deletion to leave a snapshot.
type finalCopy struct {
	object cloud.Existing
	values map[string]any
	name   string
}

func (c finalCopy) write(state []byte) ([]byte, error) {
	return statefile.WithAttributes(state, c.object.Type, c.object.Text("id"), c.values)
}

// finalCopies returns those of some objects. With insist, it overrules the state's wish for none.
func (j *job) finalCopies(objects []cloud.Existing, insist bool) (copies []finalCopy) {
	archivist, ok := j.session.(cloud.Archivist)
	if !ok {
		return nil
	}
	for _, object := range objects {
		// Each deletion moves the serial on, so no name comes twice. A plan that waits for approval keeps its own.
		sum := sha256.Sum256(fmt.Appendln(nil, j.run.ResourceID, j.state.parsed().Serial, object.Text("id")))
		values, name := archivist.FinalCopy(object, insist, fmt.Sprintf("%x", sum[:4]))
		if values != nil {
			copies = append(copies, finalCopy{object, values, name})
		}
	}
	return copies
}

// draftFinalCopies has each deletion in a plan take its snapshot, and reports whether that calls for another plan. What
// was adopted always gets one, since nobody here chose to go without.
func (j *job) draftFinalCopies(ctx context.Context, planned *terraform.PlanResult) (drafted bool, err error) {
	doomed := slices.DeleteFunc(cloud.ExistingIn(planned.Raw.ResourceChanges), func(object cloud.Existing) bool {
		return !object.Doomed
	})
	if j.run.Action == resource.Check || j.run.Action == resource.Adopt || j.finalCopies(doomed, true) == nil {
		return false, nil
	}
	past, err := j.control.Past(ctx, j.lease)
	if err != nil {
		return false, err
	}
	copies := j.finalCopies(doomed, past.Adopted)
	for _, final := range copies {
		j.runLog.infof("Deleting %s leaves the snapshot %s.", final.object.Address, final.name)
		if err := j.state.draft(func() error { return nil }, final.write); err != nil {
			return false, err
		}
	}
	return copies != nil, nil
}

// keepFinalCopy switches the snapshot on again for an object that recovery has imported. An apply then sets what the
// module says, and a destroy errs on the side of a copy.
func (j *job) keepFinalCopy(ctx context.Context, address string) error {
	var imported []cloud.Existing
	for _, held := range j.state.parsed().Objects {
		if held.Address == address && !held.Deposed {
			imported = append(imported, cloud.Existing{Address: address, Type: held.Type, Attributes: held.Attributes})
		}
	}
	for _, final := range j.finalCopies(imported, true) {
		current, _ := j.state.load(ctx)
		data, err := final.write(current)
		if err != nil {
			return err
		}
		if err := j.state.store(ctx, data, rescued); err != nil {
			return err
		}
	}
	return nil
}
