package client

import (
	"context"
	"iter"
	"time"
)

// GuardrailsVersion is one version of the guardrails, environments and rules.
type GuardrailsVersion struct {
	Version   int       `json:"version"`
	Digest    string    `json:"digest" doc:"The same for files that differ only in their layout and comments."`
	Text      string    `json:"text,omitempty" doc:"Its part of the file, as YAML. A list leaves it out."`
	Changes   []string  `json:"changes" doc:"What it adds, changes and removes."`
	Host      string    `json:"host" doc:"Where the API ran whose file had it first."`
	CreatedAt time.Time `json:"created_at"`
	Problems  []string  `json:"problems,omitempty" doc:"On the current one: why an API process cannot follow its file."`
}

// GuardrailsVersions lists them, newest first.
func (c *Client) GuardrailsVersions(ctx context.Context) iter.Seq2[GuardrailsVersion, error] {
	return pages[GuardrailsVersion](ctx, c, route("guardrails", "versions"), nil)
}

// Guardrails returns a version by its number, or the one in force for "current".
func (c *Client) Guardrails(ctx context.Context, version string) (*GuardrailsVersion, error) {
	return get[GuardrailsVersion](ctx, c, route("guardrails", "versions", version), nil)
}
