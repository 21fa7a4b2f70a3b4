package client

import (
	"context"
	"net/http"
	"time"
)

// Breach is what one rule or guardrail has against a resource as it stands.
type Breach struct {
	Kind    string `json:"kind" enum:"rule,guardrail,state" doc:"It is state if that could not be read."`
	By      string `json:"by" doc:"The rule's name, or the guardrail's, such as regions or inputs.ami."`
	Effect  string `json:"effect" enum:"deny,review,unknown"`
	Message string `json:"message"`
	Change  string `json:"change,omitempty" enum:"new,kept,mended" doc:"In a trial: how it compares with today."`
}

// Offender is a resource with its breaches.
type Offender struct {
	Name        string   `json:"name"`
	Owner       string   `json:"owner"`
	Environment string   `json:"environment,omitempty"`
	Breaches    []Breach `json:"breaches"`
}

// OwnerCompliance counts an owner's resources. Each that has a breach counts once, under its gravest effect.
type OwnerCompliance struct {
	Owner     string `json:"owner"`
	Resources int    `json:"resources"`
	Denied    int    `json:"denied"`
	Held      int    `json:"held"`
	Unknown   int    `json:"unknown"`
	Concealed int    `json:"concealed" doc:"Those that are private to others. They count under no effect."`
}

// OccasionalRule is one that would hold for some resources, or not, by who asks and when. That is no breach.
type OccasionalRule struct {
	Name      string `json:"name"`
	Resources int    `json:"resources"`
}

// Compliance is what breaks the guardrails in force.
type Compliance struct {
	GuardrailsVersion int               `json:"guardrails_version"`
	AsOf              time.Time         `json:"as_of"`
	Pending           int               `json:"pending" doc:"Resources that are still being judged, and are in no other figure. Ask again."`
	Owners            []OwnerCompliance `json:"owners" doc:"All of them, on every page."`
	Occasional        []OccasionalRule  `json:"occasional"`
	Items             []Offender        `json:"items" doc:"By owner, and then by name."`
	NextCursor        string            `json:"next_cursor,omitempty"`
}

// ComplianceFilter narrows a report. By is a rule or a guardrail.
type ComplianceFilter struct {
	Owner, Environment, By, Effect string
}

// Compliance returns one page of the report. The cursor of the first is empty.
func (c *Client) Compliance(ctx context.Context, filter ComplianceFilter, cursor string) (*Compliance, error) {
	return get[Compliance](ctx, c, route("compliance"), query("owner", filter.Owner, "environment", filter.Environment,
		"by", filter.By, "effect", filter.Effect, "cursor", cursor, "limit", pageSize))
}

// TrialRequest proposes guardrails.
type TrialRequest struct {
	Guardrails map[string]any `json:"guardrails" doc:"The settings defaults, owners, environments and rules, as in rigger.yaml. They replace today's as a whole. No variable is filled in."`
}

// Trial is what proposed guardrails say of the resources that exist.
type Trial struct {
	GuardrailsVersion int              `json:"guardrails_version" doc:"The one that they are compared with."`
	Resources         int              `json:"resources" doc:"All that were judged."`
	Denied            int              `json:"denied"`
	Held              int              `json:"held"`
	Unknown           int              `json:"unknown"`
	New               int              `json:"new" doc:"Breaches that today's guardrails do not find."`
	Mended            int              `json:"mended" doc:"Breaches that only today's find."`
	Occasional        []OccasionalRule `json:"occasional"`
	Items             []Offender       `json:"items" doc:"By owner, and then by name."`
}

// TryGuardrails holds every resource that exists against proposed guardrails. It changes nothing.
func (c *Client) TryGuardrails(ctx context.Context, guardrails map[string]any) (*Trial, error) {
	return decode[Trial](ctx, c, call{
		method: http.MethodPost, path: route("guardrails", "trials"), body: TrialRequest{guardrails}, timeout: trialTimeout,
	})
}

// trialTimeout is enough for a few hundred thousand resources.
const trialTimeout = 10 * time.Minute
