package client

import (
	"context"
	"iter"
	"strconv"
)

// BatchFilter narrows a list of batches.
type BatchFilter struct {
	Status    BatchStatus
	Kind      BatchKind
	Blueprint string
	// Waiting keeps only those about which someone is being asked.
	Waiting bool
}

// Batches lists the batches that no stack leads, newest first and without their items.
func (c *Client) Batches(ctx context.Context, filter BatchFilter) iter.Seq2[Batch, error] {
	return pages[Batch](ctx, c, route("batches"), query("status", string(filter.Status), "kind", string(filter.Kind),
		"blueprint", filter.Blueprint, "waiting", strconv.FormatBool(filter.Waiting)))
}

// Batch returns a batch with its items.
func (c *Client) Batch(ctx context.Context, id string) (*Batch, error) {
	return get[Batch](ctx, c, route("batches", id), nil)
}

// FollowBatch yields a batch as it is, and again whenever it has changed, across restarts of the API. It ends with an
// error or with the finished batch, and goes on while that waits, is paused or has stopped.
func (c *Client) FollowBatch(ctx context.Context, id string) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		patient := *c
		patient.Patience = c.StreamPatience
		for seen, stranded := 0, false; ; {
			batch, err := get[Batch](ctx, &patient, route("batches", id), query("after", itoa(seen)))
			if err != nil {
				yield(nil, err)
				return
			}
			changed := batch.Version != seen || stranded != (batch.Stranded != nil)
			if changed && !yield(batch, nil) || batch.Status.Finished() {
				return
			}
			seen, stranded = batch.Version, batch.Stranded != nil
		}
	}
}

// ApproveBatch answers all that the caller may of what a batch asks.
func (c *Client) ApproveBatch(ctx context.Context, id string, decision Decision) (*Batch, error) {
	return post[Batch](ctx, c, route("batches", id, "approve"), decision)
}

// RejectBatch refuses what a batch asks.
func (c *Client) RejectBatch(ctx context.Context, id string, decision Decision) (*Batch, error) {
	return post[Batch](ctx, c, route("batches", id, "reject"), decision)
}

// PauseBatch has a batch start nothing new. What runs goes on.
func (c *Client) PauseBatch(ctx context.Context, id string) (*Batch, error) {
	return post[Batch](ctx, c, route("batches", id, "pause"), nil)
}

// ResumeBatch lets a paused or stopped batch go on. It tries the failed items again, but for those that skip names.
func (c *Client) ResumeBatch(ctx context.Context, id string, skip ...string) (*Batch, error) {
	return post[Batch](ctx, c, route("batches", id, "resume"), Resumption{Skip: skip})
}

// CancelBatch asks a batch and its runs to stop. It ends when they have.
func (c *Client) CancelBatch(ctx context.Context, id, comment string) (*Batch, error) {
	return post[Batch](ctx, c, route("batches", id, "cancel"), Cancellation{Comment: comment})
}
