package survey

import (
	"context"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/compliance"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Filter narrows a report. Empty fields match anything.
type Filter struct {
	Owner, Environment string
	// By is a rule or a guardrail, and Effect what it does.
	By, Effect string
}

// Compliance says what breaks the guardrails in force. Of a private scope, a stranger learns only how many resources it
// has.
func (s *Surveyor) Compliance(
	ctx context.Context, caller resource.Caller, filter Filter, paging store.Paging,
) (*resource.Compliance, error) {
	// A misspelt name must not read as a rule that nothing breaks.
	if filter.By != "" && !compliance.Named(append(compliance.Names(*s.Policy.Config()), resource.ByState), filter.By) {
		return nil, resource.Invalid("by", "No rule or guardrail in force has the name %.80q.", filter.By)
	}
	current := s.currentRound(ctx)
	entries, pending, err := current.await(ctx)
	// The guardrails have changed meanwhile, which ends a round.
	if err != nil && ctx.Err() == nil && !current.under(s.Policy.Config()) {
		return s.Compliance(ctx, caller, filter, paging)
	} else if err != nil {
		return nil, err
	}
	if err := filter.refuseSlips(current.policy.Config(), entries); err != nil && pending == 0 {
		return nil, err
	}
	report := &resource.Compliance{
		GuardrailsVersion: current.policy.Version(), AsOf: current.began, Pending: pending,
		Owners: []resource.OwnerCompliance{}, Items: []resource.Offender{},
	}
	mayRead, occasions := s.readableBy(caller), occasions{}
	for _, e := range entries {
		if !filter.covers(e.scope) {
			continue
		}
		figures := figuresOf(report, e.scope.Owner)
		if !mayRead(e.scope) {
			figures.Resources++
			figures.Concealed++
			continue
		}
		finding := filter.narrow(e.Finding)
		count(figures, finding)
		occasions.add(finding)
		addToPage(report, paging, e, finding.Breaches)
	}
	report.Occasional = occasions.list()
	return report, nil
}

// refuseSlips keeps a misspelt owner or environment from reading as one in which nothing breaks a rule.
func (f Filter) refuseSlips(settings *config.Policy, entries []*entry) error {
	_, ownerKnown := settings.Owners[f.Owner]
	_, environmentKnown := settings.Environments[f.Environment]
	for _, e := range entries {
		ownerKnown = ownerKnown || e.scope.Owner == f.Owner
		environmentKnown = environmentKnown || e.scope.Environment == f.Environment
	}
	switch {
	case f.Environment != "" && !environmentKnown:
		return resource.Invalid("environment", "The environment %.80q is not known.", f.Environment)
	case f.Owner != "" && !ownerKnown:
		return resource.Invalid("owner", "%.80q has no resources, and no guardrails of its own.", f.Owner)
	}
	return nil
}

// readableBy asks the policy once for each scope.
func (s *Surveyor) readableBy(caller resource.Caller) func(resource.Scope) bool {
	answers := map[resource.Scope]bool{}
	return func(scope resource.Scope) bool {
		may, known := answers[scope]
		if !known {
			may = s.Policy.MayRead(caller, scope)
			answers[scope] = may
		}
		return may
	}
}

// figuresOf relies on the entries being in order.
func figuresOf(report *resource.Compliance, owner string) *resource.OwnerCompliance {
	if len(report.Owners) == 0 || report.Owners[len(report.Owners)-1].Owner != owner {
		report.Owners = append(report.Owners, resource.OwnerCompliance{Owner: owner})
	}
	return &report.Owners[len(report.Owners)-1]
}

func addToPage(report *resource.Compliance, paging store.Paging, e *entry, breaches []resource.Breach) {
	switch {
	case len(breaches) == 0 || e.place <= paging.Cursor || report.NextCursor != "":
	case len(report.Items) < paging.Limit:
		report.Items = append(report.Items,
			resource.Offender{Name: e.name, Owner: e.scope.Owner, Environment: e.scope.Environment, Breaches: breaches})
	default:
		last := report.Items[len(report.Items)-1]
		report.NextCursor = place(last.Owner, last.Name)
	}
}

func (f Filter) covers(scope resource.Scope) bool {
	return (f.Owner == "" || f.Owner == scope.Owner) && (f.Environment == "" || f.Environment == scope.Environment)
}

func (f Filter) narrow(finding compliance.Finding) compliance.Finding {
	if f.By == "" && f.Effect == "" {
		return finding
	}
	finding.Breaches = slices.DeleteFunc(slices.Clone(finding.Breaches), func(breach resource.Breach) bool {
		return f.By != "" && !breach.IsBy(f.By) || f.Effect != "" && f.Effect != breach.Effect
	})
	finding.Occasional = slices.DeleteFunc(slices.Clone(finding.Occasional), func(name string) bool {
		return f.By != "" && !strings.EqualFold(name, f.By)
	})
	return finding
}
