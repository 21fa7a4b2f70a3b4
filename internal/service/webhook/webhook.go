// Package webhook posts the stored events to the receivers that the API's file names.
package webhook

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

const (
	// forgetAfter lets processes have different files for a while, as they do while they are replaced.
	forgetAfter = time.Hour
	maxBacklog  = 50_000 // Limit: events that wait for one receiver of webhooks. The oldest give way.
)

// Sender is one of any number, which share the work through the database.
type Sender struct {
	Config *config.Config
	Store  *store.Store
}

// Enrol has every process leave events for the receivers of this one.
func (s *Sender) Enrol(ctx context.Context) error {
	for _, receiver := range s.Config.Webhooks {
		if err := s.Store.KeepWebhook(ctx, receiver.Name, receiver.Events); err != nil {
			return err
		}
	}
	return nil
}

// List says how each receiver is doing, in the file's order.
func (s *Sender) List(ctx context.Context, caller resource.Caller) ([]resource.Webhook, error) {
	if err := access.RequireAdmin(caller); err != nil {
		return nil, err
	}
	stored, err := s.Store.Webhooks(ctx)
	list := []resource.Webhook{}
	for _, receiver := range s.Config.Webhooks {
		var status resource.Webhook
		at := slices.IndexFunc(stored, func(w resource.Webhook) bool { return w.Name == receiver.Name })
		if at >= 0 {
			status = stored[at]
		}
		status.Name, status.Format, status.Events = receiver.Name, receiver.Format, receiver.Events
		list = append(list, status)
	}
	return list, err
}

// Test posts one event at once, and does not repeat it. If that arrives, the receiver's backlog follows.
func (s *Sender) Test(ctx context.Context, caller resource.Caller, name string) (*resource.WebhookTest, error) {
	if err := access.RequireAdmin(caller); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(s.Config.Webhooks, func(w config.Webhook) bool { return w.Name == resource.Fold(name) })
	if at < 0 {
		return nil, resource.Errorf(resource.CodeNotFound, "There is no such webhook.").
			WithHint("The API reads webhooks from its file when it starts.").
			WithHint("rigger webhook list shows their names.")
	}
	receiver := s.Config.Webhooks[at]
	if err := s.Store.Audit(ctx, caller, resource.AuditEntry{Action: "webhook.test", Detail: receiver.Name}); err != nil {
		return nil, err
	}
	event := store.NewEvent(resource.EventTest, resource.EventData{Actor: caller.User, Via: caller.Via})
	answer := s.post(ctx, receiver, event)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result := &resource.WebhookTest{Name: receiver.Name, Delivered: answer.failure == "", Failure: answer.failure}
	if result.Delivered {
		return result, errors.Join(s.note(ctx, receiver, answer), s.Store.HastenPosts(ctx, receiver.Name))
	}
	return result, s.note(ctx, receiver, answer)
}

// note stores how an attempt went. A receiver that is back gets its backlog without further wait.
func (s *Sender) note(ctx context.Context, receiver config.Webhook, answer answer) error {
	if answer.failure != "" {
		return s.Store.NoteFailure(ctx, receiver.Name, answer.failure, answer.pause)
	}
	back, err := s.Store.NoteDelivery(ctx, receiver.Name)
	if err != nil || !back {
		return err
	}
	return s.Store.HastenPosts(ctx, receiver.Name)
}
