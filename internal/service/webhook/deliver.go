package webhook

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/store"
)

const (
	atOnce    = 8 // Limit: events that one API process posts to a receiver at once.
	retryDays = 3 // Limit: days for which an event is retried.
	// hold is how long an event stays with a process that has died.
	hold = timeout + 5*time.Second
	poll = 500 * time.Millisecond
)

var backoff = periodic.Backoff{First: time.Second, Longest: 10 * time.Minute}

// Run delivers until ctx ends. Each receiver has a task of its own, so none waits for another.
func (s *Sender) Run(ctx context.Context, log *slog.Logger) {
	tasks := []periodic.Task{{Name: "webhooks", Every: time.Minute, Pass: func(ctx context.Context) error {
		return s.Tidy(ctx, log)
	}}}
	for _, receiver := range s.Config.Webhooks {
		tasks = append(tasks, periodic.Task{Name: "webhook " + receiver.Name, Every: poll, Pass: func(ctx context.Context) error {
			return s.Deliver(ctx, receiver, log)
		}})
	}
	periodic.Run(ctx, log, tasks...)
}

// Tidy bounds each backlog, and drops the receivers that no process has any more.
func (s *Sender) Tidy(ctx context.Context, log *slog.Logger) error {
	if err := s.Enrol(ctx); err != nil {
		return err
	}
	for _, receiver := range s.Config.Webhooks {
		dropped, err := s.Store.TrimPosts(ctx, receiver.Name, maxBacklog)
		if err != nil {
			return err
		}
		if dropped > 0 {
			log.Error("a webhook's backlog is full, so its oldest events are dropped", "webhook", receiver.Name, "events", dropped)
		}
	}
	return s.Store.ForgetWebhooks(ctx, forgetAfter)
}

// Deliver posts a receiver's due events, until none is left or it takes none.
func (s *Sender) Deliver(ctx context.Context, receiver config.Webhook, log *slog.Logger) error {
	for {
		posts, err := s.Store.ClaimPosts(ctx, receiver.Name, atOnce, hold)
		if err != nil {
			return err
		}
		var running sync.WaitGroup
		taken, faults := make([]bool, len(posts)), make([]error, len(posts))
		for i, post := range posts {
			running.Go(func() { taken[i], faults[i] = s.attempt(ctx, receiver, post, log) })
		}
		running.Wait()
		if err := errors.Join(faults...); err != nil || !slices.Contains(taken, true) {
			return err
		}
	}
}

// attempt reports whether the receiver took the event.
func (s *Sender) attempt(ctx context.Context, receiver config.Webhook, post store.Post, log *slog.Logger) (bool, error) {
	answer := s.post(ctx, receiver, post.Event)
	stopping := ctx.Err() != nil
	// A process that stops still says what came of it, so that the next need not wait.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	var err error
	switch {
	case answer.failure == "":
		err = s.Store.EndPost(ctx, post, true)
	case stopping:
		return false, s.Store.ReleasePost(ctx, post, 0)
	case time.Since(post.CreatedAt) > retryDays*24*time.Hour:
		log.Error("an event is given up", "webhook", receiver.Name, "event", post.Event.ID, "failure", answer.failure)
		err = s.Store.EndPost(ctx, post, false)
	default:
		if post.Attempts == 1 {
			log.Warn("an event will be sent again", "webhook", receiver.Name, "event", post.Event.ID, "failure", answer.failure)
		}
		wait := backoff.After(post.Attempts)
		err = s.Store.ReleasePost(ctx, post, wait-rand.N(wait/4)) //nolint:gosec // It only spreads the retries.
	}
	return answer.failure == "", errors.Join(err, s.note(ctx, receiver, answer))
}
