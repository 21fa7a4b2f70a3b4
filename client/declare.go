package client

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

// Desired is the whole of what is wanted of a resource. What it leaves out goes back to its default, apart from the
// protection, sensitive inputs, the owner and what never changes.
type Desired struct {
	Region      string            `json:"region,omitempty" doc:"Needed for a new resource, and fixed from then on."`
	Owner       string            `json:"owner,omitempty" doc:"Needed for a new resource. Another owner transfers it."`
	Blueprint   string            `json:"blueprint,omitempty" doc:"aws-ec2 by default."`
	Environment string            `json:"environment,omitempty" maxLength:"200"`
	Inputs      map[string]any    `json:"inputs,omitempty" doc:"A sensitive input that is left out keeps its value; null removes it."`
	References  map[string]string `json:"references,omitempty" doc:"Inputs to take from other resources, as input: RESOURCE.OUTPUT."`
	Description *string           `json:"description,omitempty"`
	Tags        []string          `json:"tags,omitempty"`
	Repo        Repo              `json:"repo,omitzero" required:"false"`
	TTL         string            `json:"ttl,omitempty" doc:"It counts from when it was first given, so repeating it puts nothing off."`
	Schedule    *Schedule         `json:"schedule,omitempty"`
	Protected   *bool             `json:"protected,omitempty" doc:"Left out, it stays as it is."`
	Ignore      []string          `json:"ignore,omitempty"`
	SharedWith  []string          `json:"shared_with,omitempty" maxItems:"100"`
	Component   *string           `json:"component,omitempty" maxLength:"200"`
	System      *string           `json:"system,omitempty" maxLength:"200"`
	Deliver     *Deliver          `json:"deliver,omitempty"`

	SensitiveInputs []string `json:"sensitive_inputs,omitempty" maxItems:"1000" doc:"Names of the inputs whose values are secrets. The request is refused unless the blueprint keeps each of them secret."`

	Upgrade      bool   `json:"upgrade,omitempty" doc:"Follow the blueprint's current version."`
	Preview      bool   `json:"preview,omitempty" doc:"Wait for confirmation after the plan."`
	AllowReplace bool   `json:"allow_replace,omitempty" doc:"Confirm beforehand a plan that replaces or deletes something."`
	ManagedBy    string `json:"managed_by,omitempty" maxLength:"400" doc:"The tool that declares it; api by default."`
}

// Declared is the answer to a declaration.
type Declared struct {
	Resource       *Resource `json:"resource"`
	Run            *Run      `json:"run,omitempty" doc:"Absent if nothing differs. It is the active run if that already does what is wanted."`
	PullRequestURL string    `json:"pull_request_url,omitempty" doc:"For a review-only owner: the pull request that applies the change when merged."`
	Warnings       []*Error  `json:"warnings,omitempty"`
}

// Declare makes a resource as desired, whatever it is now. It is safe to repeat.
func (c *Client) Declare(ctx context.Context, name string, desired Desired) (*Declared, error) {
	return decode[Declared](ctx, c, call{method: http.MethodPut, path: route("resources", name), body: desired})
}

// DeclareOver is Declare, but fails with CodeStale unless the resource is still as seen. Given nil, its name must be
// free.
func (c *Client) DeclareOver(ctx context.Context, name string, seen *Resource, desired Desired) (*Declared, error) {
	header := http.Header{"If-None-Match": {"*"}}
	if seen != nil {
		header = http.Header{"If-Match": {seen.ETag}}
	}
	return decode[Declared](ctx, c, call{
		method: http.MethodPut, path: route("resources", name), header: header, body: desired,
	})
}

// Compare says what Declare would change, or all that is wrong with it, and stores nothing.
func (c *Client) Compare(ctx context.Context, name string, desired Desired) (*Forecast, error) {
	return post[Forecast](ctx, c, route("resources", name, "forecast"), desired)
}

// Live returns the resource with a name or an id, or nil if there is none or Rigger no longer manages it.
func (c *Client) Live(ctx context.Context, name string) (*Resource, error) {
	res, err := c.Resource(ctx, name)
	if CodeOf(err) == CodeNotFound || err == nil && (res.Status == Destroyed || res.Status == Released) {
		return nil, nil
	}
	return res, err
}

// Standing says in sentences why a run, as Client.Run returns it, has not succeeded: whom it waits for and where, or
// how it ended.
func (r *Run) Standing() string {
	subject := fmt.Sprintf("The %s of %s", r.Action, r.ResourceName)
	switch {
	case r.Status == RunWaiting:
		where := "rigger approve " + r.ID
		if r.URL != "" {
			where = r.URL + ", or " + where
		}
		return fmt.Sprintf("%s waits for a %s by %s. %s Where: %s",
			subject, r.Approval.Kind, strings.Join(r.Approvers, " or "), strings.Join(r.Approval.Reasons, " "), where)
	case r.Status.Finished() && r.Error != nil:
		return fmt.Sprintf("%s ended as %s (run %s). %s", subject, r.Status, r.ID, r.Error)
	}
	return fmt.Sprintf("%s is %s (run %s).", subject, r.Status, r.ID)
}

// Destroy asks for a resource, as it was just read, to be destroyed. If that is under way already, it returns that run.
func (c *Client) Destroy(ctx context.Context, seen *Resource) (*Submission, error) {
	if seen.ActiveRunID != "" {
		if run, err := c.Run(ctx, seen.ActiveRunID); err != nil || run.Action == Destroy && !run.Options.Preview {
			return &Submission{Resource: seen, Run: run}, err
		}
	}
	return c.Submit(ctx, Request{Action: Destroy, Name: seen.Name})
}
