package drift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
)

// Sweeper lists what carries Rigger's tag, which is far cheaper than a plan of each resource.
type Sweeper struct {
	Service *service.Service
	Clouds  cloud.Clouds
}

// listingLag is how long a sweep believes the provider that an object is gone, rather than the cloud's list of it.
const listingLag = 24 * time.Hour

// Sweep lists what carries Rigger's tag wherever Rigger works. It reports what no state holds, and has the resources
// checked that look changed. It changes nothing in the cloud.
func (w Sweeper) Sweep(ctx context.Context) error {
	sites, err := w.Service.Store.Sites(ctx)
	for _, site := range sites {
		if failure := w.sweepSite(ctx, site); failure != nil {
			err = errors.Join(err, fmt.Errorf("sweeping %s in %s: %w", site.AccountID, site.Region, failure))
		}
	}
	return err
}

func (w Sweeper) sweepSite(ctx context.Context, site store.Site) error {
	account, err := w.Service.Policy.AccountFor(site.Scope, site.AccountID)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, w.Service.Config.Worker.PlanTimeout)
	defer cancel()
	began := time.Now()
	return w.Clouds.Read(ctx, account, site.Region, w.Service.Config.Worker.PlanTimeout, func(session cloud.Session) error {
		objects, err := session.Find(ctx, "")
		if err != nil {
			return err
		}
		deletions, err := w.Service.Store.DeletionsAt(ctx, site, began.Add(-listingLag))
		if err != nil {
			return err
		}
		objects = slices.DeleteFunc(slices.DeleteFunc(objects, cloud.Object.IsBackup), ReportedGone(deletions))
		seen := make([]store.Sighting, len(objects))
		snapshots := map[string][]resource.Snapshot{}
		for i, object := range objects {
			id := object.Tags[resource.TagID]
			snapshots[id] = append(snapshots[id], resource.Snapshot{Type: object.Type, Attributes: object.Attributes})
			guessed, _ := identity.Builtin.Identify(object.ARN)
			seen[i] = store.Sighting{Type: cmp.Or(object.Type, guessed, "unknown"), CloudID: cmp.Or(object.ID, object.ARN), ResourceID: id}
		}
		return errors.Join(w.checkSuspects(ctx, site, snapshots, began), w.Service.Store.ReplaceStrays(ctx, site, seen, began))
	})
}

// ReportedGone returns a test for the objects that the cloud lists although the provider has seen them go.
func ReportedGone(deletions []store.Deletion) func(cloud.Object) bool {
	gone := map[store.Deletion]bool{}
	for _, deletion := range deletions {
		gone[deletion] = true
	}
	return func(object cloud.Object) bool {
		return slices.ContainsFunc(object.Spellings, func(id string) bool { return gone[store.DeletionOf(object.Tags[resource.TagID], id)] })
	}
}
