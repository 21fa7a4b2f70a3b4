// Package errand asks the workers for what only an account's credentials can tell. Whichever worker has the account
// answers, in this process or in a pool.
package errand

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/internal/work/call"
)

// absencePatience is how long an errand waits while its account has no worker, which outlasts a worker's restart.
const absencePatience = 10 * time.Second

// Desk has a method for each of a worker's errands, which explain them.
type Desk struct {
	Service *service.Service
	Watcher *store.Watcher
	// hasty is set if somebody waits who can do without an account that has no worker.
	hasty bool
}

// Tagged lists what carries Rigger's tag at a site.
func (d Desk) Tagged(ctx context.Context, site work.Site) ([]cloud.Object, error) {
	return ask[[]cloud.Object](ctx, d, site.Account, "Tagged", site)
}

// Regions lists those that a site's account can use.
func (d Desk) Regions(ctx context.Context, site work.Site) ([]string, error) {
	return ask[[]string](ctx, d, site.Account, "Regions", site)
}

// Snapshots lists those of a site's objects of a type.
func (d Desk) Snapshots(
	ctx context.Context, site work.Site, objectType string, origins []string,
) ([]resource.Backup, error) {
	return ask[[]resource.Backup](ctx, d, site.Account, "Snapshots", site, objectType, origins)
}

// ask leaves a call for the workers of an account, and waits for its result until ctx ends.
func ask[T any](ctx context.Context, d Desk, account config.Account, name string, arguments ...any) (result T, _ error) {
	list, err := call.Arguments(arguments...)
	if err != nil {
		return result, err
	}
	errand := work.Errand{ID: uuid.NewString(), Call: name, Arguments: list, Limit: d.Service.Config.Worker.PlanTimeout}
	deadline, bounded := ctx.Deadline()
	if bounded {
		errand.Limit = time.Until(deadline)
	}
	question, err := json.Marshal(errand)
	if err != nil {
		return result, err
	}
	if err := d.Service.Store.PostErrand(ctx, errand.ID, account.ID, question, errand.Limit); err != nil {
		return result, err
	}
	// One that stays behind is cleared away once it has expired.
	defer func() { _ = d.Service.Store.DropErrand(context.WithoutCancel(ctx), errand.ID) }()

	reply, err := d.await(ctx, errand, account)
	if err == nil {
		err = reply.Open(&result)
	}
	return result, err
}

func (d Desk) await(ctx context.Context, errand work.Errand, account config.Account) (reply call.Reply, _ error) {
	var answer []byte
	served := time.Now()
	answered, err := d.Watcher.Until(ctx, errand.ID, time.Second, errand.Limit, func() (_ bool, err error) {
		var present bool
		answer, present, err = d.Service.Store.ErrandAnswer(ctx, errand.ID)
		switch {
		case store.Unreachable(err):
			return false, nil
		case present:
			served = time.Now()
		case answer == nil && (d.hasty || time.Since(served) > absencePatience):
			return false, unavailable("No worker is running for the account %s.", account)
		}
		return answer != nil, err
	})
	switch {
	case answered:
		return reply, json.Unmarshal(answer, &reply)
	case err == nil || errors.Is(err, context.DeadlineExceeded):
		return reply, unavailable("No worker of the account %s has answered in time.", account)
	}
	return reply, err
}

func unavailable(format string, account config.Account) error {
	err := resource.Errorf(resource.CodeUnavailable, format, account.Name).
		WithHint("An administrator can see the workers with rigger pool list.")
	err.Temporary = true
	return err
}
