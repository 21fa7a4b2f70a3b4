// Package sentry keeps an attempt to what is its own. It checks a plan before the gate, and stands in each provider's
// proxy for what no plan shows: a read, and a value that only the apply tells.
package sentry

import (
	"context"
	"maps"
	"slices"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/provider"
	"github.com/rigger/rigger/worker/internal/runlog"
	"github.com/rigger/rigger/worker/internal/state"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// asksAtOnce bounds the questions about single objects that one run has under way.
const asksAtOnce = 8

// Registry knows what other resources hold, and whose consent a use of that needs.
type Registry interface {
	Whose(context.Context, work.Lease, work.Question) (work.Answer, error)
	Holders(ctx context.Context, tagIDs, keys []string) (adoption.Holders, error)
	Consent(context.Context, work.Lease, []resource.Use) (*resource.Approval, error)
	Reserve(ctx context.Context, lease work.Lease, keys []string) (taken []string, _ error)
	Unreserve(ctx context.Context, lease work.Lease, key string) error
	Past(context.Context, work.Lease) (work.Past, error)
}

// Sentry watches over one workspace.
type Sentry struct {
	*Memory
	Registry Registry
	Lease    work.Lease
	Run      *resource.Run
	// Wanted is Resource with the workspace's revision in force.
	Resource, Wanted *resource.Resource

	Site      identity.Site
	Dialect   *cloud.Dialect
	Blueprint *blueprint.Blueprint
	State     *state.Keeper
	Log       *runlog.Log
	// Session returns the credentials that are in use in an account. That is "" for the resource's own, as everywhere in
	// this package.
	Session func(account string) cloud.Session
}

// Memory is what the sentries of one attempt have seen and let through.
type Memory struct {
	// planned is the plan that was checked, and probe returns the provider of a source in an account as that left it.
	planned *terraform.PlanResult
	probe   func(source, account string) provider.Probe
	// places are the plan's creates and replacements, by type.
	places map[string][]*tfjson.ResourceChange
	// awaitingGate are the creates within the objects of others.
	awaitingGate []*creation

	// mu guards what follows, since Terraform makes many calls at once.
	mu  sync.Mutex
	own belongings
	// vetted has what the gate has seen, or need not see.
	vetted map[spot]bool
	// read has the holders whose objects the attempt has been let read, and containers the networks that those are in.
	read       []resource.Holder
	containers []string
	// withheld are the uses that were refused for want of a consent.
	withheld []resource.Use
	// unfinished are the creates that an earlier attempt began and never heard the end of.
	unfinished []terraform.Create
	// reserved has the keys of the objects that only this run may create.
	reserved map[string]bool
	// told has the lines that the log has.
	told map[string]bool
	// unaskable has the types for which a guessed id made no sense to the provider.
	unaskable map[string]bool
}

// spot is a value in an argument of a type. Without a type and a path it is the value anywhere.
type spot struct{ account, objectType, path, text string }

// NewMemory returns that of an attempt which has seen nothing.
func NewMemory() *Memory {
	return &Memory{
		planned: &terraform.PlanResult{Raw: &tfjson.Plan{}}, own: belongings{}, vetted: map[spot]bool{},
		reserved: map[string]bool{}, told: map[string]bool{}, unaskable: map[string]bool{},
	}
}

func (m *Memory) locked(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
}

// transferring reports whether the resource changes hands. To its new owner every use is new.
func (s *Sentry) transferring() bool { return s.Resource.Owner != s.Wanted.Owner }

// CheckPlan refuses a plan that would take over an object. It gives the plan, for the gate, what that uses of others.
func (s *Sentry) CheckPlan(
	ctx context.Context, planned *terraform.PlanResult, probe func(source, account string) provider.Probe,
) (err error) {
	s.planned, s.probe = planned, probe
	if !s.Run.Action.Converges() || !s.planned.Pending && !s.transferring() {
		return nil
	}
	if err := s.notePlan(ctx); err != nil {
		return err
	}
	s.planned.Plan.Uses, err = s.plannedUses(ctx)
	if err != nil {
		return err
	}
	creations, err := s.plannedCreations(ctx)
	if err != nil {
		return asRefusal(err)
	}
	// Nothing within another's object is looked at before its owner has agreed.
	var free []*creation
	for _, c := range creations {
		if c.isWithin(s.planned.Plan.Uses) {
			s.awaitingGate = append(s.awaitingGate, c)
		} else {
			free = append(free, c)
		}
	}
	return asRefusal(s.checkCreates(ctx, free))
}

// PassedGate does what had to wait for the consents that the gate asks for.
func (s *Sentry) PassedGate(ctx context.Context) error {
	s.letRead(s.planned.Plan.Uses)
	return asRefusal(s.checkCreates(ctx, s.awaitingGate))
}

func asRefusal(err error) error {
	if err == nil {
		return nil
	}
	return &terraform.Refusal{Cause: err}
}

// reaches reports whether a provider has to reach anything outside the run for a type.
func (s *Sentry) reaches(objectType string) bool {
	return !blueprint.StateOnly(objectType) && !s.Dialect.Naming.Local.MatchString(objectType)
}

// Guard is the workspace's provider.Guard.
func (s *Sentry) Guard(ctx context.Context, call provider.Call) error {
	if call.Deed == provider.Delete {
		// A deletion names nothing, so there is nothing to admit.
		maps.Copy(call.Switches, s.forceOfDeletion(call))
		return nil
	}
	if !s.reaches(call.Type) {
		return nil
	}
	if err := s.refuseUnplannedAccount(call); err != nil {
		return err
	}
	// The plan of an adoption or a release has been checked to change nothing but Rigger's own labels.
	if call.Deed == provider.Update && !s.Run.Action.Converges() {
		return nil
	}
	if call.Deed == provider.Update {
		s.noteUnreadable(call)
	}
	catalog, err := call.Provider.Catalog(ctx)
	if err != nil {
		return err
	}
	s.locked(s.noteState)
	switch call.Deed {
	case provider.Read:
		return s.admitRead(ctx, call, catalog)
	case provider.Found:
		return s.admitResult(ctx, call, catalog)
	case provider.Create:
		if err := s.admitChange(ctx, call, catalog); err != nil {
			return err
		}
		return s.admitCreate(ctx, call, catalog)
	default:
		return s.admitChange(ctx, call, catalog)
	}
}

// admit refuses some uses if anyone must agree to them first.
func (s *Sentry) admit(ctx context.Context, uses []resource.Use) error {
	if len(uses) == 0 {
		return nil
	}
	needed, err := s.Registry.Consent(ctx, s.Lease, uses)
	if needed == nil {
		return err
	}
	s.locked(func() { s.withheld = append(s.withheld, uses...) })
	refusal := resource.Errorf(resource.CodeUnconsented, "%s", resource.Reasons(needed.Reviews)[0])
	if s.Run.Background {
		return refusal.WithHint("Apply %s, which waits for that review.", s.Run.ResourceName)
	}
	return refusal.WithHint("Terraform stops here, and the run goes on once that is approved.")
}

// Awaited returns the approval for want of which calls were refused. If they need none by now, that is a passing fault.
func (s *Sentry) Awaited(ctx context.Context) (*resource.Approval, error) {
	var withheld []resource.Use
	s.locked(func() { withheld = slices.Clone(s.withheld) })
	needed, err := s.Registry.Consent(ctx, s.Lease, withheld)
	if needed != nil || err != nil {
		return needed, err
	}
	shared := resource.Errorf(resource.CodeUnconsented, "What the run had to wait for has just been shared.")
	shared.Temporary = true
	return nil, shared
}
