package discovery

import (
	"context"
	"errors"

	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
)

// Begin returns the errand that a job stands for, for a worker that is about to do it.
func Begin(ctx context.Context, s *service.Service, job store.SurveyJob) (*adoption.Errand, error) {
	if job.ScanID == "" {
		export, err := s.Store.Export(ctx, job.ExportID)
		return &adoption.Errand{Export: export}, err
	}
	scan, err := s.Store.Scan(ctx, job.ScanID)
	if err != nil {
		return nil, err
	}
	scan.Status, scan.StartedAt = resource.ScanRunning, new(resource.Now())
	return &adoption.Errand{Scan: scan}, s.Store.SaveScan(ctx, scan)
}

// Finish stores the outcome of an errand. A scan that failed in some places still has its stocks from the others kept.
func Finish(ctx context.Context, s *service.Service, errand *adoption.Errand) error {
	now := resource.Now()
	if export := errand.Export; export != nil {
		export.FinishedAt = &now
		return s.Store.InTx(ctx, func(tx *store.Tx) error { return tx.PutExport(ctx, export) })
	}
	scan := errand.Scan
	scan.Status, scan.Found, scan.FinishedAt = resource.ScanSucceeded, unmanaged(errand.Stocks), &now
	if len(scan.Failures) > 0 {
		scan.Status = resource.ScanFailed
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.ReplaceDiscoveries(ctx, scan.Types, errand.Stocks); err != nil {
			return err
		}
		return tx.SaveScan(ctx, scan)
	})
}

// unmanaged counts an object of no region once, although each site has seen it.
func unmanaged(stocks []resource.Stock) int {
	seen := map[[4]string]bool{}
	for _, stock := range stocks {
		for _, d := range stock.Found {
			if !d.Managed {
				seen[[4]string{d.AccountID, d.Site, d.Type, d.CloudID}] = true
			}
		}
	}
	return len(seen)
}

// Holders is what a Finder asks of the objects that it sees.
func Holders(ctx context.Context, s *service.Service, tagIDs, keys []string) (adoption.Holders, error) {
	holders := adoption.Holders{ByTag: map[string]string{}, ByKey: map[string]string{}}
	taggers, err := s.Store.Taggers(ctx, tagIDs)
	if err != nil {
		return holders, err
	}
	for id, tagger := range taggers {
		holders.ByTag[id] = ""
		if tagger.Owns {
			holders.ByTag[id] = tagger.Name
		}
	}
	holds, err := s.Store.Holds(ctx, keys)
	for _, hold := range holds {
		holders.ByKey[hold.Key] = hold.Name
	}
	return holders, err
}

// Settled returns the code that an adoption by type must use: what a person has read, or what an import has begun
// with. It returns nil if the code is yet to be written. That is then stored by Finish, under the resource's id.
func Settled(ctx context.Context, s *service.Service, run *resource.Run) (*resource.Export, error) {
	if id := run.Options.Adoption.Export; id != "" {
		export, err := s.Store.Export(ctx, id)
		return export, store.Missing(err, "export", id)
	}
	furthest, err := s.Store.Adoption(ctx, run.ResourceID)
	if err != nil || furthest.AppliedAt == nil && run.Approval == nil {
		return nil, err
	}
	export, err := s.Store.Export(ctx, run.ResourceID)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return export, err
}
