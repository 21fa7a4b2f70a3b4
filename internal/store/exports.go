package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

var exports = newTable("exports", func(e *resource.Export) []column {
	return []column{
		{"id", &e.ID}, {"selection", &e.Selection}, {"files", &e.Files}, {"objects", &e.Objects}, {"unlisted", &e.Unlisted},
		{"error", &e.Error}, {"created_at", &e.CreatedAt}, {"finished_at", &e.FinishedAt},
	}
})

// PutExport stores an export in place of any with its id, and forgets the old ones.
func (t *Tx) PutExport(ctx context.Context, export *resource.Export) error {
	if err := t.exec(ctx, `DELETE FROM exports WHERE id = $1 OR created_at < now() - $2::interval`, export.ID, scanRetention); err != nil {
		return err
	}
	return exports.insert(ctx, t.Queries, export)
}

// Export reads an export.
func (q Queries) Export(ctx context.Context, id string) (*resource.Export, error) {
	if !isID(id) {
		return nil, ErrNotFound
	}
	return exports.one(ctx, q, `WHERE id = $1`, id)
}
