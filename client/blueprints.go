package client

import (
	"context"
	"encoding/json"
	"iter"
	"time"
)

// BlueprintVersion is one version of a blueprint, and who is on it.
type BlueprintVersion struct {
	Blueprint   string     `json:"blueprint"`
	Digest      string     `json:"digest"`
	Label       string     `json:"label" doc:"For a version that was not published, the start of its digest."`
	Source      string     `json:"source,omitempty" doc:"Where its module was fetched from."`
	Current     bool       `json:"current" doc:"New resources and upgrades get this one."`
	PublishedBy string     `json:"published_by,omitempty" doc:"Absent if it is built in, or comes from blueprint_dir."`
	PublishedAt *time.Time `json:"published_at,omitempty"`
	RetiredAt   *time.Time `json:"retired_at,omitempty"`
	Warnings    []string   `json:"warnings,omitempty" doc:"What the provider mirror or an account's role lacks for it."`
	ReviewedAt  *time.Time `json:"reviewed_at,omitempty" doc:"When a worker looked for those."`
	Resources   int        `json:"resources" doc:"How many live resources are on it."`
	Owners      []string   `json:"owners,omitempty" doc:"Whose they are."`

	Comparison *Comparison `json:"comparison,omitempty" doc:"Only in the reply to a publication: how it differs from the one before."`

	Providers []ProviderUse `json:"providers,omitempty" doc:"In a list: the versions of providers that they are held to."`

	Members []MemberInfo `json:"members,omitempty" doc:"Only in the reply to a publication: the versions that a stack pins."`
}

// Publication is a blueprint with every module that it calls.
type Publication struct {
	Files      map[string][]byte `json:"files" doc:"blueprint.yaml and module/..., by path. A stack has no module."`
	Executable []string          `json:"executable,omitempty" doc:"The paths of those files that may be run."`
	Label      string            `json:"label,omitempty" doc:"By default the next of v1, v2 and so on."`
	// Ref is the label to use unless another version has it.
	Ref string `json:"ref,omitempty" doc:"The module's own release, which is the default label."`
	// DryRun has the reply say what would be published, and how that differs from the current version.
	DryRun bool `json:"dry_run,omitempty" doc:"Only check it, and compare it with the current version."`
}

// Template is the form of a published blueprint.
type Template struct {
	Entity json.RawMessage `json:"entity" doc:"A Backstage entity of the kind Template."`
}

// Publish makes a bundle the current version of its blueprint. Publishing the same one again changes nothing.
func (c *Client) Publish(ctx context.Context, publication Publication) (*BlueprintVersion, error) {
	return post[BlueprintVersion](ctx, c, route("blueprints"), publication)
}

// BlueprintVersions lists the versions of one blueprint or, given "", of all. The newest of each comes first.
func (c *Client) BlueprintVersions(ctx context.Context, blueprint string) iter.Seq2[BlueprintVersion, error] {
	return pages[BlueprintVersion](ctx, c, route("blueprint-versions"), query("blueprint", blueprint))
}

// Blueprint describes one version of a blueprint, retired or not, given by its label or digest or as "current".
func (c *Client) Blueprint(ctx context.Context, blueprint, version string) (*BlueprintInfo, error) {
	return get[BlueprintInfo](ctx, c, route("blueprints", blueprint, "versions", version), nil)
}

// Retire keeps new resources and upgrades off a version, given by its label or digest.
func (c *Client) Retire(ctx context.Context, blueprint, version string) (*BlueprintVersion, error) {
	return post[BlueprintVersion](ctx, c, route("blueprints", blueprint, "versions", version, "retire"), nil)
}
