package recovery

import (
	"context"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

// A restored object has its snapshot's password until the provider, in a later call of the same create, sets the one
// that was planned. A state that claimed the new one after an interruption would never send it.

// unsent returns, as unset, the arguments of an interrupted create that may not have reached its object.
func unsent(objectType string, values map[string]any) map[string]any {
	if resource.SnapshotOf(objectType, values) == "" {
		return nil
	}
	unset := map[string]any{}
	for _, name := range resource.VendorOfType(objectType).Restorable[objectType].Late {
		switch values[name].(type) {
		case nil:
		case string:
			// An output may put it into a text, which null would fail.
			unset[name] = ""
		default:
			unset[name] = nil
		}
	}
	return unset
}

// doubtUnsent has the next plan send those to an object of the state.
func (r Recovery) doubtUnsent(ctx context.Context, held statefile.Object) error {
	unset := unsent(held.Type, held.Attributes)
	if len(unset) == 0 {
		return nil
	}
	return r.State.Edit(ctx, func(data []byte) ([]byte, error) {
		return statefile.WithAttributes(data, held.Type, held.ID, unset)
	})
}

// isShortFor reports whether an argument gives a version in part, as 17 for 17.9. A provider keeps that spelling in the
// state. After an import it would send it as a change, which the cloud may take for a step back.
func isShortFor(argument string, sent, found any) bool {
	short, isText := sent.(string)
	full, _ := found.(string)
	return isText && strings.HasSuffix(argument, "_version") && strings.HasPrefix(full, short+".")
}
