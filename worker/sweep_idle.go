package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/store"
)

// sweepIdle looks for strays in the allowed regions that have no resources. It runs apart from the ordinary sweep, so
// that thirty empty regions do not delay the search for drift. A site with a stray passes to that sweep.
func (w *worker) sweepIdle(ctx context.Context) error {
	idle, err := w.service.IdleSites(ctx)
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
func (w *worker) enabledRegions(ctx context.Context, sites []store.Site) (enabled []string, err error) {
	home := sites[0]
	account, err := w.service.Policy.AccountFor(home.Owner, home.AccountID)
	if err != nil {
		return nil, err
	}
	// Unlike the first in the alphabet, this region cannot be switched off.
	if slices.Contains(w.service.Regions(), w.dialect.HomeRegion) {
		home.Region = w.dialect.HomeRegion
	}
	ctx, cancel := context.WithTimeout(ctx, w.config.Worker.PlanTimeout)
	defer cancel()
	err = w.reading(ctx, account, home.Region, func(session cloud.Session) (err error) {
		enabled, err = session.EnabledRegions(ctx)
		return err
	})
	return enabled, err
}
