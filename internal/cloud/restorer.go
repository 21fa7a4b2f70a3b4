package cloud

import (
	"context"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/resource"
)

// Restorer is a Session that knows the snapshots of its vendor's Restorable types.
type Restorer interface {
	// Snapshots lists those of the objects of a type with some origins or, given none, of all such objects.
	Snapshots(ctx context.Context, objectType string, origins []string) ([]resource.Backup, error)
	// SnapshotNamed returns what a value means in a TYPE.ARGUMENT, however it is spelt, or nil.
	SnapshotNamed(ctx context.Context, within, value string) (*resource.Backup, error)
	// CheckRestore returns the snapshot that a planned create names, or nil if there is none. It refuses one that would
	// not give the planned object.
	CheckRestore(ctx context.Context, change *tfjson.ResourceChange) (*resource.Backup, error)
}
