package state

import (
	"crypto/sha256"
	"fmt"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/statefile"
)

// A provider reads from the state whether a deletion takes a snapshot, and under which name. An import switches the
// snapshot off, and a module's fixed name is taken from the second deletion on. So Rigger sets both in the state.

// FinalCopy is what the state must say of an object for its deletion to leave a snapshot.
type FinalCopy struct {
	Object cloud.Existing
	Name   string
	values map[string]any
}

// Write returns a state that says so.
func (c FinalCopy) Write(state []byte) ([]byte, error) {
	return statefile.WithAttributes(state, c.Object.Type, c.Object.Text("id"), c.values)
}

// FinalCopies returns those of some objects. With insist, it overrules the state's wish for none.
func (k *Keeper) FinalCopies(session cloud.Session, objects []cloud.Existing, insist bool) (copies []FinalCopy) {
	archivist, ok := session.(cloud.Archivist)
	if !ok {
		return nil
	}
	for _, object := range objects {
		// Each deletion moves the serial on, so no name comes twice. A plan that waits for approval keeps its own.
		sum := sha256.Sum256(fmt.Appendln(nil, k.Resource.ID, k.Parsed().Serial, object.Text("id")))
		values, name := archivist.FinalCopy(object, insist, fmt.Sprintf("%x", sum[:4]))
		if values != nil {
			copies = append(copies, FinalCopy{object, name, values})
		}
	}
	return copies
}
