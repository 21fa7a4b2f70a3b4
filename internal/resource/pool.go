package resource

import "time"

// Pool is a set of workers that have no database, and are trusted with the work of some accounts.
type Pool struct {
	ID         string    `json:"id"`
	Name       string    `json:"name"`
	AccountIDs []string  `json:"account_ids"`
	CreatedBy  string    `json:"created_by"`
	CreatedAt  time.Time `json:"created_at"`
}

// WorkerSilence is how long a worker counts as present after it last reported.
const WorkerSilence = 20 * time.Second
