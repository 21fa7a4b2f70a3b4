package store

import "context"

// Create is one entry of a resource's create journal.
type Create struct {
	ID string
	// Address is empty until it is known.
	Address string
	Sealed  []byte
}

// AddCreate appends to the journal of a locked resource. It can be repeated.
func (t *Tx) AddCreate(ctx context.Context, resourceID string, c Create) error {
	return t.exec(ctx,
		`INSERT INTO creates (id, resource_id, address, sealed) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		c.ID, resourceID, c.Address, c.Sealed)
}

// UpdateCreate completes an entry of a run's resource, if it is still there. An update without the address,
// which the one with it has overtaken, does nothing.
func (q Queries) UpdateCreate(ctx context.Context, runID string, c Create) error {
	return q.exec(ctx, `
		UPDATE creates SET address = $2, sealed = $3
		WHERE id = $1 AND resource_id = (SELECT resource_id FROM runs WHERE id = $4)
			AND (address = '' OR $2 <> '')`,
		c.ID, c.Address, c.Sealed, runID)
}

// Creates returns a resource's journal in order.
func (q Queries) Creates(ctx context.Context, resourceID string) ([]Create, error) {
	return structs[Create](ctx, q,
		`SELECT id::text, address, sealed FROM creates WHERE resource_id = $1 ORDER BY seq`, resourceID)
}

// DropCreate deletes one entry of a locked resource's journal or, given no id, all of them and its reservations.
func (t *Tx) DropCreate(ctx context.Context, resourceID, id string) error {
	return t.exec(ctx, `
		WITH reservations AS (DELETE FROM creating WHERE resource_id = $1 AND $2 = '')
		DELETE FROM creates WHERE resource_id = $1 AND $2 IN ('', id::text)`, resourceID, id)
}
