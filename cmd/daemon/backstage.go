package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/riverqueue/river"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// post sends an event to the backend plugin. Only the reply's status is of use.
func post(ctx context.Context, portal config.Backstage, event []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, portal.URL+"/api/rigger/events",
		bytes.NewReader(event))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+portal.EventsToken)
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	if err == nil {
		_ = reply.Body.Close()
	}
	return reply, err
}

func (e errands) postEvent(ctx context.Context, job *river.Job[store.EventJob]) error {
	if id := job.Args.WaitingRun; id != "" {
		if run, err := e.svc.Ledger.Run(ctx, id); err != nil || run.Status != resource.RunWaiting {
			return err
		}
	}
	event, err := json.Marshal(job.Args.Dated(job.CreatedAt, time.Now()))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	reply, err := post(ctx, e.svc.Config.Backstage, event)
	if err != nil {
		return fmt.Errorf("telling Backstage of %s: %w", job.Args.Name, err)
	}
	if reply.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("telling Backstage of %s: it answered %s", job.Args.Name, reply.Status)
	}
	return nil
}

// checkEvents posts an empty event. The plugin calls it invalid only after it has accepted the token.
func checkEvents(ctx context.Context, portal config.Backstage) (string, error) {
	if portal.URL == "" {
		return "backstage.url is not set, so no catalog is told of changes", nil
	}
	reply, err := post(ctx, portal, []byte("{}"))
	if err != nil {
		return "", resource.Errorf(resource.CodeUnavailable, "Backstage does not answer: %v.", err).
			WithHint("Check backstage.url.")
	}
	answer := fmt.Sprintf("Backstage answered %s at /api/rigger/events.", reply.Status)
	switch reply.StatusCode {
	case http.StatusBadRequest:
		return "the backend plugin accepts Rigger's token", nil
	case http.StatusUnauthorized, http.StatusForbidden:
		return "", resource.Errorf(resource.CodeForbidden, "%s", answer).
			WithHint("Give backstage.events_token and Backstage's backend.auth.externalAccess the same token, allowed for the plugin rigger.")
	default:
		return "", resource.Errorf(resource.CodeUnavailable, "%s", answer).
			WithHint("Check backstage.url, and that the backend has @rigger/backstage-plugin-backend.")
	}
}
