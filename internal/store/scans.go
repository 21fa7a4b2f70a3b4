package store

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

var scans = newTable("scans", func(s *resource.Scan) []column {
	return []column{
		{"id", &s.ID}, {"status", &s.Status}, {"regions", &s.Regions}, {"found", &s.Found}, {"failures", &s.Failures},
		{"requester", &s.Requester}, {"created_at", &s.CreatedAt},
		{"started_at", &s.StartedAt}, {"finished_at", &s.FinishedAt},
		{"types", &s.Types}, {"unlisted", &s.Unlisted},
	}
})

// scanRetention is how long the outcome of a scan can be asked for.
const scanRetention = 7 * 24 * time.Hour

// InsertScan stores a new scan, and forgets the old ones.
func (t *Tx) InsertScan(ctx context.Context, scan *resource.Scan) error {
	if err := t.exec(ctx, `DELETE FROM scans WHERE created_at < now() - $1::interval`, scanRetention); err != nil {
		return err
	}
	return scans.insert(ctx, t.Queries, scan)
}

// SaveScan writes a scan back.
func (q Queries) SaveScan(ctx context.Context, scan *resource.Scan) error {
	return scans.update(ctx, q, scan)
}

// Scan reads a scan by its id, or the newest for "latest".
func (q Queries) Scan(ctx context.Context, id string) (*resource.Scan, error) {
	switch {
	case id == "latest":
		return scans.one(ctx, q, `ORDER BY created_at DESC LIMIT 1`)
	case isID(id):
		return scans.one(ctx, q, `WHERE id = $1`, id)
	}
	return nil, ErrNotFound
}

var exports = newTable("exports", func(e *resource.Export) []column {
	return []column{
		{"id", &e.ID}, {"selection", &e.Selection}, {"files", &e.Files}, {"objects", &e.Objects}, {"unlisted", &e.Unlisted},
		{"error", &e.Error}, {"created_at", &e.CreatedAt}, {"finished_at", &e.FinishedAt},
	}
})

// PutExport stores an export in place of any with its id, and forgets the old ones.
func (t *Tx) PutExport(ctx context.Context, export *resource.Export) error {
	if err := t.exec(ctx, `DELETE FROM exports WHERE id = $1 OR created_at < now() - $2::interval`,
		export.ID, scanRetention); err != nil {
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
