package client

import (
	"context"
	"crypto/rand"
	"iter"
	"net/http"
	"net/url"
	"strings"
)

const idempotencyKey = "Idempotency-Key"

// Submit sends a request under a fresh idempotency key, so that a lost answer is asked for again and starts one run.
func (c *Client) Submit(ctx context.Context, request Request) (*Submission, error) {
	return c.SubmitWithKey(ctx, rand.Text(), request)
}

// SubmitWithKey is Submit under the caller's idempotency key.
func (c *Client) SubmitWithKey(ctx context.Context, key string, request Request) (*Submission, error) {
	header := http.Header{idempotencyKey: {key}}
	return decode[Submission](ctx, c, call{
		method: http.MethodPost, path: route("requests"), header: header, body: request,
	})
}

// Validate returns the resource as the request would leave it, and stores nothing.
func (c *Client) Validate(ctx context.Context, request Request) (*Resource, error) {
	return post[Resource](ctx, c, route("requests", "validate"), request)
}

// Forecast says what a request would do, or all that is wrong with it, and stores nothing.
func (c *Client) Forecast(ctx context.Context, request Request) (*Forecast, error) {
	return post[Forecast](ctx, c, route("requests", "forecast"), request)
}

// ResourceFilter narrows a list of resources. The zero value selects all that Rigger still manages.
type ResourceFilter struct {
	Owner, Region, Blueprint string
	Statuses                 []string
	// Component and System are names or references in the catalog.
	Environment, Component, System string
	// Digest is that of one version of a blueprint.
	Digest string
	// Stack names the stack whose members are wanted.
	Stack string
	// Contains is a part of the name.
	Contains string
	// Retired includes destroyed and released resources.
	Retired bool
}

func (f ResourceFilter) query() url.Values {
	params := query("owner", f.Owner, "region", f.Region, "blueprint", f.Blueprint,
		"status", strings.Join(f.Statuses, ","), "q", f.Contains, "digest", f.Digest,
		"environment", f.Environment, "component", f.Component, "system", f.System, "stack", f.Stack)
	if f.Retired {
		params.Set("retired", "true")
	}
	return params
}

// Resources lists resources by name.
func (c *Client) Resources(ctx context.Context, filter ResourceFilter) iter.Seq2[Resource, error] {
	return pages[Resource](ctx, c, route("resources"), filter.query())
}

// Summary totals resources by owner.
func (c *Client) Summary(ctx context.Context, filter ResourceFilter) iter.Seq2[OwnerSummary, error] {
	return pages[OwnerSummary](ctx, c, route("summary"), filter.query())
}

// SummaryByEnvironment totals resources by owner and environment.
func (c *Client) SummaryByEnvironment(ctx context.Context, filter ResourceFilter) iter.Seq2[OwnerSummary, error] {
	params := filter.query()
	params.Set("by_environment", "true")
	return pages[OwnerSummary](ctx, c, route("summary"), params)
}

// Siblings lists a resource with those that promotions tie to it, oldest first.
func (c *Client) Siblings(ctx context.Context, name string) iter.Seq2[Resource, error] {
	return pages[Resource](ctx, c, route("resources", name, "siblings"), nil)
}

// Resource returns the resource with a name or an id.
func (c *Client) Resource(ctx context.Context, name string) (*Resource, error) {
	return get[Resource](ctx, c, route("resources", name), nil)
}

// Secrets returns a resource's sensitive outputs to its owner. The API audits the call.
func (c *Client) Secrets(ctx context.Context, name string) (map[string]any, error) {
	outputs, err := get[map[string]any](ctx, c, route("resources", name, "secrets"), nil)
	if err != nil {
		return nil, err
	}
	return *outputs, nil
}

// Configure changes a resource's settings, which starts no run.
func (c *Client) Configure(ctx context.Context, name string, settings Settings) (*Resource, error) {
	return decode[Resource](ctx, c, call{method: http.MethodPatch, path: route("resources", name), body: settings})
}

// Revisions lists a resource's revisions, newest first.
func (c *Client) Revisions(ctx context.Context, name string) iter.Seq2[Revision, error] {
	return pages[Revision](ctx, c, route("resources", name, "revisions"), nil)
}

// DecideDrift starts the run that reverts, accepts or ignores drift.
func (c *Client) DecideDrift(ctx context.Context, name string, decision DriftDecision) (*Submission, error) {
	return post[Submission](ctx, c, route("resources", name, "drift"), decision)
}

// RestoreRepository rewrites the managed files of a repository that differs.
func (c *Client) RestoreRepository(ctx context.Context, name string) (*Resource, error) {
	return post[Resource](ctx, c, route("resources", name, "repository", "restore"), nil)
}

// CutReferences ends the references of the resource user to the resource name, and returns the latter.
func (c *Client) CutReferences(ctx context.Context, name, user string) (*Resource, error) {
	return decode[Resource](ctx, c, call{method: http.MethodDelete, path: route("resources", name, "used-by", user)})
}

// Options returns what an owner may ask for. The blueprint and the region may be empty.
func (c *Client) Options(ctx context.Context, owner, blueprint, region string) (*Choices, error) {
	return get[Choices](ctx, c, route("options"), query("owner", owner, "blueprint", blueprint, "region", region))
}

// CheckName says whether a new resource could have a name.
func (c *Client) CheckName(ctx context.Context, name string) (*NameCheck, error) {
	return get[NameCheck](ctx, c, route("names", name), nil)
}

// Blueprints lists the blueprints at their current digests.
func (c *Client) Blueprints(ctx context.Context) iter.Seq2[BlueprintInfo, error] {
	return pages[BlueprintInfo](ctx, c, route("blueprints"), nil)
}
