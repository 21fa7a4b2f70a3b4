package client

import (
	"context"
	"crypto/rand"
	"net/http"
)

// BatchRequest asks for a batch. It has just one of Resources, Destroy, Adopt and Rollout.
type BatchRequest struct {
	Resources []Declaration `json:"resources,omitempty" maxItems:"200" doc:"Resources to make as desired, each as by a PUT."`
	Destroy   []string      `json:"destroy,omitempty" maxItems:"2000" doc:"Names of resources to destroy, users before their sources. One that does not exist is skipped."`
	Adopt     []Request     `json:"adopt,omitempty" maxItems:"2000" doc:"Adoptions of single objects. One that is refused fails alone."`
	Rollout   *Rollout      `json:"rollout,omitempty"`

	Width        int  `json:"width,omitempty" minimum:"0" maximum:"50" doc:"How many items run at once: 1 by default for a rollout, and otherwise 50."`
	KeepGoing    bool `json:"keep_going,omitempty" doc:"After a failure, leave out only the items that follow it. Not for a rollout."`
	DryRun       bool `json:"dry_run,omitempty" doc:"End after the plans."`
	Preview      bool `json:"preview,omitempty" doc:"Wait for the requester's confirmation after the plans."`
	AllowReplace bool `json:"allow_replace,omitempty" doc:"Confirm beforehand the replacements and deletions that the plans show."`
	Force        bool `json:"force,omitempty" doc:"With destroy: delete what a bucket holds with it."`
}

// Declaration is a resource's name with the whole of what is wanted.
type Declaration struct {
	Name string `json:"name" maxLength:"200"`
	Desired
}

// SubmitBatch starts a batch. The API advances it from then on, whatever becomes of the caller.
func (c *Client) SubmitBatch(ctx context.Context, request BatchRequest) (*Batch, error) {
	header := http.Header{idempotencyKey: {rand.Text()}}
	return decode[Batch](ctx, c, call{method: http.MethodPost, path: route("batches"), header: header, body: request})
}

// ForecastBatch says what a batch would hold, and stores nothing.
func (c *Client) ForecastBatch(ctx context.Context, request BatchRequest) (*BatchForecast, error) {
	return post[BatchForecast](ctx, c, route("batches", "forecast"), request)
}
