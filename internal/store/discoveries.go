package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

func discoveryColumns(d *resource.Discovery) []column {
	return []column{
		{"account_id", &d.AccountID}, {"site", &d.Site}, {"type", &d.Type}, {"cloud_id", &d.CloudID}, {"region", &d.Region},
		{"key", &d.Key}, {"name", &d.Name}, {"tags", &d.Tags}, {"part_of", &d.PartOf}, {"parts", &d.Parts},
		{"managed", &d.Managed}, {"skipped", &d.Skipped}, {"seen_at", &d.SeenAt},
		{"blueprint", &d.Blueprint}, {"inputs", &d.Inputs}, {"stopped", &d.Stopped},
	}
}

var (
	// discoveries has an empty type for an object that goes under a shipped blueprint. Its id is then unique everywhere.
	discoveries = newTable("discovered_objects", discoveryColumns)
	// nowManaged takes in the adoptions that have succeeded since the scan.
	nowManaged = `(managed OR (skipped = '' OR type = '') AND EXISTS (` + holding("seen.key") + `))`
	// listedDiscoveries takes in those that have not: they lend their names, and their runs until these end.
	listedDiscoveries = newTable(`(
		SELECT account_id, site, type, cloud_id, region, key, coalesce(adopter, name) AS name, tags, part_of, parts, managed,
		       seen_at, blueprint, inputs, stopped, coalesce(run_id, '') AS run_id,
		       CASE WHEN run_id <> '' THEN 'It is being adopted.' ELSE skipped END AS skipped
		FROM discovered_objects seen LEFT JOIN LATERAL (
			SELECT resources.name AS adopter, CASE WHEN runs.finished_at IS NULL THEN runs.id::text ELSE '' END AS run_id
			FROM runs JOIN resources ON resources.id = runs.resource_id
			WHERE runs.action = 'adopt' AND NOT retired AND NOT applied
			  AND runs.options ->> 'cloud_id' = seen.cloud_id AND coalesce(runs.options #>> '{adoption,type}', '') = seen.type
			  AND (seen.type = '' OR resources.account_id = seen.account_id AND seen.site IN ('', resources.region))
			ORDER BY runs.seq DESC LIMIT 1
		) adoption ON true
		WHERE NOT `+nowManaged+`
	) listed`, func(d *resource.Discovery) []column { return append(discoveryColumns(d), column{"run_id", &d.RunID}) })
)

// holding selects the id and name of each resource, created or adopted, whose current state has an object.
func holding(cloudID string) string {
	return fmt.Sprintf(`
		SELECT resources.id, resources.name FROM states JOIN resources ON resources.id = states.resource_id
		WHERE states.cloud_ids @> ARRAY[cloud_key(%s) COLLATE "default"] AND NOT resources.retired AND resources.applied AND states.version = (
			SELECT max(version) FROM states later WHERE later.resource_id = resources.id AND later.source <> 'rejected')`,
		cloudID)
}

// Discovery reads what the latest scan saw of an object of some type at a site or, without a type, anywhere. It returns
// nil if it saw nothing.
func (q Queries) Discovery(
	ctx context.Context, accountID, region, objectType, cloudID string,
) (*resource.Discovery, error) {
	found, err := discoveries.one(ctx, q, `
		WHERE type = $3 AND cloud_id COLLATE "C" = $4 AND (type = '' OR account_id = $1 AND site IN ('', $2))`,
		accountID, region, objectType, cloudID)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return found, err
}

// DiscoveryFilter narrows a list of discoveries. Empty fields other than Type match anything.
type DiscoveryFilter struct {
	Region, Blueprint, InstanceType, CloudID, TagKey string
	// Type is empty for what goes under a shipped blueprint. With resource.AllTypes, a part shows only by its id.
	Type string
	// CloudRegions goes with Region. It is the pattern of the regions of that cloud.
	CloudRegions string
	// TagValue, if set, is the value that TagKey must have.
	TagValue *string
}

// Discoveries lists what the scans found and no resource has come to manage since. Without a type the order is by id;
// with one, what can be adopted comes first.
func (q Queries) Discoveries(
	ctx context.Context, f DiscoveryFilter, paging Paging,
) (resource.Page[*resource.Discovery], error) {
	order, key := `cloud_id COLLATE "C"`, func(d *resource.Discovery) string { return d.CloudID }
	if f.Type != "" {
		order = `concat_ws(' ', (skipped <> '' AND run_id = '')::text, type, account_id, site, cloud_id) COLLATE "C"`
		key = func(d *resource.Discovery) string {
			return fmt.Sprintf("%t %s %s %s %s", d.Skipped != "" && d.RunID == "", d.Type, d.AccountID, d.Site, d.CloudID)
		}
	}
	all := f.Type == resource.AllTypes
	where := new(filter).
		when(!all, "type = ?", f.Type).
		when(all, "type <> ''").
		when(all && f.CloudID == "", "part_of = ''").
		given("site IN ('', ?)", f.Region).
		// An object of no region belongs to every region of its cloud.
		given("(site <> '' OR region ~ ?)", f.CloudRegions).
		given("lower(cloud_id) = ?", f.CloudID).
		given("jsonb_exists(tags, ?)", f.TagKey).
		when(f.TagValue != nil, "tags @> ?", map[string]*string{f.TagKey: f.TagValue}).
		given("blueprint = ?", f.Blueprint).
		given("inputs ->> 'instance_type' = ?", f.InstanceType).
		given(order+" > ?", paging.Cursor)
	return listedDiscoveries.page(ctx, q, where, order, paging.Limit, key)
}

// ReplaceDiscoveries stores what a scan for some types found, in place of what was known of them at the sites that it
// read. It names each discovery first.
func (t *Tx) ReplaceDiscoveries(ctx context.Context, types []string, stocks []resource.Stock) error {
	if err := t.Lock(ctx, "discoveries"); err != nil {
		return err
	}
	if types == nil {
		return t.replaceStocks(ctx, []string{""}, stocks...)
	}
	// Each site sees the objects of no region again, and the last to do so keeps them.
	for _, stock := range stocks {
		if err := t.replaceStocks(ctx, types, stock); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) replaceStocks(ctx context.Context, types []string, stocks ...resource.Stock) error {
	var found []*resource.Discovery
	for _, stock := range stocks {
		if err := t.forgetStock(ctx, types, stock); err != nil {
			return err
		}
		found = append(found, stock.Found...)
	}
	// A retired resource's name is in use too, as its repository is still there. An object that can be adopted in both
	// ways has the same name for both.
	taken, err := scalars[string](ctx, t.Queries, `
		SELECT name FROM resources UNION SELECT name COLLATE "C" FROM discovered_objects
		WHERE (type = '') = $1 AND (type = '' OR part_of = '' AND skipped = '')`, types[0] == "")
	if err != nil {
		return err
	}
	resource.NameDiscoveries(found, taken)
	for _, d := range found {
		if err := discoveries.insert(ctx, t.Queries, d); err != nil {
			return err
		}
	}
	return nil
}

// forgetStock deletes what a stock replaces: the types that were read at its site, and each object that it has. One
// without a type may have been made anew in another region.
func (t *Tx) forgetStock(ctx context.Context, types []string, stock resource.Stock) error {
	var found []string
	for _, d := range stock.Found {
		found = append(found, d.Type+" "+d.CloudID)
	}
	return t.exec(ctx, `
		DELETE FROM discovered_objects WHERE CASE WHEN account_id = $1 AND site IN ('', $2)
			THEN ($3 AND type <> '' OR type = ANY ($4)) AND type <> ALL (coalesce($5::text[], '{}'))
			     OR type || ' ' || cloud_id IN (SELECT unnest($6::text[]))
			ELSE account_id = $1 AND type = '' AND ' ' || cloud_id IN (SELECT unnest($6::text[])) END`,
		stock.AccountID, stock.Region, slices.Contains(types, resource.AllTypes), types, stock.Unread, found)
}

// Coverage counts each account's objects, as the scans by type saw them.
func (q Queries) Coverage(ctx context.Context) ([]resource.Coverage, error) {
	return structs[resource.Coverage](ctx, q, `
		SELECT account_id, count(*) FILTER (WHERE held), count(*) FILTER (WHERE NOT held AND skipped = ''),
		       count(*) FILTER (WHERE NOT held AND skipped <> ''), max(seen_at)
		FROM (SELECT account_id, skipped, seen_at, `+nowManaged+
		` AS held FROM discovered_objects seen WHERE type <> '') objects
		GROUP BY 1 ORDER BY 1`)
}
