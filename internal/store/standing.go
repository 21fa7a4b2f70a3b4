package store

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

// existing matches the live resources of which the cloud may hold something.
const existing = `NOT retired AND (applied OR unsettled_at IS NOT NULL)`

// Stamp says when a resource was last saved.
type Stamp struct {
	ID        string
	UpdatedAt time.Time
}

// Stamps returns that of every resource that exists.
func (q Queries) Stamps(ctx context.Context) ([]Stamp, error) {
	return structs[Stamp](ctx, q, `SELECT id::text, updated_at FROM resources WHERE `+existing)
}

// Existing returns those of some resources that exist.
func (q Queries) Existing(ctx context.Context, ids []string) ([]*resource.Resource, error) {
	return resources.all(ctx, q, `WHERE id = ANY ($1::uuid[]) AND `+existing, ids)
}

// SealedStates returns by their ids the current states of those of some resources that have one.
func (q Queries) SealedStates(ctx context.Context, ids []string) (map[string][]byte, error) {
	type row struct {
		ID     string
		Sealed []byte
	}
	rows, err := structs[row](ctx, q, `
		SELECT id::text, sealed FROM unnest($1::uuid[]) id, LATERAL (
			SELECT sealed FROM states WHERE resource_id = id AND source <> 'rejected' ORDER BY version DESC LIMIT 1) latest`, ids)
	sealed := map[string][]byte{}
	for _, state := range rows {
		sealed[state.ID] = state.Sealed
	}
	return sealed, err
}
