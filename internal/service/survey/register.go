package survey

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/compliance"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
)

const (
	// freshFor is how long a round answers everyone who asks.
	freshFor = 3 * time.Second
	// patience is how long a caller waits for a round, before it gets the part that is done.
	patience = 5 * time.Second
	// roundTimeout ends a round that hangs. The next goes on from where it got to.
	roundTimeout = 5 * time.Minute
	// recheckAfter is the life of a finding that time alone can change.
	recheckAfter = 5 * time.Minute
)

// register remembers each resource's finding under the guardrails in force. A round judges only those that have been
// saved since. There is at most one at a time, and none unless someone asks.
type register struct {
	mu    sync.Mutex
	round *round
}

// entry never changes.
type entry struct {
	compliance.Finding
	name, place string
	scope       resource.Scope
	updatedAt   time.Time
	judgedAt    time.Time
}

// outdated reports whether a resource that was last saved at a time must be judged again.
func (e *entry) outdated(updatedAt time.Time) bool {
	timely := func(breach resource.Breach) bool { return breach.Kind == resource.ByState || breach.By == "max_ttl" }
	return e == nil || !e.updatedAt.Equal(updatedAt) ||
		time.Since(e.judgedAt) > recheckAfter && slices.ContainsFunc(e.Breaches, timely)
}

// round brings the entries up to date with the moment at which it began.
type round struct {
	policy *policy.Policy
	began  time.Time
	cancel context.CancelFunc
	// listed is closed once pending can be trusted, and done at the end.
	listed, done chan struct{}

	mu      sync.Mutex
	entries map[string]*entry
	pending int
	ended   time.Time
	err     error
	// sorted is nil after the entries have changed.
	sorted []*entry
}

// currentRound joins the one in progress, or one that has just ended, or else starts the next.
func (s *Surveyor) currentRound(ctx context.Context) *round {
	s.register.mu.Lock()
	defer s.register.mu.Unlock()
	inForce, last := s.Policy.Fixed(), s.register.round
	next := &round{policy: inForce, began: resource.Now(), listed: make(chan struct{}), done: make(chan struct{})}
	var known map[string]*entry
	switch {
	case last == nil:
	case !last.under(inForce.Config()):
		last.cancel()
	case last.fresh():
		return last
	default:
		known = last.entries
	}
	// Others wait for it too, so it outlives the call that started it.
	ctx, next.cancel = context.WithTimeout(context.WithoutCancel(ctx), roundTimeout)
	s.register.round = next
	go func() { next.end(s.survey(ctx, next, known)) }()
	return next
}

func (r *round) under(cfg *config.Policy) bool { return r.policy.Config() == cfg }

func (r *round) fresh() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ended.IsZero() || time.Since(r.ended) < freshFor
}

func (s *Surveyor) survey(ctx context.Context, r *round, known map[string]*entry) error {
	due, err := s.list(ctx, r, known)
	if err != nil || len(due) == 0 {
		return err
	}
	examiner, err := s.examinerOf(*r.policy.Config())
	if err != nil {
		return err
	}
	return s.visit(ctx, due, func(ctx context.Context, found subject) error {
		finding, err := s.examine(ctx, examiner, found)
		if err == nil {
			r.add(found.Resource, finding)
		}
		return err
	})
}

// list gives a round the known entries that still hold, and returns the ids of the other resources.
func (s *Surveyor) list(ctx context.Context, r *round, known map[string]*entry) (due []string, _ error) {
	defer close(r.listed)
	stamps, err := s.Store.Stamps(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		r.entries, r.err = known, err
		return nil, err
	}
	r.entries = make(map[string]*entry, len(stamps))
	for _, stamp := range stamps {
		if known[stamp.ID].outdated(stamp.UpdatedAt) {
			due = append(due, stamp.ID)
		} else {
			r.entries[stamp.ID] = known[stamp.ID]
		}
	}
	r.pending = len(due)
	return due, nil
}

func (r *round) add(res *resource.Resource, finding compliance.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries[res.ID] = &entry{finding, res.Name, place(res.Owner, res.Name), res.Scope(), res.UpdatedAt, time.Now()}
	r.pending, r.sorted = r.pending-1, nil
}

func (r *round) end(err error) {
	r.cancel()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pending, r.ended, r.err = 0, time.Now(), err
	close(r.done)
}

// await returns in order the entries that there are once the round or the caller's patience has ended.
func (r *round) await(ctx context.Context) (entries []*entry, pending int, _ error) {
	select {
	case <-r.done:
	case <-time.After(patience):
	case <-ctx.Done():
	}
	select {
	case <-r.listed:
	case <-ctx.Done():
		return nil, 0, ctx.Err()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sorted == nil {
		r.sorted = slices.SortedFunc(maps.Values(r.entries), func(a, b *entry) int { return cmp.Compare(a.place, b.place) })
	}
	return r.sorted, r.pending, r.err
}
