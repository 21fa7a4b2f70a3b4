package store

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

func inventoryColumns(d *resource.Discovery) []column {
	return []column{
		{"account_id", &d.AccountID}, {"site", &d.Site}, {"type", &d.Type}, {"cloud_id", &d.CloudID}, {"region", &d.Region}, {"key", &d.Key},
		{"name", &d.Name}, {"tags", &d.Tags}, {"part_of", &d.PartOf}, {"parts", &d.Parts}, {"managed", &d.Managed}, {"skipped", &d.Skipped},
		{"seen_at", &d.SeenAt},
	}
}

var (
	inventory = newTable("inventory", inventoryColumns)
	// nowManaged takes in the adoptions that have succeeded since the scan.
	nowManaged      = `(managed OR skipped = '' AND EXISTS (` + holding("inventory.key") + `))`
	listedInventory = newTable(`(
		SELECT account_id, site, type, cloud_id, region, key, coalesce(adopter, name) AS name, tags, part_of, parts, managed, seen_at,
		       CASE WHEN run_id <> '' THEN 'It is being adopted.' ELSE skipped END AS skipped, coalesce(run_id, '') AS run_id,
		       concat_ws(' ', (skipped <> '' AND coalesce(run_id, '') = '')::text, type, account_id, site, cloud_id) COLLATE "C" AS place
		FROM inventory LEFT JOIN LATERAL (`+adopting("inventory.cloud_id", "inventory.type")+`
			AND resources.account_id = inventory.account_id AND inventory.site IN ('', resources.region) ORDER BY runs.seq DESC LIMIT 1
		) adoption ON true
		WHERE NOT `+nowManaged+`
	) listed`, func(d *resource.Discovery) []column { return append(inventoryColumns(d), column{"run_id", &d.RunID}) })
)

// inventoryPage has what can be adopted first.
func (q Queries) inventoryPage(ctx context.Context, where *filter, f DiscoveryFilter, paging Paging) (resource.Page[*resource.Discovery], error) {
	// An object of no region belongs to every region of its cloud.
	where.given("site IN ('', ?)", f.Region).
		when(f.Region != "", "(site <> '' OR region ~ ?)", resource.VendorOf(f.Region).RegionPattern.String()).
		when(f.Type != resource.AllTypes, "type = ?", f.Type).
		when(f.Type == resource.AllTypes && f.CloudID == "", "part_of = ''").
		given("place > ?", paging.Cursor)
	return listedInventory.page(ctx, q, where, "place", paging.Limit, func(d *resource.Discovery) string {
		return strings.Join([]string{strconv.FormatBool(d.Skipped != "" && d.RunID == ""), d.Type, d.AccountID, d.Site, d.CloudID}, " ")
	})
}

// Inventoried reads what the latest scan saw of an object of some type. It returns nil if it saw nothing.
func (q Queries) Inventoried(ctx context.Context, site Site, objectType, cloudID string) (*resource.Discovery, error) {
	found, err := inventory.one(ctx, q, `WHERE account_id = $1 AND site IN ('', $2) AND type = $3 AND cloud_id = $4`, site.AccountID, site.Region, objectType, cloudID)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return found, err
}

// Stock is what a scan found at one site.
type Stock struct {
	Site
	Found []*resource.Discovery
	// Unread are the types whose earlier objects are kept.
	Unread []string
}

// ReplaceInventory stores a stock in place of what was known of some types at its site, and names what can be adopted.
func (t *Tx) ReplaceInventory(ctx context.Context, types []string, stock Stock) error {
	if err := t.Lock(ctx, "discoveries"); err != nil {
		return err
	}
	var found []string
	for _, d := range stock.Found {
		found = append(found, d.Type+" "+d.CloudID)
	}
	err := t.exec(ctx, `
		DELETE FROM inventory WHERE account_id = $1 AND site IN ('', $2)
		AND (($3 OR type = ANY ($4)) AND type <> ALL (coalesce($5::text[], '{}')) OR type || ' ' || cloud_id = ANY ($6))`,
		stock.AccountID, stock.Region, slices.Contains(types, resource.AllTypes), types, stock.Unread, found)
	if err != nil {
		return err
	}
	taken, err := scalars[string](ctx, t.Queries, `SELECT name FROM resources UNION SELECT name COLLATE "C" FROM inventory WHERE part_of = '' AND skipped = ''`)
	if err != nil {
		return err
	}
	// Whole objects have the first choice of names.
	var whole, rest []*resource.Discovery
	for _, d := range stock.Found {
		if d.PartOf == "" && d.Skipped == "" {
			whole = append(whole, d)
		} else {
			rest = append(rest, d)
		}
	}
	resource.NameDiscoveries(whole, taken)
	for _, d := range whole {
		taken = append(taken, d.Name)
	}
	resource.NameDiscoveries(rest, taken)
	for _, d := range stock.Found {
		if err := inventory.insert(ctx, t.Queries, d); err != nil {
			return err
		}
	}
	return nil
}

// Coverage counts each account's objects, as the scans by type saw them.
func (q Queries) Coverage(ctx context.Context) ([]resource.Coverage, error) {
	return structs[resource.Coverage](ctx, q, `
		SELECT account_id, count(*) FILTER (WHERE held), count(*) FILTER (WHERE NOT held AND skipped = ''),
		       count(*) FILTER (WHERE NOT held AND skipped <> ''), max(seen_at)
		FROM (SELECT account_id, skipped, seen_at, `+nowManaged+` AS held FROM inventory) objects GROUP BY 1 ORDER BY 1`)
}
