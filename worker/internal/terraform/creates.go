package terraform

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/provider"
)

// Create is what is known of one create that a provider was asked for. It holds sensitive values.
type Create struct {
	ID   string `json:"-"`
	Type string `json:"type"`
	// Account is "" for the resource's own.
	Account string `json:"account,omitempty"`
	// Planned has nil for each value that was not known yet.
	Planned map[string]any `json:"planned"`
	// Made has attributes once the provider has returned an object, and an address once Terraform has named it.
	statefile.Made
	// Errors are those of the provider's reply.
	Errors []string `json:"errors,omitempty"`
}

// CreateLog stores creates.
type CreateLog interface {
	// Intend must have stored a create when it returns nil.
	Intend(context.Context, Create) error
	// Update does its best, in the background, and closes done after that. One without an address never replaces one
	// that has it.
	Update(Create) (done <-chan struct{})
}

// namingLimit bounds the wait for Terraform to name an object, which a provisioner delays.
const namingLimit = 2 * time.Second

// scribe pairs the creates that the proxies see, which carry no address, with Terraform's messages, which do. It lets
// one reply through at a time, so the next message that ends a create is about that one. Terraform does not wait
// while these are stored, but each further change does, so none can build on an object that is not written down.
type scribe struct {
	log  CreateLog
	turn chan struct{}

	mu sync.Mutex
	// versions holds the schema version of each type in the saved plan.
	versions map[string]uint64
	unnamed  []*unnamed
	// updates are those that may still be on their way.
	updates []<-chan struct{}
}

type unnamed struct {
	Create
	id    any
	named chan struct{}
}

func (s *scribe) expect(plan *tfjson.Plan) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.versions, s.unnamed = map[string]uint64{}, nil
	for _, object := range plannedObjects(plan) {
		s.versions[object.Type] = object.SchemaVersion
	}
}

func plannedObjects(plan *tfjson.Plan) (objects []*tfjson.StateResource) {
	if plan.PlannedValues == nil || plan.PlannedValues.RootModule == nil {
		return nil
	}
	for modules := []*tfjson.StateModule{plan.PlannedValues.RootModule}; len(modules) > 0; modules = append(modules[1:],
		modules[0].ChildModules...) {
		objects = append(objects, modules[0].Resources...)
	}
	return slices.DeleteFunc(objects, func(object *tfjson.StateResource) bool {
		return object.Mode != tfjson.ManagedResourceMode
	})
}

// journalFor returns the journal of the provider with a source.
func (s *scribe) journalFor(source string) provider.Journal {
	if s.log == nil {
		return nil
	}
	return func(ctx context.Context, call provider.Call) (func(provider.Outcome), error) {
		s.turn <- struct{}{}
		<-s.turn
		s.mu.Lock()
		create := Create{ID: uuid.NewString(), Type: call.Type, Account: call.Account, Planned: call.Planned}
		create.Made = statefile.Made{Provider: source, SchemaVersion: s.versions[call.Type]}
		s.mu.Unlock()
		earlier := s.underWay()
		err := s.log.Intend(ctx, create)
		awaitAll(earlier)
		return func(outcome provider.Outcome) { s.record(create, outcome) }, err
	}
}

func (s *scribe) update(create Create) {
	done := s.log.Update(create)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.updates = append(s.updates, done)
}

// underWay returns the updates so far that have not ended.
func (s *scribe) underWay() []<-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.updates = slices.DeleteFunc(s.updates, func(done <-chan struct{}) bool {
		select {
		case <-done:
			return true
		default:
			return false
		}
	})
	return slices.Clone(s.updates)
}

func awaitAll(updates []<-chan struct{}) {
	for _, done := range updates {
		<-done
	}
}

// catchUp returns once all that is known so far has been written down.
func (s *scribe) catchUp() { awaitAll(s.underWay()) }

func (s *scribe) record(create Create, outcome provider.Outcome) {
	create.Errors = outcome.Errors
	if outcome.State != nil {
		create.Attributes, _ = json.Marshal(outcome.State) // Without them, the object is sought as if no reply had come.
		create.Private, create.Tainted = outcome.Private, len(outcome.Errors) > 0
	}
	s.update(create)
	waiting := &unnamed{Create: create, id: outcome.State["id"], named: make(chan struct{})}
	s.turn <- struct{}{}
	s.mu.Lock()
	s.unnamed = append(s.unnamed, waiting)
	s.mu.Unlock()
	go func() {
		select {
		case <-waiting.named:
		case <-time.After(namingLimit):
		}
		<-s.turn
	}()
}

// ended takes Terraform's word that a create has ended, well or not.
func (s *scribe) ended(about subject, failed bool) {
	s.mu.Lock()
	var found *unnamed
	for _, waiting := range s.unnamed {
		if waiting.Type == about.Resource.Type &&
			(about.Key != "id" || waiting.id == about.ID) && (failed || waiting.Errors == nil) {
			found = waiting
		}
	}
	s.unnamed = slices.DeleteFunc(s.unnamed, func(waiting *unnamed) bool { return waiting == found })
	s.mu.Unlock()
	if found != nil {
		found.Address, found.Tainted = about.Resource.Address, failed
		s.update(found.Create)
		close(found.named)
	}
}
