package work

import (
	"encoding/json"
	"time"

	"github.com/rigger/rigger/internal/config"
)

const (
	// TokenPrefix starts the token of every pool.
	TokenPrefix = "rgr_pool_"
	// Path is where the API takes the calls of a pool's worker, each under its name.
	Path = "/v1/worker/"
)

// Worker is what a worker's process says of itself.
type Worker struct {
	ID, Host, Version string
	// Accounts has the ids, by name, of those that it has credentials for. While it drains, there are none.
	Accounts map[string]string
	Slots    int
	// Lease is the longest that it wants to keep a run while it is silent.
	Lease time.Duration
	// Unconfined says what the confinement of its runs lacks, if anything.
	Unconfined string
	// Errands are the ids of those that it is still doing.
	Errands []string
}

// Welcome is what a worker is told when it starts.
type Welcome struct {
	// Pool is empty for a worker with a database.
	Pool string
	// Accounts are the names of those of its accounts whose work it is given.
	Accounts []string
	// Lacking are the API's names for those of its pool's that it does not have.
	Lacking []string
	// Environments are all that there are.
	Environments []string
	// Scanners are all that there are.
	Scanners []config.Scanner
	// Blueprints are the digests of those on offer.
	Blueprints []string
}

// Kind tells runs from errands.
type Kind string

// The kinds of work.
const (
	Runs    Kind = "runs"
	Errands Kind = "errands"
)

// Errand is a call of one of a worker's errands.
type Errand struct {
	ID, Call  string
	Arguments json.RawMessage
	// Limit is how long its answer is waited for.
	Limit time.Duration
}
