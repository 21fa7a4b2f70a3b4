package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// listingLag is how long a sweep believes the provider that an object is gone, rather than the cloud's list of it.
const listingLag = 24 * time.Hour

// sweep lists what carries Rigger's tag wherever Rigger works. It reports what no state holds, and has the resources
// checked that look changed. It changes nothing in the cloud.
func (w *worker) sweep(ctx context.Context) error {
	sites, err := w.service.Store.Sites(ctx)
	for _, site := range sites {
		if failure := w.sweepSite(ctx, site); failure != nil {
			err = errors.Join(err, fmt.Errorf("sweeping %s in %s: %w", site.AccountID, site.Region, failure))
		}
	}
	return err
}

func (w *worker) sweepSite(ctx context.Context, site store.Site) error {
	account, err := w.service.Policy.AccountFor(site.Owner, site.AccountID)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, w.config.Worker.PlanTimeout)
	defer cancel()
	began := time.Now()
	return w.reading(ctx, account, site.Region, func(session cloud.Session) error {
		objects, err := session.Find(ctx, "")
		if err != nil {
			return err
		}
		deletions, err := w.service.Store.DeletionsAt(ctx, site, began.Add(-listingLag))
		if err != nil {
			return err
		}
		objects = slices.DeleteFunc(slices.DeleteFunc(objects, isBackup), reportedGone(deletions))
		seen := make([]store.Sighting, len(objects))
		snapshots := map[string][]resource.Snapshot{}
		for i, object := range objects {
			id := object.Tags[resource.TagID]
			snapshots[id] = append(snapshots[id], resource.Snapshot{Type: object.Type, Attributes: object.Attributes})
			guessed, _, _ := blueprint.BuiltinRecovery().Identify(object.ARN)
			seen[i] = store.Sighting{Type: cmp.Or(object.Type, guessed, "unknown"), CloudID: cmp.Or(object.ID, object.ARN), ResourceID: id}
		}
		return errors.Join(w.service.CheckSuspects(ctx, site, snapshots, began), w.service.Store.ReplaceStrays(ctx, site, seen, began))
	})
}
