package store

import (
	"context"
	"errors"

	"github.com/riverqueue/river"

	"github.com/rigger/rigger/internal/resource"
)

// Secret is a place in Vault's KV v2.
type Secret struct{ Mount, Path string }

func (s Secret) String() string { return s.Mount + "/" + s.Path }

// DeliveryJob has a worker write or remove the secret that a stack's run waits for.
type DeliveryJob struct {
	RunID string `json:"run_id"`
}

// Kind names the job to River.
func (DeliveryJob) Kind() string { return "delivery" }

// InsertOpts gives the job one attempt: the run asks again.
func (DeliveryJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: ErrandQueue, MaxAttempts: 1}
}

// DeliveryQueued reports whether a run's DeliveryJob waits for a worker.
func (q Queries) DeliveryQueued(ctx context.Context, runID string) (bool, error) {
	return scalar[bool](ctx, q, `
		SELECT EXISTS (SELECT FROM river_job WHERE queue = $1 AND state = 'available' AND kind = $2 AND args ->> 'run_id' = $3)`,
		ErrandQueue, DeliveryJob{}.Kind(), runID)
}

// SecretHolder names the other live resource that has the place to which wanted delivers, if there is one. It locks
// that place until the transaction ends.
func (t *Tx) SecretHolder(ctx context.Context, mount string, wanted *resource.Resource) (string, error) {
	if err := t.Lock(ctx, "secret:"+wanted.SecretPath()); err != nil {
		return "", err
	}
	name, err := scalar[string](ctx, t.Queries, `
		SELECT name FROM deliveries JOIN resources ON id = resource_id WHERE mount = $1 AND path = $2 AND id <> $3 AND NOT retired
		UNION ALL
		SELECT name FROM resources WHERE owner = $4 AND status IN ('creating', 'adopting')
		   AND coalesce(spec #>> '{deliver,vault_path}', spec ->> 'default_vault_path') = $5 AND id <> $3 AND created_at < $6
		LIMIT 1`, mount, wanted.SecretPath(), wanted.ID, wanted.Owner, wanted.VaultPath(), wanted.CreatedAt)
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return name, err
}

// ClaimSecret notes that a resource is about to write to a place that SecretHolder found free.
func (t *Tx) ClaimSecret(ctx context.Context, resourceID string, secret Secret) error {
	return t.exec(ctx,
		`INSERT INTO deliveries VALUES ($1, $2, $3) ON CONFLICT (mount, path) DO UPDATE SET resource_id = $3`,
		secret.Mount, secret.Path, resourceID)
}

// Secrets lists the places that a resource may have written to.
func (q Queries) Secrets(ctx context.Context, resourceID string) ([]Secret, error) {
	return structs[Secret](ctx, q, `SELECT mount, path FROM deliveries WHERE resource_id = $1 ORDER BY 1, 2`, resourceID)
}

// DropSecret frees a place that holds nothing of a resource's any more.
func (t *Tx) DropSecret(ctx context.Context, resourceID string, secret Secret) error {
	return t.exec(ctx, `DELETE FROM deliveries WHERE mount = $1 AND path = $2 AND resource_id = $3`,
		secret.Mount, secret.Path, resourceID)
}
