package client

import (
	"context"
	"crypto/rand"
	"iter"
	"net/http"
)

// RunFilter narrows a list of runs.
type RunFilter struct {
	Status RunStatus
	Owner  string
}

// Runs lists the runs of every resource, newest first.
func (c *Client) Runs(ctx context.Context, filter RunFilter) iter.Seq2[Run, error] {
	return pages[Run](ctx, c, route("runs"), query("status", string(filter.Status), "owner", filter.Owner))
}

// RunsOf lists one resource's runs, newest first.
func (c *Client) RunsOf(ctx context.Context, name string) iter.Seq2[Run, error] {
	return pages[Run](ctx, c, route("resources", name, "runs"), nil)
}

// Run returns a run with its whole plan.
func (c *Client) Run(ctx context.Context, id string) (*Run, error) {
	return get[Run](ctx, c, route("runs", id), nil)
}

// Logs lists the lines that a run has logged so far, after the one numbered after.
func (c *Client) Logs(ctx context.Context, id string, after int64) iter.Seq2[LogLine, error] {
	return pages[LogLine](ctx, c, route("runs", id, "logs"), query("after", itoa(after)))
}

// Approve lets a waiting run go on.
func (c *Client) Approve(ctx context.Context, id string, decision Decision) (*Run, error) {
	return post[Run](ctx, c, route("runs", id, "approve"), decision)
}

// Reject ends a waiting run.
func (c *Client) Reject(ctx context.Context, id string, decision Decision) (*Run, error) {
	return post[Run](ctx, c, route("runs", id, "reject"), decision)
}

// Cancel asks a run to stop. One that a worker holds ends a little later.
func (c *Client) Cancel(ctx context.Context, id string) (*Run, error) {
	return post[Run](ctx, c, route("runs", id, "cancel"), nil)
}

// CancelWith is Cancel with a comment for the record.
func (c *Client) CancelWith(ctx context.Context, id, comment string) (*Run, error) {
	return post[Run](ctx, c, route("runs", id, "cancel"), Cancellation{Comment: comment})
}

// Retry starts a new run that repeats one that did not succeed.
func (c *Client) Retry(ctx context.Context, id string) (*Submission, error) {
	header := http.Header{idempotencyKey: {rand.Text()}}
	return decode[Submission](ctx, c, call{method: http.MethodPost, path: route("runs", id, "retry"), header: header})
}
