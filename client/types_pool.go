package client

import "time"

// Pool is a set of workers that have no database, and are trusted with the work of some accounts.
type Pool struct {
	Name      string      `json:"name"`
	Accounts  []string    `json:"accounts" doc:"By name, or by id if no longer configured."`
	CreatedBy string      `json:"created_by"`
	CreatedAt time.Time   `json:"created_at"`
	Tokens    []PoolToken `json:"tokens" doc:"Those that have not ended, newest first."`
	Workers   []Worker    `json:"workers"`
	Queue     Queue       `json:"queue" doc:"The runs of its accounts. Another pool may count the same."`
}

// PoolToken is a pool's token, without its secret.
type PoolToken struct {
	ID        string     `json:"id"`
	CreatedAt time.Time  `json:"created_at"`
	ExpiresAt *time.Time `json:"expires_at,omitempty" doc:"Set once a newer token has taken its place."`
}

// Worker is a worker's process that has reported in the last ten minutes.
type Worker struct {
	ID         string    `json:"id"`
	Host       string    `json:"host"`
	Version    string    `json:"version"`
	Accounts   []string  `json:"accounts" doc:"Those whose work it is given. While it shuts down, there are none."`
	Busy       int       `json:"busy" doc:"The runs that it has."`
	Slots      int       `json:"slots"`
	Unconfined string    `json:"unconfined,omitempty" doc:"What the confinement of its runs lacks."`
	StartedAt  time.Time `json:"started_at"`
	SeenAt     time.Time `json:"seen_at"`
	Present    bool      `json:"present" doc:"It has reported in the last 20 seconds, and its token has not ended."`
	TokenID    string    `json:"token_id,omitempty"`
	OldToken   bool      `json:"old_token,omitempty" doc:"Its token has been rotated or revoked."`
}

// Queue counts runs that are due and have no worker.
type Queue struct {
	Waiting int        `json:"waiting"`
	Since   *time.Time `json:"since,omitempty" doc:"When the one that has waited longest became due."`
}

// Workforce is every worker of an installation.
type Workforce struct {
	Pools    []Pool   `json:"pools"`
	Workers  []Worker `json:"workers" doc:"Those with a database, which are in no pool."`
	Queue    Queue    `json:"queue" doc:"The runs that those could take, and those that are no pool's."`
	Accounts []string `json:"accounts" doc:"All that are configured."`
	Unserved []string `json:"unserved" doc:"The accounts for which no worker is present."`
	Stranded Queue    `json:"stranded" doc:"The runs that no present worker can take."`
	Cause    *Error   `json:"cause,omitempty" doc:"Why, of the one among them that has waited longest."`
}

// PoolAccounts says whose work a pool does.
type PoolAccounts struct {
	Accounts []string `json:"accounts" maxItems:"1000" doc:"Each by its name or its id."`
}

// PoolRequest asks for a pool.
type PoolRequest struct {
	Name string `json:"name" maxLength:"200"`
	PoolAccounts
}

// Rotation asks for a pool's next token.
type Rotation struct {
	Grace string `json:"grace,omitempty" maxLength:"100" doc:"How long the older tokens go on: 24h by default, from 0 to 30d."`
}

// IssuedPoolToken is a pool's new token with its secret, which is shown this once.
type IssuedPoolToken struct {
	ID          string     `json:"id"`
	Pool        string     `json:"pool"`
	Secret      string     `json:"secret"`
	OthersEndAt *time.Time `json:"others_end_at,omitempty" doc:"When the last of the pool's older tokens ends."`
}
