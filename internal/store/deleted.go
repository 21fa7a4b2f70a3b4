package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"
)

// Deletion is an object that the provider has reported gone.
type Deletion struct {
	ResourceID string
	// Key is the digest of its id or its ARN. There is a Deletion for each.
	Key string
}

// DeletionOf returns the Deletion that an object would have. Its Key is as SQL's cloud_key gives it.
func DeletionOf(resourceID, cloudID string) Deletion {
	return Deletion{resourceID, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(cloudID)))}
}

// deletions selects what an upload took out of a state, and has not come back. Only an upload of
// Terraform's tells of an object's life: a restored or rescued state that lacks it says nothing.
const deletions = `
	SELECT DISTINCT resource_id::text, id FROM (
		SELECT resource_id, source, created_at, cloud_ids,
		       lag(cloud_ids) OVER history AS earlier, last_value(cloud_ids) OVER history AS latest
		FROM states WHERE source <> 'rejected' AND resource_id IN (SELECT id FROM resources WHERE %s)
		WINDOW history AS (PARTITION BY resource_id ORDER BY version ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
	) versions, unnest(earlier) AS id
	WHERE source = 'terraform' AND created_at > $1 AND id <> '' AND id <> ALL (coalesce(cloud_ids, '{}') || latest)`

// Deletions lists those of one resource.
func (q Queries) Deletions(ctx context.Context, resourceID string) ([]Deletion, error) {
	return structs[Deletion](ctx, q, fmt.Sprintf(deletions, `id = $2`), time.Time{}, resourceID)
}

// DeletionsAt lists those at a site since a time.
func (q Queries) DeletionsAt(ctx context.Context, site Site, since time.Time) ([]Deletion, error) {
	return structs[Deletion](ctx, q, fmt.Sprintf(deletions, `account_id = $2 AND region = $3 AND updated_at > $1`), since, site.AccountID, site.Region)
}

// Forgotten lists the objects of one resource that its state was told to forget, and does not hold again. An empty Key
// says that there are more, of which no record is left.
func (q Queries) Forgotten(ctx context.Context, resourceID string) ([]Deletion, error) {
	return structs[Deletion](ctx, q, `
		SELECT resource_id::text, key FROM forgotten WHERE resource_id = $1 AND (key = '' OR key <> ALL (coalesce((
			SELECT cloud_ids FROM states WHERE resource_id = $1 AND source <> 'rejected' ORDER BY version DESC LIMIT 1
		), '{}')))`, resourceID)
}
