// Package adoption finds the objects that Rigger does not manage, and describes one to its blueprint or writes a
// module for it. The run that then imports it is submitted and carried out like any other.
package adoption

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
)

// StartScan asks a worker to look for unmanaged objects in some regions or, given none, in all that an owner may use.
// Without Terraform types, it looks for instances and buckets.
func StartScan(ctx context.Context, s *service.Service, caller resource.Caller, regions, types []string) (_ *resource.Scan, err error) {
	if err := service.RequireAdmin(caller); err != nil {
		return nil, err
	}
	usable := s.Regions()
	scan := &resource.Scan{
		ID: uuid.NewString(), Status: resource.ScanQueued, Failures: []resource.ScanFailure{}, Requester: caller.User, CreatedAt: service.Now(),
	}
	var job river.JobArgs = store.ScanJob{ScanID: scan.ID}
	if scan.Types, err = resource.ParseTypes(types); err != nil {
		return nil, err
	} else if scan.Types != nil {
		job = store.SurveyJob{ScanID: scan.ID}
	}
	if len(regions) == 0 {
		regions = usable
	}
	for _, typed := range regions {
		region, err := resource.ParseChoice("region", typed, slices.Concat(s.Config.Regions(), usable))
		if err != nil {
			return nil, err
		}
		scan.Regions = append(scan.Regions, region)
	}
	scan.Regions = slices.Compact(slices.Sorted(slices.Values(scan.Regions)))
	return scan, s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.InsertScan(ctx, scan); err != nil {
			return err
		}
		if err := tx.Enqueue(ctx, job); err != nil {
			return err
		}
		return tx.Audit(ctx, caller, resource.AuditEntry{Action: "discovery.scan", Detail: strings.Join(slices.Concat(scan.Regions, scan.Types), ", ")})
	})
}

// scanGrace is how long a scan that has reached worker.plan_timeout has to say so itself.
const scanGrace = time.Minute

// Scan finds a scan by its id, or the newest for "latest". One that is overdue shows as failed: its worker has died, or
// there is none.
func Scan(ctx context.Context, s *service.Service, caller resource.Caller, id string) (*resource.Scan, error) {
	if err := service.RequireAdmin(caller); err != nil {
		return nil, err
	}
	scan, err := s.Store.Scan(ctx, resource.Fold(id))
	if err != nil {
		return nil, service.Missing(err, "scan", id)
	}
	if due := deadline(s, scan).Add(scanGrace); scan.FinishedAt == nil && service.Now().After(due) {
		silence := resource.Errorf(resource.CodeUnavailable, "No worker finished the scan.").WithHint("Check that one is running, then scan again.")
		scan.Status, scan.FinishedAt, scan.Failures = resource.ScanFailed, &due, []resource.ScanFailure{{Error: silence}}
	}
	return scan, nil
}

// deadline is when a scan must stop.
func deadline(s *service.Service, scan *resource.Scan) time.Time {
	return scan.CreatedAt.Add(s.Config.Worker.PlanTimeout)
}
