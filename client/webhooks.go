package client

import (
	"context"
	"iter"
	"time"
)

// Webhook says how a receiver of events is doing. Its address is only in the API's configuration.
type Webhook struct {
	Name        string     `json:"name"`
	Format      string     `json:"format" enum:"standard,slack"`
	Events      []string   `json:"events" nullable:"false" doc:"The types that it is sent."`
	Backlog     int64      `json:"backlog" doc:"How many events it has yet to take."`
	OldestAt    *time.Time `json:"oldest_at,omitempty" doc:"When the oldest of those happened."`
	Delivered   int64      `json:"delivered"`
	Dropped     int64      `json:"dropped" doc:"How many events were given up, for their age or for a full backlog."`
	DeliveredAt *time.Time `json:"delivered_at,omitempty"`
	FailedAt    *time.Time `json:"failed_at,omitempty"`
	Failure     string     `json:"failure,omitempty" doc:"Why the latest attempt failed, if it did."`
}

// WebhookTest is what came of a test event.
type WebhookTest struct {
	Name      string `json:"name"`
	Delivered bool   `json:"delivered"`
	Failure   string `json:"failure,omitempty"`
}

// Webhooks lists the receivers of events.
func (c *Client) Webhooks(ctx context.Context) iter.Seq2[Webhook, error] {
	return pages[Webhook](ctx, c, route("webhooks"), nil)
}

// TestWebhook has the API post one event to a receiver. A receiver that fails is no error.
func (c *Client) TestWebhook(ctx context.Context, name string) (*WebhookTest, error) {
	return post[WebhookTest](ctx, c, route("webhooks", name, "test"), nil)
}
