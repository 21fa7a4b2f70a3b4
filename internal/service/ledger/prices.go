package ledger

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

// priceLifetime is how long a process may go on using the prices from before a refresh.
const priceLifetime = time.Minute

type loadedPrices struct {
	table *price.Table
	at    time.Time
}

type priceCache = atomic.Pointer[loadedPrices]

// PriceTable returns the shipped prices, with those of the last refresh laid over them.
func (s *Ledger) PriceTable(ctx context.Context, q store.Queries) (*price.Table, error) {
	loaded := s.prices.Load()
	if loaded != nil && time.Since(loaded.at) < priceLifetime {
		return loaded.table, nil
	}
	refreshed, err := q.Prices(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading prices: %w", err)
	}
	table := price.Shipped()
	for _, prices := range refreshed {
		table = table.With(prices.Region, prices.Hourly)
	}
	s.prices.Store(&loadedPrices{table, time.Now()})
	return table, nil
}

// RefreshPrices asks a worker to fetch the prices of every region that some owner may use.
func (s *Ledger) RefreshPrices(ctx context.Context, caller resource.Caller) error {
	if err := access.RequireAdmin(caller); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		for _, region := range s.Policy.EveryRegion() {
			if err := tx.Enqueue(ctx, store.PriceJob{Region: region}); err != nil {
				return err
			}
		}
		return tx.Audit(ctx, caller, resource.AuditEntry{Action: "prices.refresh"})
	})
}

// SavePrices stores one region's hourly prices and prices its resources anew.
func (s *Ledger) SavePrices(ctx context.Context, region string, hourly map[string]float64) error {
	ids, err := s.Store.SavePrices(ctx, store.RegionPrices{Region: region, Hourly: hourly})
	s.prices.Store(nil)
	for i := 0; err == nil && i < len(ids); i++ {
		_, err = s.WithResource(ctx, ids[i], func(tx *store.Tx, res *resource.Resource) error {
			was := resource.JSONText([]any{res.Cost, res.Charges})
			if err := s.Appraise(ctx, tx.Queries, res, res.ActiveRunID != ""); err != nil ||
				was == resource.JSONText([]any{res.Cost, res.Charges}) {
				return err
			}
			return tx.SaveResource(ctx, res)
		})
	}
	return err
}
