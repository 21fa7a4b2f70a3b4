package client

import (
	"encoding/json"
	"time"
)

// Action is what a request asks for.
type Action string

// The actions. Plan only shows what an apply would do.
const (
	Apply    Action = "apply"
	Destroy  Action = "destroy"
	Stop     Action = "stop"
	Start    Action = "start"
	Check    Action = "check"
	PlanOnly Action = "plan"
	Adopt    Action = "adopt"
	Release  Action = "release"
	// Promote is an apply that takes its inputs from another resource. Its run has the action Apply.
	Promote Action = "promote"
)

// Request is what a person asks of a resource. Whatever it leaves out keeps its value.
type Request struct {
	Action      Action            `json:"action" doc:"apply, destroy, stop, start, check, plan, promote, adopt or release."`
	Name        string            `json:"name"`
	Region      string            `json:"region,omitempty" doc:"Needed for a new resource, and fixed from then on."`
	Owner       string            `json:"owner,omitempty" doc:"Needed for a new resource. With apply, another owner transfers it."`
	Blueprint   string            `json:"blueprint,omitempty" doc:"aws-ec2 by default."`
	Inputs      map[string]any    `json:"inputs,omitempty" doc:"Merged into the current inputs; null removes one."`
	References  map[string]string `json:"references,omitempty" doc:"Inputs to take from other resources, as input: RESOURCE.OUTPUT. An empty value ends a reference."`
	Description *string           `json:"description,omitempty"`
	Tags        []string          `json:"tags,omitzero" required:"false" doc:"Catalog tags. An empty list removes them all."`
	Repo        Repo              `json:"repo,omitzero" required:"false"`
	TTL         string            `json:"ttl,omitempty" doc:"Destroy the resource this long from now (90m, 72h, 3 days, 2 weeks), or never."`
	Schedule    *Schedule         `json:"schedule,omitempty"`
	Protected   *bool             `json:"protected,omitempty"`
	Ignore      []string          `json:"ignore,omitzero" required:"false" doc:"Replaces the list of attributes whose drift is ignored."`
	SharedWith  []string          `json:"shared_with,omitzero" required:"false" maxItems:"100" doc:"Replaces the list of owners who may refer to the resource and use its objects."`
	Environment string            `json:"environment,omitempty" maxLength:"200" doc:"A configured environment. It is fixed once the resource exists."`
	From        string            `json:"from,omitempty" maxLength:"200" doc:"With promote: the resource whose blueprint version and inputs are taken. The inputs given here override those, now and in later promotions; null ends an override."`
	Component   *string           `json:"component,omitempty" maxLength:"200" doc:"The catalog's Component that uses it. An empty value removes it."`
	System      *string           `json:"system,omitempty" maxLength:"200" doc:"The catalog's System that it is part of. An empty value removes it."`
	Deliver     *Deliver          `json:"deliver,omitempty" doc:"Keep the outputs in Vault. An empty object ends that, and removes the secret."`
	Revision    int               `json:"revision,omitempty" minimum:"0" doc:"Go back to the inputs of this revision. Sensitive inputs stay as they are."`
	Upgrade     bool              `json:"upgrade,omitempty" doc:"Move to the blueprint's current digest, and the providers to the newest that it allows. The inputs that it does not take are dropped, with a warning each."`
	Providers   map[string]string `json:"providers,omitempty" doc:"With upgrade: the versions to move to in place of the newest, by provider, such as hashicorp/random."`
	Rollback    bool              `json:"rollback,omitempty" doc:"Go back to the blueprint version and the providers from before the last upgrade. The inputs stay, and those that the upgrade dropped return."`

	SensitiveInputs []string `json:"sensitive_inputs,omitempty" maxItems:"1000" doc:"Names of the inputs whose values are secrets. The request is refused unless the blueprint keeps each of them secret."`
	Without         []string `json:"without,omitempty" maxItems:"1000" doc:"With promote: inputs that stay unset, whatever the source has, now and in later promotions."`

	IfRevision     *int `json:"if_revision,omitempty" minimum:"0" doc:"The revision that the request was written against, or 0 for a free name. It is refused with precondition_failed if the inputs have changed since."`
	IfFromRevision *int `json:"if_from_revision,omitempty" minimum:"1" doc:"With promote: the same for the source."`

	Replace   []string `json:"replace,omitempty" maxItems:"100" doc:"With apply or plan: addresses of objects to replace, as the blueprint's module has them. One without a key stands for every object of its block."`
	Operation string   `json:"operation,omitempty" maxLength:"200" doc:"With apply or plan: the name of one of the blueprint's operations."`

	Preview      bool   `json:"preview,omitempty" doc:"Wait for confirmation after the plan."`
	AllowReplace bool   `json:"allow_replace,omitempty" doc:"Confirm beforehand a plan that replaces or deletes something."`
	Force        *bool  `json:"force,omitempty" doc:"With destroy: whether what the objects hold is deleted with them. It stands in for the input force_destroy or force_delete, for this run alone."`
	CloudID      string `json:"cloud_id,omitempty" doc:"With adopt: the instance id or bucket name or, with a type, the import id."`

	Type        string            `json:"type,omitempty" maxLength:"200" doc:"With adopt: the object's Terraform type. Rigger generates a module for it and its parts."`
	AccountID   string            `json:"account_id,omitempty" maxLength:"200" doc:"With a type: the account in which the object was found. The adoption is refused unless its owner uses that one, since another may have an object of the same name."`
	LeaveOut    []string          `json:"leave_out,omitempty" maxItems:"5000" doc:"With a type: the ids or types of parts that are not to be adopted."`
	Export      string            `json:"export,omitempty" doc:"With a type: the id of an export of that object, whose code is then the module."`
	Imports     map[string]string `json:"imports,omitempty" doc:"With adopt and a blueprint: import ids, by address in its module."`
	State       json.RawMessage   `json:"state,omitempty" doc:"With adopt and a blueprint: a Terraform state, as a JSON object of up to 64 MiB."`
	StateModule string            `json:"state_module,omitempty" doc:"Where the state has the blueprint's module, if it has it more than once: module.NAME, or root."`
}

// Submission is the answer to an accepted request.
type Submission struct {
	Resource *Resource `json:"resource"`
	Run      *Run      `json:"run"`
	// PullRequestURL is set for a review-only owner, whose run only plans.
	PullRequestURL string   `json:"pull_request_url,omitempty" doc:"For a review-only owner: the pull request that applies the change when merged. The run only plans it."`
	Warnings       []*Error `json:"warnings,omitempty" doc:"The fields of the request that were not used."`
}

// Settings changes how a resource is looked after, without a run.
type Settings struct {
	TTL        string    `json:"ttl,omitempty" doc:"Expire this long from now, or never."`
	Extend     string    `json:"extend,omitempty" doc:"Put the expiry off by this long."`
	Schedule   *Schedule `json:"schedule,omitempty" doc:"An empty object removes the schedule."`
	AutoRevert *bool     `json:"auto_revert,omitempty"`
	AutoFollow *bool     `json:"auto_follow,omitempty" doc:"Apply a change of a referenced output, and not just plan it."`
	ManagedBy  *string   `json:"managed_by,omitempty" maxLength:"400" doc:"An empty value says that no tool manages it any more."`
}

// Effect is what a request would do, in a word.
type Effect string

// The effects. EffectOther is that of an action which is not an apply or a destroy.
const (
	EffectCreate  Effect = "create"
	EffectUpdate  Effect = "update"
	EffectNone    Effect = "none"
	EffectDestroy Effect = "destroy"
	EffectOther   Effect = "other"
	EffectRefused Effect = "refused"
)

// Forecast says what a request would do, as far as that is known without a plan.
type Forecast struct {
	Effect     Effect        `json:"effect" enum:"create,update,none,destroy,other,refused"`
	Name       string        `json:"name" doc:"The name as Rigger would store it."`
	Problems   []*Error      `json:"problems" nullable:"false" doc:"Why it would be refused or denied: one for each field at fault."`
	Warnings   []*Error      `json:"warnings,omitempty" doc:"The fields that would not be used."`
	Current    *Resource     `json:"current,omitempty" doc:"The live resource that has the name."`
	Changes    []FieldChange `json:"changes" nullable:"false"`
	CostBefore *Cost         `json:"cost_before,omitempty" doc:"Absent when the price is unknown."`
	CostAfter  *Cost         `json:"cost_after,omitempty" doc:"Estimated from the module. Absent when the price is unknown, or only a plan can tell it."`

	CostWhileRunning bool `json:"cost_while_running,omitempty" doc:"The instances stay stopped, and the two costs are what they would come to running."`

	Members []Member `json:"members,omitempty" doc:"Those that a stack would have, or that its destroy would remove."`

	ExpiresAt *time.Time `json:"expires_at,omitempty"`
	Approval  *Wait      `json:"approval,omitempty" doc:"Set when the request is sure to wait for a person."`
	Summary   []string   `json:"summary" nullable:"false" doc:"All of this in plain sentences."`
}

// FieldChange is one field that a request would change.
type FieldChange struct {
	Field       string `json:"field" doc:"As in the request: owner, tags, inputs.instance_type."`
	Before      any    `json:"before,omitempty"`
	After       any    `json:"after,omitempty"`
	Sensitive   bool   `json:"sensitive,omitempty" doc:"Both values are hidden."`
	Consequence string `json:"consequence,omitempty" enum:"restart,replace"`
}

// Wait says whom a request would wait for, and why.
type Wait struct {
	Kind      string   `json:"kind" enum:"confirmation,review,pull_request"`
	Reasons   []string `json:"reasons" nullable:"false"`
	Approvers []string `json:"approvers" nullable:"false" doc:"Entity references."`
	Needed    int      `json:"needed,omitempty" doc:"How many different people must approve, if more than one."`
}
