package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// RegionPrices is one region's USD per hour, by instance type.
type RegionPrices struct {
	Region string
	Hourly map[string]float64
}

// Prices returns every region that has been refreshed.
func (q Queries) Prices(ctx context.Context) ([]RegionPrices, error) {
	return structs[RegionPrices](ctx, q, `SELECT region, hourly FROM prices`)
}

// SavePrices replaces a region's prices, and gives its live instances their new monthly costs.
func (q Queries) SavePrices(ctx context.Context, prices RegionPrices, costs map[string]*resource.Cost) error {
	return q.exec(ctx, `
		WITH saved AS (INSERT INTO prices VALUES ($1, $2) ON CONFLICT (region) DO UPDATE SET hourly = excluded.hourly)
		UPDATE resources SET cost = $3::jsonb -> instance_type WHERE region = $1 AND NOT retired AND $3::jsonb ? instance_type
		   AND (power <> 'absent' OR active_run_id <> '') AND coalesce(jsonb_array_length(instances), 1) <= 1`,
		prices.Region, prices.Hourly, costs)
}
