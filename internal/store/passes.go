package store

import (
	"context"
	"errors"

	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/resource"
)

// ErrNoPass refuses a change that the gate has not allowed. It is a fault in Rigger, never in a request.
var ErrNoPass = errors.New("the change has not passed the gate")

// Present lets the transaction store what a pass allows.
func (t *Tx) Present(pass gate.Pass) { t.passes = append(t.passes, pass) }

// governed has the columns that only a pass changes.
var governed = newTable("resources", func(r *resource.Resource) []column {
	return []column{
		{"spec", &r.Spec}, {"secrets", &r.Secrets}, {"expires_at", &r.ExpiresAt}, {"schedule", &r.Schedule},
		{"applied", &r.Applied}, {"unsettled_at", &r.UnsettledAt},
	}
})

func (t *Tx) requirePass(ctx context.Context, res *resource.Resource) error {
	if !res.Exists() {
		return nil
	}
	stored, err := governed.one(ctx, t.Queries, `WHERE id = $1`, res.ID)
	if err == nil && !t.passes.Cover(stored, res) {
		return ErrNoPass
	}
	return err
}

func (t *Tx) requireStatePass(resourceID string, s *State) error {
	edited := s.Source == StateForgotten || s.Source == StateRestored
	if edited && !t.passes.CoverState(resourceID) {
		return ErrNoPass
	}
	return nil
}
