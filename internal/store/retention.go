package store

import (
	"context"
	"time"
)

// pruneBatch keeps each statement's locks short.
const pruneBatch = 500

// Prune drops the logs and plan details of runs that ended before a time, and the states that were superseded before
// it. Runs, revisions, the audit record, current states, rejected states and those that a rollback needs stay.
// So does all of a batch that has not ended, since someone may yet decide on it.
func (q Queries) Prune(ctx context.Context, before time.Time) error {
	for {
		pruned, err := scalar[int](ctx, q, `
			WITH old AS (
				UPDATE runs SET pruned = true, plan = plan - 'findings' - 'changes' - 'outputs' - 'actions'
				WHERE id IN (
					SELECT id FROM runs WHERE NOT pruned AND finished_at < $1
					   AND batch_id NOT IN (SELECT id::text FROM batches WHERE finished_at IS NULL) LIMIT $2
				) RETURNING id
			), logs AS (
				DELETE FROM log_lines WHERE run_id IN (SELECT id FROM old)
			)
			SELECT count(*) FROM old`, before, pruneBatch)
		if err != nil {
			return err
		}
		if pruned < pruneBatch {
			break
		}
	}
	return q.exec(ctx, `
		DELETE FROM states WHERE source <> 'rejected' AND EXISTS (
			SELECT FROM states later
			WHERE later.resource_id = states.resource_id AND later.version > states.version
			  AND later.source <> 'rejected' AND later.created_at < $1
		) AND NOT EXISTS (
			SELECT FROM resources
			WHERE id = states.resource_id AND NOT retired
			  AND former @> jsonb_build_array(jsonb_build_object('state_version', states.version))
		)`, before)
}
