package resource

import (
	"strings"
	"time"
)

// RunStatus is where a run stands.
type RunStatus string

// The statuses of a run, in the order it meets them.
const (
	RunQueued    RunStatus = "queued"
	RunPlanning  RunStatus = "planning"
	RunWaiting   RunStatus = "awaiting_approval"
	RunApplying  RunStatus = "applying"
	RunSucceeded RunStatus = "succeeded"
	RunFailed    RunStatus = "failed"
	RunCancelled RunStatus = "cancelled"
)

// RunStatuses lists every RunStatus.
var RunStatuses = []RunStatus{RunQueued, RunPlanning, RunWaiting, RunApplying, RunSucceeded, RunFailed, RunCancelled}

// Finished reports whether the status is one that a run never leaves.
func (s RunStatus) Finished() bool {
	return s == RunSucceeded || s == RunFailed || s == RunCancelled
}

// Run is the work that one request starts.
type Run struct {
	ID           string
	ResourceID   string
	ResourceName string
	Environment  string
	Owner        string
	Action       Action
	Title        string
	Status       RunStatus
	Revision     int
	Requester    string
	Via          string
	Background   bool
	Options      Options
	Plan         *Plan
	Approval     *Approval
	Error        *Error
	Asks         []string
	Effects      []string
	Steps        []Step
	Attempt      int

	CancelledBy   string
	CancelledAt   *time.Time
	CancelComment string

	CreatedAt  time.Time
	StartedAt  *time.Time
	AppliedAt  *time.Time
	FinishedAt *time.Time

	Denied    map[string]string
	URL       string   `json:"-"`
	Approvers []string `json:"-"`
	// GuardrailsVersion is the one that last judged it.
	GuardrailsVersion int

	// Pool and Stranded are worked out when the run is shown.
	Pool     string `json:"-"`
	Stranded *Error `json:"-"`

	Concealed bool
	// HasSecrets is set if the run asks for a sensitive input, or its resource has had one.
	HasSecrets bool

	// Undone is set if the run began to apply, and yet left every object as it had found it. A restart does not count.
	Undone bool `json:"-"`

	// Caller is the requester as they were then. Runs from before it was kept have none.
	Caller *Caller
	// Timing is the expiry and the schedule that the request asks for.
	Timing *Timing
	// Trace is the W3C traceparent of the request, which the worker continues.
	Trace string
	// Providers are the versions that its first attempt chose, to which every later one keeps.
	Providers Providers

	// BatchID is that of the batch which it is an item of, and LeadsBatchID that of the one which does a stack's work.
	BatchID, LeadsBatchID string
	// Clearance is nil unless someone has answered for it in its batch.
	Clearance *Clearance
}

// TokenIssuers are those of the token that the run was asked for with.
func (r *Run) TokenIssuers() []string {
	if r.Caller == nil {
		return nil
	}
	return r.Caller.TokenIssuers
}

// AsJudged returns the run as a worker and the gate take it. The plan of a destroy is to them a destroy in the
// background, which stops before it changes anything.
func (r *Run) AsJudged() *Run {
	if !r.Options.Destroys {
		return r
	}
	destroy := *r
	destroy.Action = Destroy
	return &destroy
}

// OnlyPlan turns a new apply or destroy into its plan.
func (r *Run) OnlyPlan() {
	r.Options.Destroys, r.Options.Preview = r.Action == Destroy, false
	r.Action, r.Background, r.Title = PlanOnly, true, "Plan: "+strings.ToLower(r.Title[:1])+r.Title[1:]
}

// Options are the parts of a request that bind its run alone.
type Options struct {
	Preview      bool   `json:"preview,omitempty"`
	AllowReplace bool   `json:"allow_replace,omitempty"`
	InPlaceOnly  bool   `json:"in_place_only,omitempty"`
	Narrow       bool   `json:"narrow,omitempty"`
	Retag        bool   `json:"retag,omitempty"`
	From         string `json:"from,omitempty"`
	CloudID      string `json:"cloud_id,omitempty"`
	PullRequest  int    `json:"pull_request,omitempty"`

	// Force, if set, stands in for the ForceInputs during a destroy.
	Force *bool `json:"force,omitempty"`

	// Destroys marks a plan that is of a destroy.
	Destroys bool `json:"destroys,omitempty"`
	// AfterOthers marks a batch's plan of a resource whose turn comes after others', which may still use its objects.
	AfterOthers bool `json:"after_others,omitempty"`

	PromotedFrom string `json:"promoted_from,omitempty"`
	// Reverts is set if the run answers the drift that the resource lists.
	Reverts bool `json:"reverts,omitempty"`

	Upgrade  bool `json:"upgrade,omitempty"`
	Rollback bool `json:"rollback,omitempty"`
	// Providers are the versions that an upgrade or a rollback asks for. A promotion has its source's here, for the
	// providers that the resource has no suitable version of.
	Providers Providers `json:"providers,omitempty"`

	// Operation names the blueprint's operation, if the next four fields are from one. A request can give only Replace.
	Operation         string   `json:"operation,omitempty"`
	OperationTitle    string   `json:"operation_title,omitempty"`
	Replace           []string `json:"replace,omitempty"`
	Invoke            string   `json:"invoke,omitempty"`
	DespiteProtection bool     `json:"despite_protection,omitempty"`
	// Progress is nil until an attempt begins to replace or invoke.
	Progress *Progress `json:"progress,omitempty"`

	Adoption *Adoption `json:"adoption,omitempty"`
	Edit     *HandEdit `json:"edit,omitempty"`
}

// Forced reports whether the run is a destroy that is to delete what its objects hold.
func (o Options) Forced() bool { return o.Force != nil && *o.Force }

// Step is one named part of a run's timeline.
type Step struct {
	Name       string     `json:"name"`
	Attempt    int        `json:"attempt"`
	StartedAt  time.Time  `json:"started_at"`
	FinishedAt *time.Time `json:"finished_at,omitempty"`
	Failed     bool       `json:"failed,omitempty"`
}

// ApprovalKind says who can let a waiting run go on.
type ApprovalKind string

const (
	// Confirmation is given by an owner, the requester included. That of a preview is the requester's alone.
	Confirmation ApprovalKind = "confirmation"
	// Review is given by an approver who is not the requester.
	Review ApprovalKind = "review"
)

// Approval is a run's wait for a person. It binds to one plan.
type Approval struct {
	Kind       ApprovalKind `json:"kind"`
	Reasons    []string     `json:"reasons"`
	Reviews    []Signoff    `json:"reviews,omitempty"`
	PlanDigest string       `json:"plan_digest"`
	ExpiresAt  time.Time    `json:"expires_at"`
	Decision   string       `json:"decision,omitempty"`
	DecidedBy  string       `json:"decided_by,omitempty"`
	DecidedAt  *time.Time   `json:"decided_at,omitempty"`
	Comment    string       `json:"comment,omitempty"`
	// TokenIssuers are those of the tokens with which anyone has decided.
	TokenIssuers []string `json:"token_issuers,omitempty"`
	// Asked are the permits that this approval gives apart from any plan, and Permitted those of the run's earlier
	// ones.
	Asked     []string `json:"asked,omitempty"`
	Permitted []string `json:"permitted,omitempty"`
}

// Signoff is one owner's part in a review.
type Signoff struct {
	Owner       string     `json:"owner"`
	Environment string     `json:"environment,omitempty"`
	Consent     bool       `json:"consent,omitempty"`
	Reasons     []string   `json:"reasons"`
	ApprovedBy  string     `json:"approved_by,omitempty"`
	ApprovedAt  *time.Time `json:"approved_at,omitempty"`
	Comment     string     `json:"comment,omitempty"`
	// Secrets marks a consent that is for a reader of the secrets of Owner in Environment.
	Secrets bool `json:"secrets,omitempty"`
	// Needed is how many people must approve, if more than one. Until that many have, ApprovedBy is empty.
	Needed    int    `json:"needed,omitempty"`
	Approvals []Vote `json:"approvals,omitempty"`
}

// Decision is the optional body of an approval or a rejection.
type Decision struct {
	PlanDigest string `json:"plan_digest,omitempty"`
	Comment    string `json:"comment,omitempty"`
}

// Levels of a LogLine.
const (
	LevelInfo  = "info"
	LevelWarn  = "warn"
	LevelError = "error"
)

// LogLine is one line of a run's log.
type LogLine struct {
	Seq   int64     `json:"seq"`
	Time  time.Time `json:"time"`
	Level string    `json:"level"`
	Step  string    `json:"step"`
	Text  string    `json:"text"`
}

// Outcome returns wanted, which is res with the run's revision in force, as the run's success will leave it.
func (r *Run) Outcome(res, wanted *Resource) *Resource {
	outcome := *wanted
	halted := res.Watch.BriefFor(r).Halted
	switch {
	case r.Action.Powers():
		outcome.Halted = r.Action == Stop
	case halted != nil:
		outcome.Halted = *halted
	}
	return &outcome
}
