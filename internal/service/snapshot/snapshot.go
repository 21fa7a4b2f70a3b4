// Package snapshot lists the snapshots of a resource. Only a worker can reach the cloud, so each listing is an errand.
// None is kept, so none goes stale.
package snapshot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// Patience is how long a listing may take. It ends before a portal gives up on the API.
const Patience = 20 * time.Second

const maxBearers = 10 // Limit: earlier resources of one name whose snapshots are listed with its own

// Listing is what a worker has found, or why it could not look.
type Listing struct {
	Items   []resource.Backup
	Refusal *resource.Error
	// Temporary is that of the refusal, whose JSON lacks it.
	Temporary bool
}

// List returns a resource's snapshots, and how to restore one. It goes by the current version of the blueprint, which a
// restore would get.
func List(ctx context.Context, s *service.Service, res *resource.Resource) (*resource.Backups, error) {
	bp, err := s.Catalog.Latest(ctx, s.Store.Queries, res.Blueprint)
	if err != nil || bp == nil || bp.SnapshotInput() == nil {
		return &resource.Backups{Items: []resource.Backup{}}, err
	}
	input := bp.SnapshotInput()
	restore, err := likeness(ctx, s, res, bp)
	if err != nil {
		return nil, err
	}
	items, err := ask(ctx, s.Store, store.SnapshotsJob{ResourceID: res.ID, Type: input.SnapshotOf, Owner: res.Owner})
	backups := &resource.Backups{Items: append([]resource.Backup{}, items...), Input: input.Name, Restore: restore}
	if res.Applied {
		backups.Replace = bp.RestoredAddress()
	}
	return backups, err
}

func ask(ctx context.Context, db *store.Store, job store.SnapshotsJob) ([]resource.Backup, error) {
	waiting, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	var listing Listing
	err := db.Ask(waiting, job, &listing)
	if errors.Is(err, store.ErrUnanswered) || err != nil && waiting.Err() != nil {
		return nil, resource.Errorf(resource.CodeUnavailable, "No worker has listed the snapshots.").
			WithHint("Try again shortly. If this lasts, an administrator should see that a worker is running.")
	}
	if listing.Refusal != nil {
		listing.Refusal.Temporary = listing.Temporary
		return nil, listing.Refusal
	}
	return listing.Items, err
}

// Lister is the worker's part.
type Lister interface {
	Snapshots(ctx context.Context, site work.Site, objectType string, origins []string) ([]resource.Backup, error)
}

// Gather does the errand.
func Gather(ctx context.Context, s *service.Service, lister Lister, job store.SnapshotsJob) (Listing, error) {
	items, err := ofEachBearer(ctx, s, lister, job)
	refusal, refused := errors.AsType[*resource.Error](err)
	if refused {
		return Listing{Refusal: refusal, Temporary: refusal.Temporary}, nil
	}
	// One that is still being taken has no time yet.
	now := resource.Now()
	slices.SortStableFunc(items, func(a, b resource.Backup) int {
		return cmp.Or(b.CreatedAt, &now).Compare(*cmp.Or(a.CreatedAt, &now))
	})
	return Listing{Items: items}, err
}

// ofEachBearer adds those of the resources that had the name before, or a restore would hide the other snapshots.
func ofEachBearer(
	ctx context.Context, s *service.Service, lister Lister, job store.SnapshotsJob,
) (items []resource.Backup, _ error) {
	earlier, err := s.Store.EarlierBearers(ctx, job.ResourceID, maxBearers)
	if err != nil {
		return nil, err
	}
	for _, id := range append([]string{job.ResourceID}, earlier...) {
		found, err := find(ctx, s, lister, id, job.Type)
		if err != nil {
			return nil, err
		}
		for _, item := range found {
			if !slices.ContainsFunc(items, func(had resource.Backup) bool { return had.FullName == item.FullName }) {
				items = append(items, item)
			}
		}
	}
	return items, nil
}

func find(ctx context.Context, s *service.Service, lister Lister, id, objectType string) ([]resource.Backup, error) {
	res, err := s.Store.Resource(ctx, id)
	if err != nil {
		return nil, err
	}
	origins, err := s.Store.Origins(ctx, res.ID)
	if err != nil || len(origins) == 0 && !res.Retired() {
		return nil, err
	}
	account, err := s.Policy.AccountFor(res.Scope(), res.AccountID)
	if err != nil {
		return nil, err
	}
	items, err := lister.Snapshots(ctx, work.Site{Account: account, Region: res.Region}, objectType, origins)
	if err != nil || len(origins) > 0 {
		return items, err
	}
	// The resource may have ended before origins were kept, so these are all that the site has.
	had, err := s.Store.Bygones(ctx, res.ID)
	return slices.DeleteFunc(items, func(item resource.Backup) bool {
		return item.Labelled.ResourceID != res.ID && !had.Has(item.Origin)
	}), err
}
