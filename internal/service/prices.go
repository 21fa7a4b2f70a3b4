package service

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// priceLifetime is how long a process may go on using the prices from before a refresh.
const priceLifetime = time.Minute

type loadedPrices struct {
	table *price.Table
	at    time.Time
}

type priceCache = atomic.Pointer[loadedPrices]

func (s *Service) priceTable(ctx context.Context, q store.Queries) (*price.Table, error) {
	if loaded := s.prices.Load(); loaded != nil && time.Since(loaded.at) < priceLifetime {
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

// Choices returns what a form may offer in a scope.
func (s *Service) Choices(ctx context.Context, scope resource.Scope, region string) (resource.Choices, error) {
	prices, err := s.priceTable(ctx, s.Store.Queries)
	if err != nil {
		return resource.Choices{}, err
	}
	catalog, err := s.Catalog(ctx)
	if err != nil {
		return resource.Choices{}, err
	}
	var names []string
	for _, bp := range catalog.All() {
		// Until an environment is chosen, a place in any of them will do.
		need := needOf(bp)
		if s.Policy.Serves(scope, need) || scope.Environment == "" && len(s.Policy.EnvironmentsFor(scope.Owner, need)) > 0 {
			names = append(names, bp.Name)
		}
	}
	return s.Policy.Choices(scope, region, names, prices), nil
}

// RefreshPrices asks a worker to fetch the prices of every region that some owner may use.
func (s *Service) RefreshPrices(ctx context.Context, caller resource.Caller) error {
	if err := RequireAdmin(caller); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		for _, region := range s.Regions() {
			if err := tx.Enqueue(ctx, store.PriceJob{Region: region}); err != nil {
				return err
			}
		}
		return tx.Audit(ctx, caller, resource.AuditEntry{Action: "prices.refresh"})
	})
}

// Regions returns every region that some owner may use.
func (s *Service) Regions() (regions []string) {
	for _, scope := range s.Policy.Scopes() {
		regions = append(regions, s.Policy.Regions(scope)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(regions)))
}

// SavePrices stores one region's hourly prices and prices its resources anew.
func (s *Service) SavePrices(ctx context.Context, region string, hourly map[string]float64) error {
	ids, err := s.Store.SavePrices(ctx, store.RegionPrices{Region: region, Hourly: hourly})
	s.prices.Store(nil)
	for i := 0; err == nil && i < len(ids); i++ {
		_, err = s.WithResource(ctx, ids[i], func(tx *store.Tx, res *resource.Resource) error {
			was := jsonText([]any{res.Cost, res.Charges})
			if err := s.appraise(ctx, tx.Queries, res, res.ActiveRunID != ""); err != nil || was == jsonText([]any{res.Cost, res.Charges}) {
				return err
			}
			return tx.SaveResource(ctx, res)
		})
	}
	return err
}
