package client

import (
	"slices"
	"time"
)

// Plan is what a run would change. It holds no sensitive value. As in Terraform, a replacement counts under both Add
// and Destroy.
type Plan struct {
	Add        int      `json:"add"`
	Change     int      `json:"change"`
	Destroy    int      `json:"destroy"`
	Import     int      `json:"import,omitempty"`
	Digest     string   `json:"digest" doc:"Equal for plans that make the same changes."`
	Changes    []Change `json:"changes,omitempty" doc:"Left out of lists of runs."`
	CostBefore *Cost    `json:"cost_before,omitempty" doc:"What is billed before the run. Absent when the price is unknown."`
	CostAfter  *Cost    `json:"cost_after,omitempty" doc:"What is billed after it. Absent when the price is unknown."`

	CostWhileRunning bool `json:"cost_while_running,omitempty" doc:"The instances stay stopped, and the two costs are what they would come to running."`

	Actions []Invocation      `json:"actions,omitempty" doc:"The Terraform actions that the apply will invoke."`
	Inputs  []AttributeChange `json:"inputs,omitempty" doc:"The inputs that the run changes, with defaults filled in. Left out of a create, and of lists of runs."`
	Outputs []AttributeChange `json:"outputs,omitempty" doc:"The outputs that change. Beside objects, only those whose value is known, and none of a first create. Left out of lists of runs."`
	Charges []Charge          `json:"charges,omitempty" doc:"What each object will be billed for. Left out of lists of runs."`

	Warnings []*Error `json:"warnings,omitempty" doc:"Who refers to each output that the plan takes away."`

	Findings []Finding `json:"findings,omitempty" doc:"What the scanners have found, with those that matter most first. Left out of lists of runs."`

	Providers []ProviderChange `json:"providers,omitempty" doc:"The providers that get another version, or are new to the resource."`
}

// Empty reports whether the plan changes no object, and invokes no action.
func (p *Plan) Empty() bool { return p.Add+p.Change+p.Destroy+p.Import+len(p.Actions) == 0 }

// Addresses lists the objects to which the plan does one of some things.
func (p *Plan) Addresses(actions ...ChangeAction) (addresses []string) {
	for _, change := range p.Changes {
		if slices.Contains(actions, change.Action) {
			addresses = append(addresses, change.Address)
		}
	}
	return addresses
}

// Losses lists the objects that the plan replaces or deletes.
func (p *Plan) Losses() []string { return p.Addresses(Replace, Delete) }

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

// Change is what happens to one object.
type Change struct {
	Address    string            `json:"address"`
	Type       string            `json:"type"`
	Action     ChangeAction      `json:"action" enum:"create,update,replace,delete,import"`
	AccountID  string            `json:"account_id,omitempty" doc:"Set if the object is in another account than the resource."`
	Attributes []AttributeChange `json:"attributes,omitempty"`
	RuleLists  []AttributeChange `json:"rule_lists,omitempty" doc:"In a plan for a security group: ingress and egress whole, where they change. The attributes have the same by position."`
}

// Invocation is a Terraform action that a plan will invoke, such as one that stops an instance.
type Invocation struct {
	Address string         `json:"address" doc:"Empty in a concealed run."`
	Type    string         `json:"type"`
	Trigger string         `json:"trigger,omitempty" doc:"The address of the object whose change invokes it."`
	Values  map[string]any `json:"values,omitempty" doc:"Its arguments, without those that are unset, unknown or sensitive."`
}

// AttributeChange is one line of a diff.
type AttributeChange struct {
	Path              string `json:"path" doc:"As in HCL: instance_type, tags[\"Name\"], root_block_device[0].volume_size."`
	Before            any    `json:"before,omitempty"`
	After             any    `json:"after,omitempty"`
	Unknown           bool   `json:"unknown,omitempty" doc:"The new value is known only after the apply."`
	Sensitive         bool   `json:"sensitive,omitempty" doc:"Both values are hidden."`
	ForcesReplacement bool   `json:"forces_replacement,omitempty"`
}

// DriftStatus says how the cloud compares with what Rigger applied.
type DriftStatus string

// The results of a drift check.
const (
	DriftNone    DriftStatus = "none"
	DriftFound   DriftStatus = "drifted"
	DriftMissing DriftStatus = "missing"
	DriftUnknown DriftStatus = "unknown"
)

// Drift is the result of the latest check.
type Drift struct {
	Status    DriftStatus `json:"status" enum:"none,drifted,missing,unknown"`
	CheckedAt *time.Time  `json:"checked_at,omitempty"`
	Changes   []Change    `json:"changes,omitempty" doc:"Before is what Rigger applied; after is what the cloud has."`
}

// DriftDecision is the owner's answer to drift.
type DriftDecision struct {
	Decision   string   `json:"decision" doc:"revert, accept or ignore."`
	Attributes []string `json:"attributes,omitempty" maxItems:"100" doc:"ADDRESS.PATH of each attribute meant; all that drifted by default."`
}

// Finding is something that a scanner objects to. Its texts are the scanner's: show them as text.
type Finding struct {
	Scanner   string     `json:"scanner"`
	Rule      string     `json:"rule" doc:"The id of the scanner's rule."`
	Severity  string     `json:"severity" doc:"low, medium, high or critical."`
	Message   string     `json:"message"`
	Address   string     `json:"address,omitempty" doc:"The object, if the scanner names one."`
	Member    string     `json:"member,omitempty" doc:"The member that it is about, in the plan of a stack."`
	Count     int        `json:"count" doc:"How often the scanner has said just this."`
	Standing  bool       `json:"standing,omitempty" doc:"It is not the run's doing, so it only informs."`
	Effect    string     `json:"effect" doc:"What it does to the run: inform, hold or deny."`
	Exception *Exception `json:"exception,omitempty"`
}

// Exception is why a finding only informs.
type Exception struct {
	Reason   string `json:"reason"`
	Approver string `json:"approver"`
	Until    string `json:"until" doc:"Its last day in UTC, such as 2027-06-30."`
}
