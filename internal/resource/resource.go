// Package resource holds Rigger's types, their legal transitions and the rules for plans. It does no I/O. The JSON
// tags are the wire format of the API.
package resource

import (
	"bytes"
	"cmp"
	"time"
)

// Status is where a resource stands.
type Status string

// The settled statuses, then those that last while a run is active.
const (
	Pending   Status = "pending"
	Ready     Status = "ready"
	Stopped   Status = "stopped"
	Failed    Status = "failed"
	Destroyed Status = "destroyed"
	Released  Status = "released"

	Creating   Status = "creating"
	Updating   Status = "updating"
	Stopping   Status = "stopping"
	Starting   Status = "starting"
	Destroying Status = "destroying"
	Adopting   Status = "adopting"
	Releasing  Status = "releasing"
	Waiting    Status = "awaiting_approval"
)

// Statuses lists every Status.
var Statuses = []Status{
	Pending, Ready, Stopped, Failed, Destroyed, Released,
	Creating, Updating, Stopping, Starting, Destroying, Adopting, Releasing, Waiting,
}

// The tags that Rigger puts on every object it manages. A Labelling may spell them otherwise.
const (
	TagID    = "rigger:id"
	TagOwner = "rigger:owner"
)

// Spec is what an owner wants of a resource. Each change makes a new Revision.
type Spec struct {
	Owner           string            `json:"owner"`
	BlueprintDigest string            `json:"blueprint_digest"`
	Inputs          map[string]any    `json:"inputs"`
	SensitiveInputs []string          `json:"sensitive_inputs,omitempty"`
	References      map[string]string `json:"references,omitempty"`
	Description     string            `json:"description"`
	Tags            []string          `json:"tags"`
	Protected       bool              `json:"protected"`
	Ignore          []string          `json:"ignore,omitempty"`
	SharedWith      []string          `json:"shared_with,omitempty"`

	Component string   `json:"component,omitempty"`
	System    string   `json:"system,omitempty"`
	Deliver   *Deliver `json:"deliver,omitempty"`
	// DefaultVaultPath stands in for Deliver in a stack whose blueprint delivers. It is kept apart, so that a tool which
	// declares the stack reads back what it declared.
	DefaultVaultPath string `json:"default_vault_path,omitempty"`
	// PromotedFrom names the source of the latest promotion, and Family is the id of the first among the siblings.
	PromotedFrom string `json:"promoted_from,omitempty"`
	Family       string `json:"family,omitempty"`
	// Overrides are the inputs that a promotion leaves as they are.
	Overrides []string `json:"overrides,omitempty"`
	// PromotedReferences are the inputs whose references a promotion made, and so the next one changes or ends.
	PromotedReferences []string `json:"promoted_references,omitempty"`
	// ProtectedAsAdopted marks a protection that Rigger set. The module is not told of it, so the objects stay as they
	// are.
	ProtectedAsAdopted bool `json:"protected_as_adopted,omitempty"`
	// KeptName is what the module's variable name gets in place of the resource's, as an adoption or an upgrade found
	// it.
	KeptName *string `json:"kept_name,omitempty"`
	// Aliases are those of the cloud's provider that the blueprint has.
	Aliases Aliases `json:"aliases,omitempty"`
	// RequiredTags are those that its guardrails required when it was asked for. A change to those leaves them as they are.
	RequiredTags RequiredTags `json:"required_tags,omitempty"`
	// Secrets holds the sensitive inputs, encrypted.
	Secrets []byte `json:"-"`
}

// Revision is one immutable version of a resource's Spec.
type Revision struct {
	Number int `json:"number"`
	Spec
	Author    string    `json:"author"`
	CreatedAt time.Time `json:"created_at"`
}

// Resource is one named use of a blueprint. Its Spec is the one last applied or, until an apply has succeeded, the one
// last asked for. Its type, power, cost and outputs are those of what exists. CloudKey is the Key of its Vendor.
type Resource struct {
	ID          string
	Name        string
	CloudKey    string
	Region      string
	AccountID   string
	Environment string
	Blueprint   string
	Status      Status
	Revision    int
	Spec
	Outputs         map[string]any
	InstanceType    string
	Power           Power
	Cost            *Cost
	AskedCost       *Cost
	Charges         []Charge
	Applied         bool
	NeverCreated    bool
	DependsOn       []string
	Drift           Drift
	AutoRevert      bool
	AutoFollow      bool
	StaleReferences []string
	Delivered       *Delivered
	ManagedBy       string
	TTL             string
	ExpiresAt       *time.Time
	Schedule        *Schedule
	ScheduledAt     *time.Time
	Repo            Repo
	RepoURL         string
	CatalogURL      string
	RepoState       RepoState
	RepoDiffers     []string
	ActiveRunID     string
	LastRunID       string
	Error           *Error
	CreatedBy       string
	CreatedAt       time.Time
	UpdatedAt       time.Time

	Denied    map[string]string
	UsedBy    []Dependent
	RepoLags  bool
	Concealed bool

	// HasSecrets is set for good once a run has brought a sensitive input.
	HasSecrets bool
	// Settled is the status that the resource has while no run is active.
	Settled Status
	// Failure is why Settled is Failed.
	Failure *Error
	// ReservedBy is the id of the batch that holds the name, until that begins to create the resource.
	ReservedBy string
	// Unknown names the inputs of a draft whose references have no value yet. It is never stored.
	Unknown []string
	// Previewing is set while the active run is a preview that waits for its requester, and so gives way.
	Previewing bool
	// Instances are as last seen. Nil means that they are taken to be as asked.
	Instances []Instance
	// AskedUSD is what the inputs cost a month while they are meant to run.
	AskedUSD float64
	// Halted records that the instance is meant to be stopped.
	Halted bool
	// UnsettledAt is set while the cloud may hold objects that the state lacks: from the start of an apply until one
	// ends well.
	UnsettledAt *time.Time
	// Expiry records how far ExpiresAt has been acted on, so that each stage happens once.
	Expiry ExpiryStage
	// Watch is what the search for drift remembers.
	Watch Watch

	// Providers are those that may have written its state. They are nil until a run begins to apply.
	Providers Providers
	// NewerProviders is set only for a reply.
	NewerProviders Providers
	// TagsBehind is set only for a reply. It has the keys in which RequiredTags differ from what is required now.
	TagsBehind []string
	// UsedAliases are those through which it may have objects: of the revision in force, and of each apply begun since.
	UsedAliases Aliases
	// Former has an entry for each upgrade that can be taken back, the latest last.
	Former []Former

	// Stack names the stack that it is a member of, and Member is its key there.
	Stack, Member string
	// Members are a stack's, in order, as it last saw them. They are nil for any other resource.
	Members []Member
}

// ExpiryStage counts the steps taken towards an expiry.
type ExpiryStage int

// The stages, in order.
const (
	ExpiryAhead ExpiryStage = iota
	ExpiryWarned
	ExpiryFired
)

// Retired reports whether Rigger no longer manages the resource, so that its name is free.
func (r *Resource) Retired() bool {
	return r.Settled == Destroyed || r.Settled == Released
}

// Exists reports whether the cloud may hold anything of the resource.
func (r *Resource) Exists() bool {
	return r.Applied || r.UnsettledAt != nil
}

// Dependent is a resource that refers to another.
type Dependent struct {
	Name  string `json:"name"`
	Owner string `json:"owner"`
}

// RepoState says why Rigger cannot write to a repository. It is empty if it can.
type RepoState string

// The states of such a repository.
const (
	RepoGone     RepoState = "gone"
	RepoArchived RepoState = "archived"
)

// Repo names a repository on the forge.
type Repo struct {
	Owner string `json:"owner,omitempty"`
	Name  string `json:"name,omitempty"`
}

// Cost is a monthly estimate at on-demand prices.
type Cost struct {
	MonthlyUSD  float64 `json:"monthly_usd"`
	Approximate bool    `json:"approximate,omitempty"`
	// StoppedUSD is the part that is billed even while the instances are stopped.
	StoppedUSD float64 `json:"stopped_usd,omitempty"`
}

// AskedMonthly is what the resource costs with the power that its owner has asked for, as far as that is known.
func (r *Resource) AskedMonthly() float64 {
	switch {
	case r.Cost == nil:
		return 0
	case r.Halted:
		return r.Cost.StoppedUSD
	}
	return r.Cost.MonthlyUSD
}

// Scope is whose guardrails hold: an owner's and, if there is one, an environment's.
type Scope struct{ Owner, Environment string }

// Scope returns the resource's.
func (r *Resource) Scope() Scope { return Scope{r.Owner, r.Environment} }

// FamilyID is the same for a resource and all that were promoted from it, directly or not.
func (r *Resource) FamilyID() string { return cmp.Or(r.Family, r.ID) }

// Equal reports whether two specs ask for the same.
func (s Spec) Equal(other Spec) bool {
	return digest(s) == digest(other) && bytes.Equal(s.Secrets, other.Secrets)
}
