package resource

import "time"

// ShareRepository gives a member its stack's repository, since it has none of its own.
func (r *Resource) ShareRepository(stack *Resource) {
	r.Repo, r.RepoURL, r.CatalogURL = stack.Repo, stack.RepoURL, stack.CatalogURL
}

// Errand is something that a stack's run has a worker do, since none holds the run.
type Errand struct {
	RunID string `json:"run_id"`
	// Since is when the run first asked, and AskedAt when it last did.
	Since   time.Time `json:"since"`
	AskedAt time.Time `json:"asked_at"`
	// Done is set once a worker has succeeded or, with Error, has given up.
	Done  bool   `json:"done,omitempty"`
	Error *Error `json:"error,omitempty"`
}
