package client

import (
	"context"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Me returns whom the token stands for.
func (c *Client) Me(ctx context.Context) (*Caller, error) {
	return get[Caller](ctx, c, route("me"), nil)
}

// Tokens lists API tokens.
func (c *Client) Tokens(ctx context.Context) iter.Seq2[Token, error] {
	return pages[Token](ctx, c, route("tokens"), nil)
}

// CreateToken issues an API token.
func (c *Client) CreateToken(ctx context.Context, request TokenRequest) (*IssuedToken, error) {
	return post[IssuedToken](ctx, c, route("tokens"), request)
}

// RevokeToken ends an API token.
func (c *Client) RevokeToken(ctx context.Context, id string) error {
	_, err := c.do(ctx, call{method: http.MethodDelete, path: route("tokens", id)})
	return err
}

// AuditFilter narrows the audit record.
type AuditFilter struct {
	Actor, Resource, Action string
	Since, Until            time.Time
	// Outcome is succeeded, failed, cancelled or denied.
	Outcome, Owner    string
	RunID, PlanDigest string
	GuardrailsVersion int
}

// Audit lists entries of the audit record.
func (c *Client) Audit(ctx context.Context, filter AuditFilter) iter.Seq2[AuditEntry, error] {
	params := query("actor", filter.Actor, "resource", filter.Resource, "action", filter.Action,
		"outcome", filter.Outcome, "owner", filter.Owner, "run_id", filter.RunID, "plan_digest", filter.PlanDigest)
	if filter.GuardrailsVersion != 0 {
		params.Set("guardrails_version", strconv.Itoa(filter.GuardrailsVersion))
	}
	for name, bound := range map[string]time.Time{"since": filter.Since, "until": filter.Until} {
		if !bound.IsZero() {
			params.Set(name, bound.UTC().Format(time.RFC3339Nano))
		}
	}
	return pages[AuditEntry](ctx, c, route("audit"), params)
}

// StateVersions lists the stored states of a resource.
func (c *Client) StateVersions(ctx context.Context, name string) iter.Seq2[StateVersion, error] {
	return pages[StateVersion](ctx, c, route("resources", name, "state"), nil)
}

// State returns a Terraform state as it was stored. Version 0 is the current one.
func (c *Client) State(ctx context.Context, name string, version int) ([]byte, error) {
	which := "latest"
	if version != 0 {
		which = strconv.Itoa(version)
	}
	return c.do(ctx, call{method: http.MethodGet, path: route("resources", name, "state", which)})
}

// RestoreState makes a copy of an earlier state the current one.
func (c *Client) RestoreState(ctx context.Context, name string, version int) (*StateVersion, error) {
	return post[StateVersion](ctx, c, route("resources", name, "state", strconv.Itoa(version), "restore"), nil)
}

// Forgetting names an object that a state is to lose.
type Forgetting struct {
	Address string `json:"address" maxLength:"1000" doc:"As a plan shows it. Without a key, every object of the block."`
}

// Forgotten says what a state has lost.
type Forgotten struct {
	Addresses []string `json:"addresses" nullable:"false"`
	Run       *Run     `json:"run,omitempty" doc:"Set if it waits for a review. Nothing has been forgotten yet."`
}

// Forget takes an object out of a resource's state, and leaves it as it is in the cloud.
func (c *Client) Forget(ctx context.Context, name, address string) (*Forgotten, error) {
	return post[Forgotten](ctx, c, route("resources", name, "state", "forget"), Forgetting{address})
}

// Strays lists the tagged objects that no state holds.
func (c *Client) Strays(ctx context.Context) iter.Seq2[Stray, error] {
	return pages[Stray](ctx, c, route("strays"), nil)
}

// DiscoveryFilter narrows a list of discoveries.
type DiscoveryFilter struct {
	Region, Type, ID string
	// Tag is KEY or KEY=VALUE.
	Tag string
}

// Discoveries lists the objects that the latest scan found unmanaged.
func (c *Client) Discoveries(ctx context.Context, filter DiscoveryFilter) iter.Seq2[Discovery, error] {
	return pages[Discovery](ctx, c, route("discoveries"),
		query("region", filter.Region, "type", filter.Type, "tag", filter.Tag, "id", filter.ID))
}

// Discover starts a scan for unmanaged objects, in the given regions or else in all that some owner may use.
func (c *Client) Discover(ctx context.Context, regions ...string) (*Scan, error) {
	return c.DiscoverTypes(ctx, nil, regions...)
}

// DiscoverTypes is Discover for some Terraform types, or for "all".
func (c *Client) DiscoverTypes(ctx context.Context, types []string, regions ...string) (*Scan, error) {
	return decode[Scan](ctx, c, call{
		method: http.MethodPost, path: route("discoveries"),
		query: query("region", strings.Join(regions, ","), "type", strings.Join(types, ",")),
	})
}

// WaitForScan returns a scan once it has ended, well or not.
func (c *Client) WaitForScan(ctx context.Context, id string) (*Scan, error) {
	return poll(ctx, c, route("scans", id), func(scan *Scan) bool { return scan.FinishedAt != nil })
}

func poll[T any](ctx context.Context, c *Client, path string, ended func(*T) bool) (*T, error) {
	for {
		value, err := get[T](ctx, c, path, nil)
		if err != nil || ended(value) {
			return value, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(scanPoll):
		}
	}
}

const scanPoll = 250 * time.Millisecond

// RefreshPrices starts a download of prices from each cloud that lists them.
func (c *Client) RefreshPrices(ctx context.Context) error {
	_, err := c.do(ctx, call{method: http.MethodPost, path: route("prices", "refresh")})
	return err
}
