package store

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// openErrand matches the errands of the accounts in $1 that no worker is doing.
const openErrand = `account_id = ANY ($1) AND answer IS NULL AND free_at <= now() AND expires_at > now()`

// PostErrand leaves a question for the workers of an account, and clears away those that nobody waits for.
func (q Queries) PostErrand(ctx context.Context, id, accountID string, question []byte, limit time.Duration) error {
	err := q.exec(ctx, `
		WITH expired AS (DELETE FROM errands WHERE expires_at < now())
		INSERT INTO errands (id, account_id, question, free_at, expires_at) VALUES ($1, $2, $3, now(), now() + $4::interval)`,
		id, accountID, question, limit)
	if err != nil {
		return err
	}
	return q.Announce(ctx, string(work.Errands))
}

// ErrandAnswer returns the answer to an errand, if there is one, and whether its account has a worker.
func (q Queries) ErrandAnswer(ctx context.Context, id string) (answer []byte, served bool, _ error) {
	err := q.db.QueryRow(ctx, `
		SELECT answer, free_at > now() OR EXISTS (
			SELECT FROM workers WHERE errands.account_id = ANY (account_ids) AND seen_at > now() - $2::interval)
		FROM errands WHERE id = $1`, id, resource.WorkerSilence).Scan(&answer, &served)
	return answer, served, err
}

// DropErrand removes one.
func (q Queries) DropErrand(ctx context.Context, id string) error {
	return q.exec(ctx, `DELETE FROM errands WHERE id = $1`, id)
}

// HasErrand reports whether one waits for a worker of some accounts.
func (q Queries) HasErrand(ctx context.Context, accountIDs []string) (bool, error) {
	return scalar[bool](ctx, q, `SELECT EXISTS (SELECT FROM errands WHERE `+openErrand+`)`, accountIDs)
}

// TakeErrand gives a pool the most urgent one, with the time that is left for it.
func (q Queries) TakeErrand(
	ctx context.Context, poolID string, accountIDs []string,
) (question []byte, left time.Duration, _ error) {
	err := q.db.QueryRow(ctx, `
		UPDATE errands SET pool_id = $2, free_at = now() + $3::interval
		WHERE id = (SELECT id FROM errands WHERE `+openErrand+` ORDER BY expires_at LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING question, expires_at - now()`, accountIDs, poolID, resource.WorkerSilence).Scan(&question, &left)
	return question, left, err
}

// KeepErrands keeps other workers from those that a pool is still doing.
func (q Queries) KeepErrands(ctx context.Context, poolID string, ids []string) error {
	return q.exec(ctx, `UPDATE errands SET free_at = now() + $3::interval WHERE pool_id = $1 AND id::text = ANY ($2)`,
		poolID, ids, resource.WorkerSilence)
}

// AnswerErrand stores the first answer. It returns ErrNotFound unless the pool has taken the errand, and somebody
// still waits.
func (q Queries) AnswerErrand(ctx context.Context, poolID, id string, answer []byte) error {
	_, err := scalar[string](ctx, q,
		`UPDATE errands SET answer = coalesce(answer, $3) WHERE pool_id = $1 AND id::text = $2 RETURNING id`,
		poolID, id, answer)
	if err != nil {
		return err
	}
	return q.Announce(ctx, id)
}
