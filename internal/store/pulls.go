package store

import (
	"cmp"
	"context"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

// Pull is what Rigger knows of a pull request into a resource's default branch, and what it has done about it.
type Pull struct {
	ID, ResourceID string
	Number         int
	URL, HeadSHA   string
	// MergedBy is a login on the forge.
	MergedBy string
	MergedAt *time.Time

	// Read is set once HeadSHA has been read into Edit or Fault. Both stay nil if it touches nothing of Rigger's.
	Read  bool
	Edit  *resource.Edit
	Fault *resource.Error
	// RunID plans the edit or, after the merge, applies it. Refusal says why no such run could start. Either was
	// decided while the resource was at the revision Basis.
	RunID   string
	Refusal *resource.Error
	Basis   int

	// Proposal is a digest of the values, in a pull request that Rigger opened and nobody has pushed to.
	Proposal string
	// Commented and Marked are digests of the comment and the commit status that the forge last accepted.
	Commented, Marked string
	// Done is set while only news from the forge could call for more work.
	Done bool
}

// Merged reports whether the pull request has been merged.
func (p *Pull) Merged() bool { return p.MergedAt != nil }

// Objection returns why the pull request runs nothing, or nil.
func (p *Pull) Objection() *resource.Error { return cmp.Or(p.Fault, p.Refusal) }

// Waiting reports whether the pull request may call for a run, and has none yet.
func (p *Pull) Waiting() bool {
	return !p.Read || p.Edit != nil && p.Refusal == nil && p.RunID == ""
}

var pulls = newTable("pulls", func(p *Pull) []column {
	return []column{
		{"id", &p.ID}, {"resource_id", &p.ResourceID}, {"number", &p.Number}, {"url", &p.URL}, {"head_sha", &p.HeadSHA},
		{"merged_by", &p.MergedBy}, {"merged_at", &p.MergedAt}, {"read", &p.Read}, {"edit", &p.Edit}, {"fault", &p.Fault},
		{"run_id", &p.RunID}, {"refusal", &p.Refusal}, {"basis", &p.Basis}, {"proposal", &p.Proposal},
		{"commented", &p.Commented}, {"marked", &p.Marked}, {"done", &p.Done},
	}
})

// Pull reads one pull request of a resource.
func (q Queries) Pull(ctx context.Context, resourceID string, number int) (*Pull, error) {
	return pulls.one(ctx, q, `WHERE resource_id = $1 AND number = $2`, resourceID, number)
}

// LockPull reads a pull request for changing it. Lock it before its resource.
func (t *Tx) LockPull(ctx context.Context, id string) (*Pull, error) {
	return pulls.one(ctx, t.Queries, `WHERE id = $1 FOR NO KEY UPDATE`, id)
}

// LivePulls returns the pull requests that are not done: merged ones in the order of their merging, then open ones.
func (q Queries) LivePulls(ctx context.Context, resourceID string) ([]*Pull, error) {
	return pulls.all(ctx, q, `WHERE resource_id = $1 AND NOT done ORDER BY merged_at, number`, resourceID)
}

// SavePull stores a pull request, new or known.
func (q Queries) SavePull(ctx context.Context, p *Pull) error {
	if err := q.exec(ctx, pulls.insertSQL+` ON CONFLICT (id) DO NOTHING`, pulls.values(p)...); err != nil {
		return err
	}
	return pulls.update(ctx, q, p)
}

// ClosePulls is done with the unmerged pull requests of a resource, apart from those that are open.
func (q Queries) ClosePulls(ctx context.Context, resourceID string, open []int) error {
	return q.exec(ctx, `
		UPDATE pulls SET done = true
		WHERE resource_id = $1 AND NOT done AND merged_at IS NULL AND number <> ALL (coalesce($2::integer[], '{}'))`,
		resourceID, open)
}

// LatestMerge returns when the latest known merge happened, or nil if there is none.
func (q Queries) LatestMerge(ctx context.Context, resourceID string) (*time.Time, error) {
	return scalar[*time.Time](ctx, q, `SELECT max(merged_at) FROM pulls WHERE resource_id = $1`, resourceID)
}

// PullRun returns a pull request's run or, if that has been retried, the latest retry.
func (q Queries) PullRun(ctx context.Context, p *Pull) (*resource.Run, error) {
	return runs.one(ctx, q, `
		WHERE resource_id = $1 AND (id = $2 OR (options ->> 'pull_request')::integer = $3 AND (action, revision) IN (
			SELECT first.action, same.number FROM runs first
			JOIN revisions asked ON (asked.resource_id, asked.number) = (first.resource_id, first.revision)
			JOIN revisions same ON same.resource_id = first.resource_id AND same.spec -> 'inputs' = asked.spec -> 'inputs'
			WHERE first.id = $2
		)) ORDER BY seq DESC LIMIT 1`, p.ResourceID, p.RunID, p.Number)
}

// WakePulls queues the record of each resource that has a live pull request and whose latest run has begun, stopped
// for a person or ended. That is when a comment goes out of date, or a plan or a merge gets its turn.
func (s *Store) WakePulls(ctx context.Context) error {
	return s.InTx(ctx, func(tx *Tx) error {
		due, err := scalars[string](ctx, tx.Queries, `
			WITH due AS (
				SELECT pulls.id, latest.stage FROM pulls, LATERAL (
					SELECT concat_ws('/', id, status = 'awaiting_approval', finished_at IS NULL) AS stage
					FROM runs WHERE resource_id = pulls.resource_id ORDER BY seq DESC LIMIT 1
				) latest
				WHERE NOT done AND woken_for <> latest.stage LIMIT 200 FOR NO KEY UPDATE OF pulls SKIP LOCKED
			), woken AS (
				UPDATE pulls SET woken_for = due.stage FROM due WHERE pulls.id = due.id RETURNING resource_id
			)
			SELECT DISTINCT resource_id FROM woken ORDER BY 1`)
		for i := 0; err == nil && i < len(due); i++ {
			err = tx.RecordLags(ctx, due[i])
		}
		return err
	})
}
