package daemon

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// checkNotifications finds a pooler in transaction mode, which takes a LISTEN and passes nothing on.
func checkNotifications(ctx context.Context, db *store.Store) error {
	heard, err := db.Hears(ctx, 5*time.Second)
	if err != nil {
		return resource.Errorf(resource.CodeUnavailable, "Rigger cannot listen for notifications: %v.", err).
			WithHint("Check database.listen_url.")
	}
	if !heard {
		return &probe.Warning{
			Message: "Notifications do not arrive, so runs start late and their progress shows late.",
			Hint: "Set database.listen_url to an address of the same database that keeps a session, " +
				"such as PostgreSQL's own.",
		}
	}
	return nil
}
