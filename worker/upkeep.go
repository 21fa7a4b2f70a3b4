package worker

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/periodic"
)

func (w *worker) upkeep() []periodic.Task {
	sweeper := drift.Sweeper{Service: w.service, Clouds: w.clouds}
	checkEvery := min(w.config.Upkeep.CheckInterval/4, time.Minute)
	return []periodic.Task{
		{Name: "redispatch", Every: time.Second, Pass: w.service.Store.Redispatch},
		{Name: "clock", Every: time.Second, Pass: w.service.Clock.Tick},
		{Name: "holdings", Every: 5 * time.Second, Pass: w.service.IndexStates},
		{Name: "orphans", Every: time.Minute, Pass: w.keepOrphans},
		w.shared("sweep", w.config.Upkeep.SweepInterval, sweeper.Sweep),
		after(w.config.Upkeep.SweepInterval, w.shared("sweep-idle", w.config.Upkeep.SweepInterval, sweeper.SweepIdle)),
		w.shared("checks", checkEvery, func(ctx context.Context) error { return drift.CheckDue(ctx, w.service, checkEvery) }),
		w.shared("retention", time.Hour, w.service.Clock.Prune),
	}
}

// shared makes a task that only one of all the workers does in each interval.
func (w *worker) shared(name string, interval time.Duration, pass func(context.Context) error) periodic.Task {
	return periodic.Task{Name: name, Every: min(interval/4, time.Minute), Pass: func(ctx context.Context) error {
		if due, err := w.service.Store.TakeTurn(ctx, name, interval); err != nil || !due {
			return err
		}
		return pass(ctx)
	}}
}

// after holds a task back at first, for work that should not compete with the runs that wait for a new worker.
func after(delay time.Duration, task periodic.Task) periodic.Task {
	due, pass := time.Now().Add(delay), task.Pass
	task.Pass = func(ctx context.Context) error {
		if time.Now().Before(due) {
			return nil
		}
		return pass(ctx)
	}
	return task
}
