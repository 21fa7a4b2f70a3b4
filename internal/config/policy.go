package config

import "time"

// Unlimited is the value of a limit that is written as "unlimited". Unlike zero, it overrides the default.
const Unlimited = -1

// The effects of a Rule.
const (
	EffectDeny   = "deny"
	EffectReview = "review"
)

// Policy says who may do what, and where.
type Policy struct {
	// Administrators are the users and groups that may change any resource.
	Administrators []string `yaml:"administrators"`
	// Publishers may publish and retire blueprints. Without any, nobody may.
	Publishers []string `yaml:"publishers,omitempty"`
	// Accounts are the AWS accounts and Google projects, by a name that Guardrails refer to.
	Accounts map[string]Account `yaml:"accounts"`
	// Defaults hold for every owner, field by field, unless Owners sets the field.
	Defaults Guardrails `yaml:"defaults"`
	// Owners is keyed by entity reference.
	Owners map[string]Guardrails `yaml:"owners,omitempty"`
	// Environments is keyed by name.
	Environments map[string]Environment `yaml:"environments,omitempty"`
	// OIDC lets workloads sign in as owners. The first entry that matches a token counts.
	OIDC []Workload `yaml:"oidc,omitempty"`
	// LoginTTL is how long a token from rigger login lasts.
	LoginTTL time.Duration `yaml:"login_ttl"`
	Rules    []Rule        `yaml:"rules,omitempty"`
	// ForgeUsers maps a forge login to the users and groups it stands for when it merges a pull request.
	ForgeUsers  map[string][]string `yaml:"forge_users,omitempty"`
	MinTTL      time.Duration       `yaml:"min_ttl"`
	ApprovalTTL time.Duration       `yaml:"approval_ttl"`
}

// Guardrails bound one owner. A nil list or a zero limit is left to the defaults. An empty list allows anything.
type Guardrails struct {
	// Account and Accounts together name at most one account in each cloud.
	Account  string   `yaml:"account,omitempty"`
	Accounts []string `yaml:"accounts,omitempty"`
	Regions  []string `yaml:"regions,omitempty"`
	// InstanceTypes may hold patterns such as t3.*.
	InstanceTypes []string `yaml:"instance_types,omitempty"`
	Blueprints    []string `yaml:"blueprints,omitempty"`
	// RepoOwners are allowed beside the forge's organization. Left empty, no other is.
	RepoOwners    []string      `yaml:"repo_owners,omitempty"`
	MaxResources  int           `yaml:"max_resources,omitempty"`
	MaxMonthlyUSD float64       `yaml:"max_monthly_usd,omitempty"`
	MaxTTL        time.Duration `yaml:"max_ttl,omitempty"`
	// ApprovalAboveUSD holds for review a change that raises one resource's monthly cost to more than this.
	ApprovalAboveUSD float64 `yaml:"approval_above_usd,omitempty"`
	// Approvers may review, beside the administrators.
	Approvers []string `yaml:"approvers,omitempty"`
	// ReviewEveryChange holds for review whatever changes a resource, apart from its own expiry and schedule.
	ReviewEveryChange *bool `yaml:"review_every_change,omitempty"`
	// ReviewOnly turns a change of inputs into a pull request.
	ReviewOnly *bool `yaml:"review_only,omitempty"`
	// Inputs limits inputs, or the attributes within one such as ingress.cidr_blocks, to values or patterns with *.
	Inputs map[string][]string `yaml:"inputs,omitempty"`
	// Private keeps plans, logs, inputs and outputs to the owner, its approvers and administrators.
	Private *bool `yaml:"private,omitempty"`
}

// Environment is a place for resources. Its guardrails hold for each owner there, beside that owner's own.
type Environment struct {
	Description string `yaml:"description,omitempty"`
	// Owners may use it. Left empty, all may.
	Owners     []string `yaml:"owners,omitempty"`
	Guardrails `yaml:",inline"`
}

// Rule is a CEL condition over the request and its plan.
type Rule struct {
	Name string `yaml:"name"`
	When string `yaml:"when"`
	// Effect is deny or review.
	Effect  string `yaml:"effect"`
	Message string `yaml:"message"`
}
