package config

import (
	"time"

	"github.com/rigger/rigger/internal/resource"
)

// Unlimited is the value of a limit that is written as "unlimited". Unlike zero, it overrides the default.
const Unlimited = -1

// maxApprovals keeps a slip of the finger from making every review impossible.
const maxApprovals = 10

// The effects of a Rule.
const (
	EffectDeny   = "deny"
	EffectReview = "review"
)

// Policy says who may do what, and where.
type Policy struct {
	// Administrators are the users and groups that may change any resource and review any run.
	Administrators []string `yaml:"administrators"`
	// Publishers are the users and groups that may publish and retire blueprints. Without any, nobody may.
	Publishers []string `yaml:"publishers,omitempty"`
	// Accounts are the accounts in the clouds, by names of your choice. At least one is required. Keep an entry for as
	// long as resources live in its account.
	Accounts map[string]Account `yaml:"accounts"`
	// Defaults are the guardrails of every owner. What is not set has no limit.
	Defaults Guardrails `yaml:"defaults"`
	// Owners are the guardrails of single owners, which replace the defaults setting by setting.
	Owners map[string]Guardrails `yaml:"owners,omitempty"`
	// Environments are places for resources. Their guardrails hold for each owner there, beside that owner's own.
	Environments map[string]Environment `yaml:"environments,omitempty"`
	// RolloutOrder names the environments in the order in which a rollout takes them. Those that it leaves out come
	// after, in the order that Rigger derives from their names, reviews and promotions.
	RolloutOrder []string `yaml:"rollout_order,omitempty"`
	// OIDC lets workloads sign in as owners. The first entry that matches a token counts.
	OIDC []Workload `yaml:"oidc,omitempty"`
	// LoginTTL is how long a token from rigger login lasts.
	LoginTTL time.Duration `yaml:"login_ttl"`
	// Rules are conditions that deny a run or hold it for review.
	Rules []Rule `yaml:"rules,omitempty"`
	// Scanners are programs that look for faults in each plan that changes something.
	Scanners []Scanner `yaml:"scanners,omitempty"`
	// ForgeUsers maps a forge login to the users and groups it stands for when it merges a pull request.
	ForgeUsers map[string][]string `yaml:"forge_users,omitempty"`
	// MinTTL is the shortest lifetime that anyone may ask for.
	MinTTL time.Duration `yaml:"min_ttl"`
	// ApprovalTTL is how long a plan can wait for its approval.
	ApprovalTTL time.Duration `yaml:"approval_ttl"`
}

// Guardrails bound one owner. A nil list or a zero limit is left to the defaults. An empty list allows anything.
type Guardrails struct {
	// Account is where new resources go. By default that is a cloud's only account, unless some guardrails name it.
	Account string `yaml:"account,omitempty"`
	// Accounts are the same for several clouds, with one account in each.
	Accounts []string `yaml:"accounts,omitempty"`
	// OtherAccounts are those in which a provider's alias may work, beside the resource's own. By default there are none.
	// If both an owner and an environment have a list, an account must be in both.
	OtherAccounts []string `yaml:"other_accounts,omitempty"`
	// Regions are those allowed, by default every commercial one. Naming a newer one makes it usable.
	Regions []string `yaml:"regions,omitempty"`
	// InstanceTypes are those allowed, as names or as patterns such as `t3.*`.
	InstanceTypes []string `yaml:"instance_types,omitempty"`
	// Blueprints are those allowed, as names or patterns.
	Blueprints []string `yaml:"blueprints,omitempty"`
	// RepoOwners are who may own a repository, beside the forge's organization.
	RepoOwners []string `yaml:"repo_owners,omitempty"`
	// MaxResources is the most resources. Stopped ones count.
	MaxResources int `yaml:"max_resources,omitempty"`
	// MaxMonthlyUSD is the most that they may cost together. Each counts with the greater of what runs and what is
	// asked to run.
	MaxMonthlyUSD float64 `yaml:"max_monthly_usd,omitempty"`
	// MaxTTL makes every resource expire, at most this long after it is created or extended.
	MaxTTL time.Duration `yaml:"max_ttl,omitempty"`
	// ApprovalAboveUSD holds for review a change that raises one resource's monthly cost to more than this.
	ApprovalAboveUSD float64 `yaml:"approval_above_usd,omitempty"`
	// Approvers are who may review, beside the administrators.
	Approvers []string `yaml:"approvers,omitempty"`
	// Approvals is how many different people must approve a review, by default 1. Of an owner's number and an
	// environment's, the greater holds.
	Approvals int `yaml:"approvals,omitempty"`
	// SecretReaders are who may read sensitive outputs, beside the administrators and in place of the owner. If both an
	// owner and an environment have a list, a reader must be in both.
	SecretReaders []string `yaml:"secret_readers,omitempty"`
	// ReviewEveryChange holds every change for review, except an expiry or a schedule that falls due.
	ReviewEveryChange *bool `yaml:"review_every_change,omitempty"`
	// ReviewOnly turns a change of inputs into a pull request.
	ReviewOnly *bool `yaml:"review_only,omitempty"`
	// Inputs limits inputs, or attributes such as ingress.cidr_blocks, to values or patterns with `*`. Each item of a
	// list must match, and empty text is a value too. An owner replaces the defaults input by input.
	Inputs map[string][]string `yaml:"inputs,omitempty"`
	// Tags go on every object, as labels on Google, and nothing can override them. An owner replaces the defaults key by
	// key, and an environment both.
	Tags resource.RequiredTags `yaml:"tags,omitempty"`
	// Private keeps plans, logs, inputs and outputs to the owner, its approvers and administrators.
	Private *bool `yaml:"private,omitempty"`
}

// Environment is a place for resources. Its guardrails hold for each owner there, beside that owner's own.
type Environment struct {
	// Description is shown in the form.
	Description string `yaml:"description,omitempty"`
	// Owners are who may have resources there. Left empty, all may.
	Owners     []string `yaml:"owners,omitempty"`
	Guardrails `yaml:",inline"`
}

// Rule is a CEL condition over the request and its plan.
type Rule struct {
	// Name is the rule's name in messages.
	Name string `yaml:"name"`
	// When is the condition, in CEL.
	When string `yaml:"when"`
	// Effect is `deny` or `review`.
	Effect string `yaml:"effect"`
	// Message is what the requester reads.
	Message string `yaml:"message"`
}
