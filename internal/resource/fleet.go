package resource

import "time"

// Page is one part of a list.
type Page[T any] struct {
	Items      []T
	NextCursor string
}

// OwnerSummary totals one owner's resources.
type OwnerSummary struct {
	Owner       string  `json:"owner"`
	Resources   int     `json:"resources"`
	MonthlyUSD  float64 `json:"monthly_usd"`
	Unpriced    int     `json:"unpriced"`
	Environment string  `json:"environment,omitempty"`
	AskedUSD    float64 `json:"asked_usd,omitempty"`
}

// StateVersion describes one stored Terraform state.
type StateVersion struct {
	Version   int       `json:"version"`
	Serial    int64     `json:"serial"`
	Size      int       `json:"size"`
	Source    string    `json:"source"`
	RunID     string    `json:"run_id,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	// Run is set in the answer to a restore that waits for a review.
	Run *Run `json:"-"`
}
