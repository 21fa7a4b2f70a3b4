package client

import "time"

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

// Finished reports whether a run has ended, well or not.
func (s RunStatus) Finished() bool { return s == RunSucceeded || s == RunFailed || s == RunCancelled }

// Run is the work that one request starts.
type Run struct {
	ID           string    `json:"id"`
	ResourceID   string    `json:"resource_id"`
	ResourceName string    `json:"resource_name"`
	Owner        string    `json:"owner"`
	Environment  string    `json:"environment,omitempty"`
	Action       Action    `json:"action" enum:"apply,destroy,stop,start,check,plan,adopt,release"`
	Title        string    `json:"title,omitempty" doc:"What the run does, in a few words for people, such as Resize to t3.small."`
	Status       RunStatus `json:"status" enum:"queued,planning,awaiting_approval,applying,succeeded,failed,cancelled"`
	Revision     int       `json:"revision"`
	Requester    string    `json:"requester" doc:"A user's entity reference, or rigger for its own runs."`
	Via          string    `json:"via" doc:"token, oidc, the Backstage plugin's id, schedule, expiry, drift, reference or pull_request."`
	TokenIssuers []string  `json:"token_issuers,omitempty" doc:"The other people who issued the requester's API token."`
	Background   bool      `json:"background,omitempty" doc:"The run changes nothing and gives way to any request."`
	Options      Options   `json:"options"`
	Plan         *Plan     `json:"plan,omitempty"`
	Approval     *Approval `json:"approval,omitempty"`
	Error        *Error    `json:"error,omitempty"`
	Asks         []string  `json:"asks,omitempty" doc:"What the request changes beside objects, such as the owner or the expiry."`
	Effects      []string  `json:"effects,omitempty" doc:"What a run that ended early did change."`
	Steps        []Step    `json:"steps" nullable:"false"`
	Attempt      int       `json:"attempt" doc:"How often a worker has taken the run up."`

	Providers map[string]string `json:"providers,omitempty" doc:"The versions that it runs, once a worker has chosen them. Every later attempt keeps to them."`

	Pool string `json:"pool,omitempty" doc:"The pool whose worker had its latest attempt. A worker with a database has none."`

	GuardrailsVersion int    `json:"guardrails_version,omitempty" doc:"The version of the guardrails that last judged it."`
	Stranded          *Error `json:"stranded,omitempty" doc:"Set while no present worker can take it, or a member's run. A wait for a free slot does not set it."`

	BatchID      string `json:"batch_id,omitempty" doc:"The batch that it is an item of."`
	LeadsBatchID string `json:"leads_batch_id,omitempty" doc:"For a stack's run: the batch of its members."`

	CancelledBy   string     `json:"cancelled_by,omitempty" doc:"Set as soon as someone asks to cancel."`
	CancelledAt   *time.Time `json:"cancelled_at,omitempty" doc:"When they asked. The run may have gone too far to stop."`
	CancelComment string     `json:"cancel_comment,omitempty"`

	CreatedAt  time.Time  `json:"created_at"`
	StartedAt  *time.Time `json:"started_at,omitempty"`
	AppliedAt  *time.Time `json:"applied_at,omitempty" doc:"When the run began to change things."`
	FinishedAt *time.Time `json:"finished_at,omitempty"`

	Denied    map[string]string `json:"denied,omitempty" doc:"Only on a single run: each operation (approve, reject, cancel, retry) that the caller may not do now, with the reason."`
	URL       string            `json:"url,omitempty" doc:"Only on a single run: its page in the portal."`
	Approvers []string          `json:"approvers,omitempty" doc:"Only on a single run that waits: who can let it go on."`

	Concealed bool `json:"concealed,omitempty" doc:"This caller cannot read the log or the details of an error, since the resource has sensitive inputs or a private owner. A private owner's plan lacks its changes too."`
}

// Options are the parts of a request that bind its run alone.
type Options struct {
	Preview      bool   `json:"preview,omitempty"`
	AllowReplace bool   `json:"allow_replace,omitempty"`
	Force        *bool  `json:"force,omitempty" doc:"For a destroy: whether what the objects hold is deleted with them, whatever the inputs say."`
	InPlaceOnly  bool   `json:"in_place_only,omitempty" doc:"The run fails if its plan creates, replaces or deletes."`
	Narrow       bool   `json:"narrow,omitempty" doc:"The run makes only the change that was asked for, and leaves drift as it is."`
	From         string `json:"from,omitempty" doc:"For a transfer: the former owner."`
	CloudID      string `json:"cloud_id,omitempty"`
	PullRequest  int    `json:"pull_request,omitempty" doc:"The number of the pull request that the run plans or applies."`
	PromotedFrom string `json:"promoted_from,omitempty" doc:"For a promotion: the resource whose inputs it takes."`
	Upgrade      bool   `json:"upgrade,omitempty" doc:"The run may move the providers."`
	Rollback     bool   `json:"rollback,omitempty" doc:"The run takes the last upgrade back."`

	Operation string   `json:"operation,omitempty" doc:"The name of the blueprint's operation that it runs."`
	Replace   []string `json:"replace,omitempty" doc:"The addresses that the request or its operation replaces."`
	Invoke    string   `json:"invoke,omitempty" doc:"The Terraform action that its operation invokes."`
}

// Step is one named part of a run's timeline.
type Step struct {
	Name       string     `json:"name" doc:"prepare, recover, plan, check, apply, verify, ..."`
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
	Kind       ApprovalKind `json:"kind" enum:"confirmation,review" doc:"An owner gives a confirmation; an approver other than the requester gives a review."`
	Reasons    []string     `json:"reasons" nullable:"false"`
	Reviews    []Signoff    `json:"reviews,omitempty" doc:"For a review: each owner on whose behalf it must be given."`
	PlanDigest string       `json:"plan_digest"`
	ExpiresAt  time.Time    `json:"expires_at"`
	Decision   string       `json:"decision,omitempty" enum:"approved,rejected"`
	DecidedBy  string       `json:"decided_by,omitempty"`
	DecidedAt  *time.Time   `json:"decided_at,omitempty"`
	Comment    string       `json:"comment,omitempty"`

	TokenIssuers []string `json:"token_issuers,omitempty" doc:"The other people who issued the API tokens of those who decided."`
}

// Signoff is one owner's part in a review.
type Signoff struct {
	Owner       string   `json:"owner"`
	Environment string   `json:"environment,omitempty" doc:"Set if this part is for that environment's own approvers."`
	Consent     bool     `json:"consent,omitempty" doc:"The run would use something of this owner's, so its members may decide too."`
	Reasons     []string `json:"reasons" nullable:"false"`
	ApprovedBy  string   `json:"approved_by,omitempty" doc:"Set once enough people have approved, to the last of them."`

	ApprovedAt *time.Time `json:"approved_at,omitempty"`
	Comment    string     `json:"comment,omitempty"`

	Secrets   bool   `json:"secrets,omitempty" doc:"The run could let out secrets of this owner's, so only one of their readers may consent."`
	Needed    int    `json:"needed,omitempty" doc:"How many different people must approve, if more than one."`
	Approvals []Vote `json:"approvals,omitempty" doc:"Who has approved so far. A part that an earlier release closed has only approved_by."`
}

// Vote is one person's approval of a part of a review.
type Vote struct {
	By      string     `json:"by"`
	At      *time.Time `json:"at,omitempty"`
	Comment string     `json:"comment,omitempty"`

	TokenIssuers []string `json:"token_issuers,omitempty" doc:"The other people who issued the API token in use. None of them counts again."`
}

// Decision is the optional body of an approval or a rejection.
type Decision struct {
	PlanDigest string `json:"plan_digest,omitempty" doc:"The plan that the approver saw. The approval is refused if the run has another by now."`
	Comment    string `json:"comment,omitempty" maxLength:"1000"`
}

// Cancellation is the optional body of a cancel.
type Cancellation struct {
	Comment string `json:"comment,omitempty" maxLength:"1000"`
}

// LogLine is one line of a run's log.
type LogLine struct {
	Seq   int64     `json:"seq" doc:"Counts from 1 within a run."`
	Time  time.Time `json:"time"`
	Level string    `json:"level" enum:"info,warn,error"`
	Step  string    `json:"step"`
	Text  string    `json:"text"`
}

// Levels of a LogLine.
const (
	LevelInfo  = "info"
	LevelWarn  = "warn"
	LevelError = "error"
)
