package worker

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/provider"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// asksAtOnce bounds the questions about single objects that one run has under way.
const asksAtOnce = 8

// sentry keeps an attempt to what is its own. It checks a plan before the gate, and stands in each provider's proxy for
// what no plan shows: a read, and a value that only the apply tells. The files beside this one have its rules for
// creates, changes and reads.
type sentry struct {
	*job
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
type spot struct{ objectType, path, text string }

func newSentry(j *job) *sentry {
	return &sentry{
		job: j, own: belongings{}, vetted: map[spot]bool{},
		reserved: map[string]bool{}, told: map[string]bool{}, unaskable: map[string]bool{},
	}
}

func (s *sentry) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
}

func (s *sentry) home() identity.Place {
	return identity.Place{Account: s.attempt.Wanted.AccountID, Region: s.attempt.Wanted.Region}
}

// transferring reports whether the resource changes hands. To its new owner every use is new.
func (s *sentry) transferring() bool { return s.attempt.Resource.Owner != s.attempt.Wanted.Owner }

// checkPlan finds what a plan uses of others, for the gate, and refuses one that would take over an object.
func (s *sentry) checkPlan(ctx context.Context) (err error) {
	if !s.run.Action.Converges() || !s.planned.Pending && !s.transferring() {
		return nil
	}
	if err := s.notePlan(ctx); err != nil {
		return err
	}
	if s.planned.Plan.Uses, err = s.plannedUses(ctx); err != nil {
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

// passedGate does what had to wait for the consents that the gate asks for.
func (s *sentry) passedGate(ctx context.Context) error {
	if s.planned == nil {
		return nil
	}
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
func (s *sentry) reaches(objectType string) bool {
	return !blueprint.StateOnly(objectType) && !s.dialect.Naming.Local.MatchString(objectType)
}

// guard is the provider.Guard of the attempt's workspaces.
func (s *sentry) guard(ctx context.Context, call provider.Call) error {
	if call.Deed == provider.Delete {
		// A deletion names nothing, so there is nothing to admit.
		maps.Copy(call.Switches, s.forceOfDeletion(call.Type, cloud.Text(call.Values, "id")))
		return nil
	}
	if !s.reaches(call.Type) {
		return nil
	}
	// The plan of an adoption or a release has been checked to change nothing but Rigger's own labels.
	if call.Deed == provider.Update && !s.run.Action.Converges() {
		return nil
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
func (s *sentry) admit(ctx context.Context, uses []resource.Use) error {
	if len(uses) == 0 {
		return nil
	}
	needed, err := s.control.Consent(ctx, s.lease, uses)
	if needed == nil {
		return err
	}
	s.locked(func() { s.withheld = append(s.withheld, uses...) })
	refusal := resource.Errorf(resource.CodeUnconsented, "%s", resource.Reasons(needed.Reviews)[0])
	if s.run.Background {
		return refusal.WithHint("Apply %s, which waits for that review.", s.run.ResourceName)
	}
	return refusal.WithHint("Terraform stops here, and the run goes on once that is approved.")
}

// awaitConsent turns a step that was refused for want of a consent into a wait for it. A run in the background cannot
// wait, so it fails.
func (s *sentry) awaitConsent(ctx context.Context, cause error) (err error) {
	if resource.CodeOf(cause) != resource.CodeUnconsented || s.run.Background {
		return cause
	}
	if err := s.awaitRepository(ctx); err != nil {
		return err
	}
	var withheld []resource.Use
	s.locked(func() { withheld = slices.Clone(s.withheld) })
	if s.approval, err = s.control.Consent(ctx, s.lease, withheld); s.approval != nil || err != nil {
		return err
	}
	shared := resource.Errorf(resource.CodeUnconsented, "What the run had to wait for has just been shared.")
	shared.Temporary = true
	return shared
}

// refusedByGuard tells Rigger's own refusal of a call from the cloud's.
func refusedByGuard(err error) bool {
	_, refused := errors.AsType[*terraform.Refusal](err)
	return refused
}
