package survey

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/rigger/rigger/internal/compliance"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/rulebook"
)

// Try says what a proposal's settings would have against the resources that exist, beside what those in force have.
func (s *Surveyor) Try(ctx context.Context, caller resource.Caller, settings map[string]any) (*resource.Trial, error) {
	if err := access.RequireAdmin(caller); err != nil {
		return nil, err
	}
	if err := rulebook.Refresh(ctx, s.Store.Queries, s.Policy); err != nil {
		return nil, err
	}
	inForce := s.Policy.Fixed()
	cfg, err := inForce.Config().Propose(settings)
	if err != nil {
		return nil, resource.Invalid("guardrails", "%v", err)
	}
	proposed, err := s.examinerOf(cfg)
	if err != nil {
		return nil, err
	}
	today, err := s.examinerOf(*inForce.Config())
	if err != nil {
		return nil, err
	}
	if !s.trying.TryLock() {
		busy := resource.Errorf(resource.CodeUnavailable, "Another file is being tried.").WithHint("Ask again in a moment.")
		busy.Temporary = true
		return nil, busy
	}
	defer s.trying.Unlock()
	trial, err := s.compare(ctx, today, proposed)
	if err != nil {
		return nil, err
	}
	trial.GuardrailsVersion = inForce.Version()
	return trial, nil
}

func (s *Surveyor) compare(ctx context.Context, today, proposed *compliance.Examiner) (*resource.Trial, error) {
	stamps, err := s.Store.Stamps(ctx)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(stamps))
	for i, stamp := range stamps {
		ids[i] = stamp.ID
	}
	results := &results{occasions: occasions{}}
	err = s.visit(ctx, ids, func(ctx context.Context, found subject) error {
		was, err := s.examine(ctx, today, found)
		if err != nil {
			return err
		}
		is, err := s.examine(ctx, proposed, found)
		results.add(found.Resource, was, is)
		return err
	})
	return results.trial(), err
}

// results gathers a Trial from several goroutines.
type results struct {
	mu        sync.Mutex
	figures   resource.OwnerCompliance
	occasions occasions
	offenders []resource.Offender
}

func (r *results) add(res *resource.Resource, was, is compliance.Finding) {
	breaches := is.Since(was)
	r.mu.Lock()
	defer r.mu.Unlock()
	count(&r.figures, is)
	r.occasions.add(is)
	if len(breaches) > 0 {
		r.offenders = append(r.offenders,
			resource.Offender{Name: res.Name, Owner: res.Owner, Environment: res.Environment, Breaches: breaches})
	}
}

func (r *results) trial() *resource.Trial {
	slices.SortFunc(r.offenders, func(a, b resource.Offender) int {
		return cmp.Or(cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Name, b.Name))
	})
	changes := map[string]int{}
	for _, offender := range r.offenders {
		for _, breach := range offender.Breaches {
			changes[breach.Change]++
		}
	}
	return &resource.Trial{
		Resources: r.figures.Resources, Denied: r.figures.Denied, Held: r.figures.Held, Unknown: r.figures.Unknown,
		New: changes[resource.BreachNew], Mended: changes[resource.BreachMended],
		Occasional: r.occasions.list(), Items: append([]resource.Offender{}, r.offenders...),
	}
}
