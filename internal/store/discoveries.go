package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

var scans = newTable("scans", func(s *resource.Scan) []column {
	return []column{
		{"id", &s.ID}, {"status", &s.Status}, {"regions", &s.Regions}, {"found", &s.Found}, {"failures", &s.Failures},
		{"requester", &s.Requester}, {"created_at", &s.CreatedAt}, {"started_at", &s.StartedAt}, {"finished_at", &s.FinishedAt},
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

func discoveryColumns(d *resource.Discovery) []column {
	return []column{
		{"cloud_id", &d.CloudID}, {"account_id", &d.AccountID}, {"region", &d.Region}, {"blueprint", &d.Blueprint},
		{"name", &d.Name}, {"tags", &d.Tags}, {"inputs", &d.Inputs}, {"stopped", &d.Stopped}, {"skipped", &d.Skipped}, {"seen_at", &d.SeenAt},
	}
}

var (
	discoveries = newTable("discoveries", discoveryColumns)
	// listedDiscoveries takes in the adoptions that have been asked for since the scan.
	listedDiscoveries = newTable(`(
		SELECT cloud_id, account_id, region, blueprint, coalesce(adopter, name) AS name, tags, inputs, stopped, seen_at,
		       CASE WHEN run_id <> '' THEN 'It is being adopted.' ELSE skipped END AS skipped, coalesce(run_id, '') AS run_id
		FROM discoveries LEFT JOIN LATERAL (`+adopting("discoveries.cloud_id", "''")+` ORDER BY runs.seq DESC LIMIT 1) adoption ON true
		WHERE NOT EXISTS (`+holding("discoveries.cloud_id")+`)
	) listed`, func(d *resource.Discovery) []column { return append(discoveryColumns(d), column{"run_id", &d.RunID}) })
)

// adopting selects the name of the resource whose adoption of an object has not succeeded, and its run unless that has ended.
func adopting(cloudID, objectType string) string {
	return fmt.Sprintf(`
		SELECT resources.name AS adopter, CASE WHEN runs.finished_at IS NULL THEN runs.id::text ELSE '' END AS run_id
		FROM runs JOIN resources ON resources.id = runs.resource_id
		WHERE runs.action = 'adopt' AND runs.options ->> 'cloud_id' = %s AND coalesce(runs.options #>> '{adoption,type}', '') = %s
		  AND NOT retired AND NOT applied`, cloudID, objectType)
}

// holding selects the id and name of each resource, created or adopted, whose current state has an object.
func holding(cloudID string) string {
	return fmt.Sprintf(`
		SELECT resources.id, resources.name FROM states JOIN resources ON resources.id = states.resource_id
		WHERE states.cloud_ids @> ARRAY[cloud_key(%s) COLLATE "default"] AND NOT resources.retired AND resources.applied AND states.version = (
			SELECT max(version) FROM states later WHERE later.resource_id = resources.id AND later.source <> 'rejected')`, cloudID)
}

// Discovery reads what the latest scan saw of an object. It returns nil if it saw nothing.
func (q Queries) Discovery(ctx context.Context, cloudID string) (*resource.Discovery, error) {
	found, err := discoveries.one(ctx, q, `WHERE cloud_id = $1`, cloudID)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return found, err
}

// DiscoveryFilter narrows a list of discoveries. Empty fields match anything.
type DiscoveryFilter struct {
	Region, Blueprint, InstanceType, CloudID, TagKey string
	// Type lists from the scans by Terraform type. With resource.AllTypes, a part shows only if its id is asked for.
	Type string
	// TagValue, if set, is the value that TagKey must have.
	TagValue *string
}

// Discoveries lists, by id, what the scans found and no resource has come to manage since.
func (q Queries) Discoveries(ctx context.Context, f DiscoveryFilter, paging Paging) (resource.Page[*resource.Discovery], error) {
	where := new(filter).
		given("lower(cloud_id) = ?", f.CloudID).
		given("jsonb_exists(tags, ?)", f.TagKey).
		when(f.TagValue != nil, "tags @> ?", map[string]*string{f.TagKey: f.TagValue})
	if f.Type != "" {
		return q.inventoryPage(ctx, where, f, paging)
	}
	where.given("region = ?", f.Region).
		given("blueprint = ?", f.Blueprint).
		given("inputs ->> 'instance_type' = ?", f.InstanceType).
		given("cloud_id > ?", paging.Cursor)
	return listedDiscoveries.page(ctx, q, where, "cloud_id", paging.Limit, func(d *resource.Discovery) string { return d.CloudID })
}

// ReplaceDiscoveries stores what a scan found in place of what was known of the sites that it read. It names each
// discovery first, keeping clear of every name in use, a retired resource's too, whose repository is still there.
func (t *Tx) ReplaceDiscoveries(ctx context.Context, sites []Site, found []*resource.Discovery) error {
	if err := t.Lock(ctx, "discoveries"); err != nil {
		return err
	}
	for _, site := range sites {
		if err := t.exec(ctx, `DELETE FROM discoveries WHERE account_id = $1 AND region = $2`, site.AccountID, site.Region); err != nil {
			return err
		}
	}
	taken, err := scalars[string](ctx, t.Queries, `SELECT name FROM resources UNION SELECT name COLLATE "C" FROM discoveries`)
	if err != nil {
		return err
	}
	resource.NameDiscoveries(found, taken)
	for _, d := range found {
		// A bucket may have been made anew at another site.
		if err := t.exec(ctx, `DELETE FROM discoveries WHERE cloud_id = $1`, d.CloudID); err != nil {
			return err
		}
		if err := discoveries.insert(ctx, t.Queries, d); err != nil {
			return err
		}
	}
	return nil
}
