package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/riverqueue/river"

	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/discovery"
	"github.com/rigger/rigger/internal/store"
)

// deliver posts an event to the backend plugin.
func (w *worker) deliver(ctx context.Context, job *river.Job[store.EventJob]) error {
	if id := job.Args.WaitingRun; id != "" {
		if run, err := w.service.Ledger.Run(ctx, id); err != nil || run.Status != resource.RunWaiting {
			return err
		}
	}
	body, err := json.Marshal(job.Args.Dated(job.CreatedAt, time.Now()))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.config.Backstage.URL+"/api/rigger/events", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+w.config.Backstage.EventsToken)
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("telling Backstage of %s: %w", job.Args.Name, err)
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("telling Backstage of %s: it answered %s", job.Args.Name, reply.Status)
	}
	return nil
}

type priceWorker struct {
	river.WorkerDefaults[store.PriceJob]
	*worker
}

// Timeout allows for the hundred or so pages that a region's prices take.
func (w *priceWorker) Timeout(*river.Job[store.PriceJob]) time.Duration {
	return w.config.Worker.PlanTimeout
}

func (w *priceWorker) Work(ctx context.Context, job *river.Job[store.PriceJob]) error {
	// Prices are the same for everyone, so any account will do.
	names := w.config.AccountsIn(w.config.CloudWith(job.Args.Region))
	if len(names) == 0 {
		return nil
	}
	account := w.config.Accounts[names[0]]
	return w.clouds.Read(ctx, account, job.Args.Region, w.config.Worker.PlanTimeout, func(session cloud.Session) error {
		pricer, ok := session.(cloud.Pricer)
		if !ok {
			return nil
		}
		hourly, err := pricer.Prices(ctx, job.Args.Region)
		if err != nil {
			return err
		}
		return w.service.Ledger.SavePrices(ctx, job.Args.Region, hourly)
	})
}

type surveyWorker struct {
	river.WorkerDefaults[store.SurveyJob]
	*worker
}

// Timeout leaves time to store the outcome of an errand that reached its own deadline.
func (w *surveyWorker) Timeout(*river.Job[store.SurveyJob]) time.Duration {
	return w.config.Worker.PlanTimeout + discovery.Grace
}

func (w *surveyWorker) Work(ctx context.Context, job *river.Job[store.SurveyJob]) error {
	errand, err := discovery.Begin(ctx, w.service, job.Args)
	if err != nil {
		return err
	}
	w.finder().Do(w.working, errand)
	return discovery.Finish(ctx, w.service, errand)
}

func (w *worker) finder() adoption.Finder {
	return adoption.Finder{
		Config: w.config, Clouds: w.clouds, Blueprints: w.service.Catalog.Own, Read: w.program.Read, Log: w.log,
		Holders: func(ctx context.Context, tagIDs, keys []string) (adoption.Holders, error) {
			return discovery.Holders(ctx, w.service, tagIDs, keys)
		},
	}
}
