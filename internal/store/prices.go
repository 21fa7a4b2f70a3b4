package store

import (
	"context"
)

// RegionPrices is one region's USD per hour, by instance type or other item.
type RegionPrices struct {
	Region string
	Hourly map[string]float64
}

// Prices returns every region that has been refreshed.
func (q Queries) Prices(ctx context.Context) ([]RegionPrices, error) {
	return structs[RegionPrices](ctx, q, `SELECT region, hourly FROM prices`)
}

// SavePrices replaces a region's prices, and returns the ids of its live resources.
func (q Queries) SavePrices(ctx context.Context, prices RegionPrices) ([]string, error) {
	return scalars[string](ctx, q, `
		WITH saved AS (INSERT INTO prices VALUES ($1, $2) ON CONFLICT (region) DO UPDATE SET hourly = excluded.hourly)
		SELECT id FROM resources WHERE region = $1 AND NOT retired`, prices.Region, prices.Hourly)
}
