package adoption

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
)

// scanning gathers what one scan learns.
type scanning struct {
	Finder
	log   *slog.Logger
	scan  *resource.Scan
	read  []store.Site
	found []*resource.Discovery
	// stocks takes the place of both in a scan by type.
	stocks []store.Stock
}

// Run carries a scan out until its deadline, or until working ends. It reads every account, and
// stores what it could read even if some of it failed.
func (f Finder) Run(ctx, working context.Context, scanID string, log *slog.Logger) error {
	scan, err := f.Service.Store.Scan(ctx, scanID)
	if err != nil {
		return err
	}
	scan.Status, scan.StartedAt = resource.ScanRunning, new(time.Now().UTC())
	if err := f.Service.Store.SaveScan(ctx, scan); err != nil {
		return err
	}
	limited, cancel := context.WithDeadline(working, deadline(f.Service, scan))
	defer cancel()
	s, seen := &scanning{Finder: f, log: log, scan: scan}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(f.Service.Config.Accounts)) {
		if account := f.Service.Config.Accounts[name]; !seen[account.ID] {
			seen[account.ID] = true
			s.note(account.ID, "", s.account(limited, account))
		}
	}
	return s.finish(ctx)
}

// note records a failure, if err is one.
func (s *scanning) note(accountID, region string, err error) {
	if err != nil {
		s.log.Warn("scanning", "account", accountID, "region", region, "error", err)
		s.scan.Failures = append(s.scan.Failures, resource.ScanFailure{AccountID: accountID, Region: region, Error: classified(err)})
	}
}

// classified keeps an unclassified error, which can name hosts and users, for the log.
func classified(err error) *resource.Error {
	if cause, known := errors.AsType[*resource.Error](err); known {
		return cause
	}
	return resource.Errorf(resource.CodeUnavailable, "The scan was interrupted or ran out of time.").
		WithHint("Scan again, perhaps fewer regions. The worker's log has the details.")
}

// finish ends a scan, and stores what it found at the sites that it could read.
func (s *scanning) finish(ctx context.Context) error {
	scan := s.scan
	scan.Status, scan.Found, scan.FinishedAt = resource.ScanSucceeded, len(s.found), new(service.Now())
	if len(scan.Failures) > 0 {
		scan.Status = resource.ScanFailed
	}
	return s.Service.Store.InTx(ctx, func(tx *store.Tx) error {
		err, unmanaged := tx.ReplaceDiscoveries(ctx, s.read, s.found), map[[4]string]bool{}
		for _, stock := range s.stocks {
			for _, d := range stock.Found {
				if !d.Managed {
					unmanaged[[4]string{d.AccountID, d.Site, d.Type, d.CloudID}] = true
				}
			}
			err = errors.Join(err, tx.ReplaceInventory(ctx, scan.Types, stock))
		}
		scan.Found += len(unmanaged)
		return errors.Join(err, tx.SaveScan(ctx, scan))
	})
}

func (s *scanning) account(ctx context.Context, account config.Account) error {
	vendor := account.Vendor()
	wanted := vendor.Among(s.scan.Regions)
	if len(wanted) == 0 || s.scan.Types != nil && len(typesIn(vendor, s.scan.Types)) == 0 {
		return nil
	}
	home := wanted[0]
	// Unlike the first in the alphabet, this region cannot be switched off.
	if slices.Contains(wanted, vendor.HomeRegion) {
		home = vendor.HomeRegion
	}
	return s.Clouds.Read(ctx, account, home, s.Service.Config.Worker.PlanTimeout, func(session cloud.Session) error {
		scanner, ok := session.(cloud.Scanner)
		if !ok && s.scan.Types == nil {
			return nil
		}
		enabled, err := session.EnabledRegions(ctx)
		if err != nil {
			return err
		}
		regions := slices.DeleteFunc(enabled, func(region string) bool { return !slices.Contains(s.scan.Regions, region) })
		if s.scan.Types != nil {
			// What is in no region goes under the last, which is best the home region.
			if at := slices.Index(regions, home); at >= 0 {
				regions = append(slices.Delete(regions, at, at+1), home)
			}
			for _, region := range regions {
				s.note(account.ID, region, s.takeStock(ctx, session.Region(region), store.Site{AccountID: account.ID, Region: region}))
			}
			return nil
		}
		return scanner.Scan(ctx, regions, func(region string, candidates []cloud.Candidate, err error) {
			if err == nil {
				err = s.site(ctx, store.Site{AccountID: account.ID, Region: region}, candidates)
			}
			s.note(account.ID, region, err)
		})
	})
}

func (s *scanning) site(ctx context.Context, site store.Site, candidates []cloud.Candidate) error {
	taggers, err := s.taggers(ctx, candidates)
	if err != nil {
		return err
	}
	for _, candidate := range candidates {
		if taggers[candidate.Tags[resource.TagID]].Owns {
			continue
		}
		bp, err := s.Service.Blueprints.Get(candidate.Blueprint)
		if err != nil {
			return err
		}
		found := &resource.Discovery{
			AccountID: site.AccountID, Region: site.Region, Blueprint: bp.Name, CloudID: candidate.ID,
			Tags: candidate.Tags, Stopped: candidate.Stopped, SeenAt: time.Now().UTC(),
		}
		found.Inputs, found.Skipped = s.derive(bp, candidate, taggers)
		s.found = append(s.found, found)
	}
	s.read = append(s.read, site)
	return nil
}

// typesIn returns those of a scan's types that a cloud could have.
func typesIn(vendor *resource.Vendor, types []string) []string {
	return slices.DeleteFunc(slices.Clone(types), func(kind string) bool { return kind != resource.AllTypes && resource.VendorOfType(kind) != vendor })
}
