package resource

import "time"

// Page is one part of a list.
type Page[T any] struct {
	Items      []T    `json:"items" nullable:"false"`
	NextCursor string `json:"next_cursor,omitempty" doc:"Pass as cursor for the next page. Absent on the last."`
}

// OwnerSummary totals one owner's resources.
type OwnerSummary struct {
	Owner      string  `json:"owner"`
	Resources  int     `json:"resources"`
	MonthlyUSD float64 `json:"monthly_usd" doc:"The sum of the known prices of resources that are not stopped."`
	Unpriced   int     `json:"unpriced" doc:"How many resources have no known price."`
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
}

// StateVersion describes one stored Terraform state.
type StateVersion struct {
	Version   int       `json:"version"`
	Serial    int64     `json:"serial"`
	Size      int       `json:"size"`
	Source    string    `json:"source" enum:"terraform,rescued,restored,rejected" doc:"A rejected version came from a worker that had lost its lease. It is kept, and never current."`
	RunID     string    `json:"run_id,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}
