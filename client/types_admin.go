package client

import "time"

// Caller is a verified identity.
type Caller struct {
	User         string     `json:"user" doc:"An entity reference. Empty for a Backstage plugin that acts for nobody."`
	Groups       []string   `json:"groups" nullable:"false"`
	Admin        bool       `json:"admin"`
	Via          string     `json:"via" doc:"token, oidc, or the id of the Backstage plugin that called."`
	TokenID      string     `json:"token_id,omitempty" doc:"The API token in use."`
	TokenIssuers []string   `json:"token_issuers,omitempty" doc:"The other people who issued the API token in use."`
	Until        *time.Time `json:"expires_at,omitempty" doc:"When the API token or the OIDC token in use expires."`
	Subject      string     `json:"subject,omitempty" doc:"That of an OIDC token."`
	Environments []string   `json:"environments,omitempty" doc:"The only environments that this sign-in may change."`
}

// Login is a person's consent, in the portal, to a sign-in at a command line.
type Login struct {
	Challenge string `json:"challenge" pattern:"^[0-9a-f]{64}$" patternDescription:"the challenge in the link from rigger login" doc:"The SHA-256 of a secret that only the command line has."`
	Code      string `json:"code" maxLength:"40" doc:"The code that the command line shows."`
}

// Token describes an API token. Only a hash of its secret is stored.
type Token struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	User      string     `json:"user"`
	Groups    []string   `json:"groups" nullable:"false"`
	CreatedAt time.Time  `json:"created_at"`
	ExpiresAt time.Time  `json:"expires_at"`
	RevokedAt *time.Time `json:"revoked_at,omitempty"`
	Issuers   []string   `json:"issuers,omitempty" doc:"The other people who issued it. It cannot approve their requests."`
}

// TokenRequest asks for an API token.
type TokenRequest struct {
	Name   string   `json:"name" maxLength:"100"`
	TTL    string   `json:"ttl,omitempty" doc:"90d by default, 365d at most."`
	User   string   `json:"user,omitempty" doc:"Administrators only: whom the token stands for."`
	Groups []string `json:"groups,omitempty" maxItems:"200" doc:"Administrators only: that user's groups."`
}

// IssuedToken is a new token with its secret, which is shown this once.
type IssuedToken struct {
	Token
	Secret string `json:"secret"`
}

// AuditEntry records who did what.
type AuditEntry struct {
	ID       int64     `json:"id"`
	Time     time.Time `json:"time"`
	Actor    string    `json:"actor"`
	Via      string    `json:"via"`
	Action   string    `json:"action" doc:"Such as request.apply, run.approve or state.pull."`
	Resource string    `json:"resource,omitempty"`
	RunID    string    `json:"run_id,omitempty"`
	Detail   string    `json:"detail,omitempty"`

	Outcome           string        `json:"outcome,omitempty" enum:"succeeded,failed,cancelled,denied" doc:"Of a run that has ended, and of a denial."`
	Code              string        `json:"code,omitempty" doc:"That of the error, if there was one."`
	Owner             string        `json:"owner,omitempty"`
	Requester         string        `json:"requester,omitempty" doc:"Who asked for the run or the batch."`
	PlanDigest        string        `json:"plan_digest,omitempty"`
	GuardrailsVersion int           `json:"guardrails_version,omitempty" doc:"The version that judged it."`
	Approvals         []Endorsement `json:"approvals,omitempty" doc:"Those that had been given by then."`
}

// Endorsement says who approved a plan.
type Endorsement struct {
	By         string `json:"by"`
	For        string `json:"for,omitempty" doc:"The owner, or environment:NAME, whose approval it was."`
	PlanDigest string `json:"plan_digest"`
}

// StateVersion describes one stored Terraform state.
type StateVersion struct {
	Version   int       `json:"version"`
	Serial    int64     `json:"serial"`
	Size      int       `json:"size"`
	Source    string    `json:"source" enum:"terraform,rescued,restored,rejected,forgotten,adopted" doc:"A rejected version came from a worker that had lost its lease. It is kept, and never current."`
	RunID     string    `json:"run_id,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	Run       *Run      `json:"run,omitempty" doc:"Only in the answer to a restore that waits for a review. Nothing has changed yet."`
}

// Stray is an object in a cloud that carries Rigger's tag and that no state holds.
type Stray struct {
	AccountID      string    `json:"account_id"`
	Region         string    `json:"region"`
	Type           string    `json:"type"`
	CloudID        string    `json:"cloud_id"`
	ResourceID     string    `json:"resource_id" doc:"The value of the rigger:id tag."`
	FirstSeen      time.Time `json:"first_seen"`
	ResourceName   string    `json:"resource_name,omitempty" doc:"Absent when this installation has no resource with that id."`
	ResourceStatus Status    `json:"resource_status,omitempty"`
	LastRunID      string    `json:"last_run_id,omitempty" doc:"The resource's latest requested run."`

	ConsoleURL string `json:"console_url,omitempty" doc:"The object in the cloud's console, for someone signed in to its account."`
	Advice     string `json:"advice,omitempty" doc:"How it came about, and what to do."`
}

// Discovery is an object in a cloud that Rigger does not manage.
type Discovery struct {
	AccountID string            `json:"account_id"`
	Region    string            `json:"region"`
	Blueprint string            `json:"blueprint"`
	CloudID   string            `json:"cloud_id"`
	Name      string            `json:"name" doc:"A valid name to adopt it under: one that was free at the scan, or that of an unfinished adoption."`
	Tags      map[string]string `json:"tags"`
	Inputs    map[string]any    `json:"inputs,omitempty"`
	Stopped   bool              `json:"stopped,omitempty"`
	Skipped   string            `json:"skipped,omitempty" doc:"Why it cannot be adopted."`
	RunID     string            `json:"run_id,omitempty" doc:"The run that is adopting it now."`
	SeenAt    time.Time         `json:"seen_at"`

	Type   string `json:"type,omitempty" doc:"Its Terraform type, if it was listed by one. The blueprint is then empty."`
	PartOf string `json:"part_of,omitempty" doc:"The id of the object whose adoption brings this one along."`
	Parts  int    `json:"parts,omitempty" doc:"How many objects it brings along."`
}

// ScanStatus is where a scan stands.
type ScanStatus string

// The statuses of a scan. One that fails in some places still stores what it found in the others.
const (
	ScanQueued    ScanStatus = "queued"
	ScanRunning   ScanStatus = "running"
	ScanSucceeded ScanStatus = "succeeded"
	ScanFailed    ScanStatus = "failed"
)

// Scan is one search for discoveries, in every account.
type Scan struct {
	ID         string        `json:"id"`
	Status     ScanStatus    `json:"status" enum:"queued,running,succeeded,failed"`
	Regions    []string      `json:"regions" nullable:"false"`
	Types      []string      `json:"types,omitempty" doc:"The Terraform types that it looks for, or all. Without any: instances and buckets."`
	Unlisted   []Unlisted    `json:"unlisted,omitempty"`
	Found      int           `json:"found" doc:"How many unmanaged objects it saw."`
	Failures   []ScanFailure `json:"failures" nullable:"false" doc:"Where it could not look. The earlier discoveries there are kept."`
	Requester  string        `json:"requester"`
	CreatedAt  time.Time     `json:"created_at"`
	StartedAt  *time.Time    `json:"started_at,omitempty"`
	FinishedAt *time.Time    `json:"finished_at,omitempty"`
}

// ScanFailure is a place that a scan could not read. Without a region it is a whole account, and without either, all.
type ScanFailure struct {
	AccountID string `json:"account_id,omitempty"`
	Region    string `json:"region,omitempty"`
	Error     *Error `json:"error"`
}
