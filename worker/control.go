package worker

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/internal/work/call"
)

// Control is all that a worker knows of the rest of Rigger. Only plain data crosses it, so it can be reached in process
// or over a network. The resource, its owner and its account follow from the lease, and a pool is refused every lease
// that it was not given.
//
// Calls are fenced: once the run has ended or been taken over, they do nothing and return work.ErrLeaseLost. Each may
// be repeated after a lost reply.
type Control interface {
	Roster
	Runs
	Log
	States
	Journal
	Gate
	Holdings
	Outputs
	Adoptions
	Pins
	Library
}

// Roster knows the workers, and finds each the work of its own accounts.
type Roster interface {
	// Welcome says what a worker would be given.
	Welcome(context.Context, work.Worker) (work.Welcome, error)
	// Report says that it is present, for resource.WorkerSilence.
	Report(context.Context, work.Worker) error
	// Seek reports whether there is work of a kind for it, as soon as there is or else after limit.
	Seek(ctx context.Context, _ work.Worker, _ work.Kind, limit time.Duration) (bool, error)
	// TakeErrand returns one of the Errands, or nil. It stays the worker's while its reports name it.
	TakeErrand(context.Context, work.Worker) (*work.Errand, error)
	// AnswerErrand hands back what came of it.
	AnswerErrand(ctx context.Context, id string, reply call.Reply) error
}

// Runs hands out runs, and takes them back.
type Runs interface {
	// Claim leases the run that is next in line. It returns nil if there is none.
	Claim(context.Context, work.Worker) (*work.Claim, error)
	// Renew extends a lease by its term.
	Renew(context.Context, work.Lease) (work.Standing, error)
	// Await returns when the run's standing is no longer as known, or else after limit.
	Await(ctx context.Context, lease work.Lease, known work.Standing, limit time.Duration) error
	// Revision returns one of the resource's revisions, or the run's own for 0.
	Revision(ctx context.Context, lease work.Lease, number int) (work.Revision, error)
	// Finish gives the run up.
	Finish(context.Context, work.Lease, work.Outcome) error
}

// Log takes what people see of a run in progress.
type Log interface {
	// Enter begins a step of the run's timeline.
	Enter(ctx context.Context, lease work.Lease, step string) error
	// Append stores numbered lines, and passes over those that it has.
	Append(context.Context, work.Lease, []resource.LogLine) error
}

// States keeps the versions of a resource's state, encrypted.
type States interface {
	// State returns the Data and the Blueprint of the current one, if there is one. From then on a sealed Vault cannot
	// cost the attempt a state or a create.
	State(context.Context, work.Lease) (work.State, error)
	// Readdress says where one version of the blueprint has the objects of a state that another has written.
	Readdress(context.Context, work.Lease, work.Crossing) (work.Readdressing, error)
	// SaveState stores the next one.
	SaveState(context.Context, work.Lease, work.State) error
	// KeepAside stores one that never becomes current by itself. The lease may be lost, or zero if it is not known.
	KeepAside(ctx context.Context, lease work.Lease, resourceID string, state work.State) error
	// Past returns what the earlier ones tell.
	Past(context.Context, work.Lease) (work.Past, error)
}

// Journal notes what a run is about to do, so that a later attempt can finish it or put it back.
type Journal interface {
	// Creates returns the creates that are not settled, in order.
	Creates(context.Context, work.Lease) ([]work.Create, error)
	// Intend must succeed before a create is sent.
	Intend(context.Context, work.Lease, work.Create) error
	// Complete adds the result. It is not fenced: whoever sent the create alone can know.
	Complete(context.Context, work.Lease, work.Create) error
	// Settle takes a create out, once the state has its object or there is none.
	Settle(context.Context, work.Lease, work.Settlement) error
	// Advance must succeed before an object is replaced on request, or an action invoked. The next claim has the note.
	Advance(context.Context, work.Lease, resource.Progress) error
	// Owe must succeed before an instance is stopped. It notes how to leave the instances, should the run end early.
	Owe(context.Context, work.Lease, []resource.Stance) error
}

// Gate decides whether a run may go on.
type Gate interface {
	// Judge prices a plan, records it, and takes it to the gate. The plan of a stop or a start has only its objects.
	Judge(context.Context, work.Lease, work.Proposal) (work.Verdict, error)
	// Consent returns the approval that some uses must wait for, if any. It is for what cannot wait for Judge: a read,
	// without which there is no plan, and a value that only the apply has told.
	Consent(context.Context, work.Lease, []resource.Use) (*resource.Approval, error)
	// BeginApply must succeed before anything is changed in the cloud. It asks the gate again. If objects may be created
	// or deleted, the run unsettles the resource, so that whichever run comes next looks for what this one leaves.
	BeginApply(ctx context.Context, lease work.Lease, judged work.Proposal, unsettles bool) error
}

// Holdings keeps a run away from the objects of other resources.
type Holdings interface {
	// Whose counts every state that was stored before the call.
	Whose(context.Context, work.Lease, work.Question) (work.Answer, error)
	// Reserve must succeed before objects with these keys are created. It returns those that another resource is
	// creating, and then reserves none.
	Reserve(ctx context.Context, lease work.Lease, keys []string) (taken []string, _ error)
	// Unreserve gives up an object that the run will not create after all.
	Unreserve(ctx context.Context, lease work.Lease, key string) error
}

// Outputs writes a resource's outputs to the place in Vault that its revision names.
type Outputs interface {
	// CheckDelivery refuses a run that could not write them. If the plan is applied next, it claims the place.
	CheckDelivery(ctx context.Context, lease work.Lease, imminent bool) error
	// Deliver writes them, and only then clears every other place that the resource has written to. Even with an error,
	// it says what it has done.
	Deliver(ctx context.Context, lease work.Lease, outputs map[string]any) (work.Delivery, error)
	// Redeliver writes them where they were last delivered, for a run that ends early and so moves nothing.
	Redeliver(ctx context.Context, lease work.Lease, outputs map[string]any) error
}

// Adoptions serves an adopt run.
type Adoptions interface {
	// Export returns the code that a person has read, or that an import has begun with. It is nil if there is none.
	Export(context.Context, work.Lease) (*resource.Export, error)
	// Derive makes what was read from the cloud the run's revision, if the owner's guardrails and quota admit it, and
	// returns the resource as that leaves it.
	Derive(context.Context, work.Lease, work.Derived) (*resource.Resource, error)
	// Protect adds protection to the run's revision. Only its plan tells whether it needs that.
	Protect(context.Context, work.Lease) error
	// Take reserves the objects to import. It is given their addresses, by id or ARN.
	Take(ctx context.Context, lease work.Lease, addresses map[string]string) error
}

// Pins keeps resources to their providers' versions, which only a worker can choose.
type Pins interface {
	// Unpinned groups the resources that exist and are held to none. Pin holds a group to some, unless it has them.
	Unpinned(context.Context) ([]work.Unpinned, error)
	Pin(context.Context, work.Unpinned, resource.Providers) error
	// ReportMirror says what a mirror holds, for work.MirrorLife. Mirrors returns what all but one hold between them.
	ReportMirror(ctx context.Context, name string, mirror pins.Mirror) error
	Mirrors(ctx context.Context, except string) (pins.Mirror, error)
	// FormerState returns the last state from before an upgrade that a provider which goes back can read, or nil.
	FormerState(context.Context, work.Lease, resource.ProviderChange) ([]byte, error)
}

// Library answers what runs and errands alike may ask.
type Library interface {
	// Blueprint returns the version with a digest.
	Blueprint(ctx context.Context, digest string) (work.Blueprint, error)
	// Holders looks up the resources behind some values of the id tag, and those whose states have some keys.
	Holders(ctx context.Context, tagIDs, keys []string) (adoption.Holders, error)
}
