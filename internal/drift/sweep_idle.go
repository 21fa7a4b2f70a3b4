package drift

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// SweepIdle looks for strays in the allowed regions that have no resources. It runs apart from the ordinary sweep, so
// that thirty empty regions do not delay the search for drift. A site with a stray passes to that sweep.
func (w Sweeper) SweepIdle(ctx context.Context) error {
	idle, err := IdleSites(ctx, w.Service)
	for accountID, sites := range idle {
		enabled, failure := w.enabledRegions(ctx, sites)
		for _, site := range sites {
			// A region that the account has not opted in to refuses every call.
			if slices.Contains(enabled, site.Region) {
				failure = errors.Join(failure, w.sweepSite(ctx, site))
			}
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("sweeping the empty regions of %s: %w", accountID, failure))
		}
	}
	return err
}

// enabledRegions lists the regions that the account of some sites can use.
func (w Sweeper) enabledRegions(ctx context.Context, sites []store.Site) ([]string, error) {
	home := sites[0]
	account, err := w.Service.Policy.AccountFor(home.Scope, home.AccountID)
	if err != nil {
		return nil, err
	}
	// Unlike the first in the alphabet, this region cannot be switched off.
	if slices.Contains(w.Service.Policy.EveryRegion(), account.Vendor().HomeRegion) {
		home.Region = account.Vendor().HomeRegion
	}
	ctx, cancel := context.WithTimeout(ctx, w.Service.Config.Worker.PlanTimeout)
	defer cancel()
	return w.Lister.Regions(ctx, work.Site{Account: account, Region: home.Region})
}

// IdleSites lists, by account id, the places where some owner may create and where the ordinary sweep does not look,
// because the database knows of nothing there. After a restore from a backup, that is where lost objects can be.
func IdleSites(ctx context.Context, s *service.Service) (map[string][]store.Site, error) {
	known, err := s.Store.Sites(ctx)
	if err != nil {
		return nil, err
	}
	idle := map[string][]store.Site{}
	for _, scope := range s.Policy.Scopes() {
		for _, region := range s.Policy.Regions(scope) {
			for _, account := range s.Policy.AccountsOf(scope, s.Policy.CloudWith(region)) {
				if !slices.ContainsFunc(known, func(site store.Site) bool {
					return site.AccountID == account.ID && site.Region == region
				}) {
					site := store.Site{AccountID: account.ID, Region: region, Scope: scope}
					known, idle[account.ID] = append(known, site), append(idle[account.ID], site)
				}
			}
		}
	}
	return idle, nil
}
