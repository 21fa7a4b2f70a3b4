package resource

import (
	"fmt"
	"slices"
)

// ChangeAction is what happens to one object.
type ChangeAction string

// The things that a plan can do to an object.
const (
	Create  ChangeAction = "create"
	Update  ChangeAction = "update"
	Replace ChangeAction = "replace"
	Delete  ChangeAction = "delete"
	Import  ChangeAction = "import"
)

// Forget is what happens to an object that leaves the state and stays in the cloud. Only an Object has it.
const Forget ChangeAction = "forget"

// Plan is what a run would change. It holds no sensitive value. As in Terraform, a replacement counts under both Add
// and Destroy.
type Plan struct {
	Add        int      `json:"add"`
	Change     int      `json:"change"`
	Destroy    int      `json:"destroy"`
	Import     int      `json:"import,omitempty"`
	Digest     string   `json:"digest"`
	Changes    []Change `json:"changes,omitempty"`
	CostBefore *Cost    `json:"cost_before,omitempty"`
	CostAfter  *Cost    `json:"cost_after,omitempty"`
	// CostWhileRunning is set if the instances stay stopped, so that the two costs are what they would come to running.
	CostWhileRunning bool `json:"cost_while_running,omitempty"`
	// Actions are the Terraform actions that the apply will invoke.
	Actions []Invocation `json:"actions,omitempty"`
	// Inputs are those that the run changes. Outputs are those that change: beside objects, only the known ones.
	// Neither counts in the digest.
	Inputs  []AttributeChange `json:"inputs,omitempty"`
	Outputs []AttributeChange `json:"outputs,omitempty"`
	// Untold names the outputs that change to a value which only the apply tells, or which is sensitive.
	Untold []string `json:"untold,omitempty"`
	// Charges are those of the objects that the plan leaves.
	Charges []Charge `json:"charges,omitempty"`
	// Unpriced names the databases and caches of unknown price, if the plan may raise the cost.
	Unpriced []string `json:"unpriced,omitempty"`
	// Providers are those that get another version, or are new to the resource.
	Providers []ProviderChange `json:"providers,omitempty"`

	// Withdrawn names the outputs that the plan takes away, and Warnings says who refers to those.
	Withdrawn []string `json:"-"`
	Warnings  []*Error `json:"warnings,omitempty"`

	// Reviews are those that the gate called for, kept so that a pull request can say what its merge will wait for.
	Reviews []Signoff `json:"reviews,omitempty"`

	// Findings are the scanners', with those that matter most first.
	Findings []Finding `json:"findings,omitempty"`
	// Scans are the scanners' answers, of which the gate makes the Findings.
	Scans []ScanResult `json:"-"`

	// Objects and Uses are for the gate alone. They may hold sensitive values, and are never stored.
	Objects []Object `json:"-"`
	Uses    []Use    `json:"-"`
}

// Object is one of a resource's objects, changed by a plan or not, with the provider's attributes. Before is nil if it
// does not exist yet and After if it will not. Unknown is true at each attribute that only the apply tells.
type Object struct {
	Address, Type          string
	Before, After, Unknown map[string]any
	// AccountID is empty in the resource's own account.
	AccountID string
	// Action is empty if the plan leaves it as it is.
	Action ChangeAction
	// Sensitive and WasSensitive are Terraform's masks of After and Before, for Unmasked.
	Sensitive, WasSensitive any
	// Computed are the Unknown attributes that the module does not set, so that the provider fills them in.
	Computed []string
	// Fresh is set if the plan creates or replaces it.
	Fresh bool
	// GetsAddress is set for a fresh machine that is expected to be assigned a public address.
	GetsAddress bool
}

// InCloud tells an object of a cloud from one of any other provider, such as a random password.
func (o Object) InCloud() bool { return VendorOfType(o.Type).Holds(o.Type) }

// Change is what happens to one object.
type Change struct {
	Address    string            `json:"address"`
	Type       string            `json:"type"`
	Action     ChangeAction      `json:"action"`
	AccountID  string            `json:"account_id,omitempty"`
	Attributes []AttributeChange `json:"attributes,omitempty"`
	RuleLists  []AttributeChange `json:"rule_lists,omitempty"`
}

// AttributeChange is one line of a diff.
type AttributeChange struct {
	Path              string `json:"path"`
	Before            any    `json:"before,omitempty"`
	After             any    `json:"after,omitempty"`
	Unknown           bool   `json:"unknown,omitempty"`
	Sensitive         bool   `json:"sensitive,omitempty"`
	ForcesReplacement bool   `json:"forces_replacement,omitempty"`
}

// Empty reports whether the plan leaves every object as it is, and invokes nothing.
func (p *Plan) Empty() bool {
	return p.Add+p.Change+p.Destroy+p.Import+len(p.Actions) == 0
}

// Identify gives a plan that changes no object the digest of what it is for, so that it is told from other such plans.
// Its outputs would not do: one that reads the time or the session differs in every plan.
func (p *Plan) Identify(spec Spec) {
	if p.Empty() {
		p.Digest = digest([]any{spec, spec.Secrets})
	}
}

// Totals sums the plan up in Terraform's words.
func (p *Plan) Totals() string {
	totals := fmt.Sprintf("%d to add, %d to change, %d to destroy", p.Add, p.Change, p.Destroy)
	if p.Import > 0 {
		totals = fmt.Sprintf("%d to import, %s", p.Import, totals)
	}
	if len(p.Actions) > 0 {
		totals += fmt.Sprintf(", %d to invoke", len(p.Actions))
	}
	return totals + "."
}

// Addresses returns the objects that the plan treats with one of the actions.
func (p *Plan) Addresses(actions ...ChangeAction) []string {
	var addresses []string
	for _, change := range p.Changes {
		if slices.Contains(actions, change.Action) {
			addresses = append(addresses, change.Address)
		}
	}
	return addresses
}

// Losses returns the objects that the plan deletes or replaces.
func (p *Plan) Losses() []string {
	return p.Addresses(Replace, Delete)
}

// UpdateOf returns the change of some of an object's attributes in place.
func UpdateOf(address, objectType string, attributes ...AttributeChange) Change {
	return Change{Address: address, Type: objectType, Action: Update, Attributes: attributes}
}
