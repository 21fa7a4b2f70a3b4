package worker

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/periodic"
)

func (w *worker) upkeep() []periodic.Task {
	checkEvery := min(w.config.Upkeep.CheckInterval/4, time.Minute)
	return []periodic.Task{
		{Name: "redispatch", Every: time.Second, Pass: w.service.Store.Redispatch},
		{Name: "clock", Every: time.Second, Pass: w.service.Tick},
		{Name: "orphans", Every: time.Minute, Pass: w.keepOrphans},
		w.shared("sweep", w.config.Upkeep.SweepInterval, w.sweep),
		w.shared("checks", checkEvery, func(ctx context.Context) error { return w.service.CheckDue(ctx, checkEvery) }),
		w.shared("retention", time.Hour, w.service.Prune),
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
