package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/resource"
)

// NewEvent gives an event its id and its time.
func NewEvent(kind string, data resource.EventData) resource.WebhookEvent {
	return resource.WebhookEvent{ID: "msg_" + uuid.NewString(), Type: kind, Timestamp: resource.Now(), Data: data}
}

// Emit leaves an event for each receiver that wants its type. The events of a resource take their order from the lock
// on it.
func (t *Tx) Emit(ctx context.Context, kind string, data resource.EventData) error {
	return t.exec(ctx, `
		INSERT INTO webhook_posts (webhook, subject, event) SELECT name, $2, $3 FROM webhooks WHERE $1 = ANY (events)`,
		kind, data.Resource, NewEvent(kind, data))
}

// KeepWebhook says that an API process has a receiver in its file, so that every process leaves events for it.
func (q Queries) KeepWebhook(ctx context.Context, name string, events []string) error {
	return q.exec(ctx, `
		INSERT INTO webhooks (name, events) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET events = excluded.events, seen_at = now()`, name, events)
}

// ForgetWebhooks drops the receivers that no API process has had for a time, with their events.
func (q Queries) ForgetWebhooks(ctx context.Context, unseen time.Duration) error {
	return q.exec(ctx, `
		WITH gone AS (DELETE FROM webhooks WHERE seen_at < now() - $1::interval RETURNING name)
		DELETE FROM webhook_posts
		WHERE webhook IN (SELECT name FROM gone) OR webhook NOT IN (SELECT name FROM webhooks)`, unseen)
}

// TrimPosts drops a receiver's oldest events, beyond the number to keep, and returns how many those were.
func (q Queries) TrimPosts(ctx context.Context, webhook string, keep int) (int, error) {
	return scalar[int](ctx, q, `
		WITH gone AS (
			DELETE FROM webhook_posts WHERE webhook = $1
			   AND seq <= (SELECT seq FROM webhook_posts WHERE webhook = $1 ORDER BY seq DESC OFFSET $2 LIMIT 1)
			RETURNING seq
		), counted AS (
			UPDATE webhooks SET dropped = dropped + (SELECT count(*) FROM gone) WHERE name = $1 AND EXISTS (SELECT FROM gone)
		)
		SELECT count(*) FROM gone`, webhook, keep)
}

// Post is an event on its way to one receiver.
type Post struct {
	Seq   int64
	Event resource.WebhookEvent
	// Attempts counts this one.
	Attempts  int
	CreatedAt time.Time
}

// ClaimPosts keeps some due events from other processes for a time. Each is the first that is left of its resource.
func (q Queries) ClaimPosts(ctx context.Context, webhook string, limit int, hold time.Duration) ([]Post, error) {
	return structs[Post](ctx, q, `
		WITH due AS MATERIALIZED (
			SELECT seq FROM webhook_posts post
			WHERE webhook = $1 AND due_at <= now() AND held_until <= now()
			  AND (SELECT paused_until FROM webhooks WHERE name = $1) <= now()
			  AND NOT EXISTS (SELECT FROM webhook_posts WHERE webhook = $1 AND subject = post.subject AND seq < post.seq)
			ORDER BY due_at LIMIT $2 FOR UPDATE SKIP LOCKED
		)
		UPDATE webhook_posts SET held_until = now() + $3::interval, attempts = attempts + 1
		WHERE seq IN (SELECT seq FROM due) RETURNING seq, event, attempts, created_at`, webhook, limit, hold)
}

// ReleasePost leaves a claimed event for a later attempt, unless one has begun.
func (q Queries) ReleasePost(ctx context.Context, post Post, wait time.Duration) error {
	return q.exec(ctx, `
		UPDATE webhook_posts SET held_until = '-infinity', due_at = now() + $3::interval WHERE seq = $1 AND attempts = $2`,
		post.Seq, post.Attempts, wait)
}

// EndPost takes an event off a receiver's backlog, as delivered or as dropped.
func (q Queries) EndPost(ctx context.Context, post Post, delivered bool) error {
	return q.exec(ctx, `
		WITH gone AS (DELETE FROM webhook_posts WHERE seq = $1 RETURNING webhook)
		UPDATE webhooks SET delivered = delivered + $2::bool::int, dropped = dropped + (NOT $2)::int
		WHERE name IN (SELECT webhook FROM gone)`, post.Seq, delivered)
}

// NoteDelivery records that a receiver has taken something, and reports whether it had been failing.
func (q Queries) NoteDelivery(ctx context.Context, webhook string) (bool, error) {
	return scalar[bool](ctx, q, `
		WITH noted AS (UPDATE webhooks SET failure = '', delivered_at = now() WHERE name = $1)
		SELECT EXISTS (SELECT FROM webhooks WHERE name = $1 AND failure <> '')`, webhook)
}

// NoteFailure records why an attempt failed, and has every process leave the receiver alone for a pause.
func (q Queries) NoteFailure(ctx context.Context, webhook, failure string, pause time.Duration) error {
	return q.exec(ctx, `
		UPDATE webhooks SET failure = $2, failed_at = now(), paused_until = greatest(paused_until, now() + $3::interval)
		WHERE name = $1`, webhook, failure, pause)
}

// HastenPosts ends the backoff of a receiver's events.
func (q Queries) HastenPosts(ctx context.Context, webhook string) error {
	return q.exec(ctx, `
		UPDATE webhook_posts SET due_at = now()
		WHERE seq IN (SELECT seq FROM webhook_posts WHERE webhook = $1 AND due_at > now() FOR UPDATE SKIP LOCKED)`, webhook)
}

// Webhooks says how the receivers are doing, all but their Format.
func (q Queries) Webhooks(ctx context.Context) ([]resource.Webhook, error) {
	return structs[resource.Webhook](ctx, q, `
		SELECT name, '', events, backlog, oldest, delivered, dropped, delivered_at, failed_at, failure
		FROM webhooks, LATERAL (SELECT count(*) backlog, min(created_at) oldest FROM webhook_posts WHERE webhook = name) posts
		ORDER BY name`)
}
