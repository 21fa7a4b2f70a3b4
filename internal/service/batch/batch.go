// Package batch runs many requests in the order of their references, under one review.
//
// Locks are taken from the outside in: a batch, then an item's resource. A stack comes before the batch that its run
// leads, and the locks of references and quotas come after every resource.
// So no transaction on an item waits for its batch: it only queues a job, and Advance does the rest.
package batch

import (
	"context"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/approval"
	"github.com/rigger/rigger/internal/service/ledger"
	"github.com/rigger/rigger/internal/service/notice"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/store"
)

// Engine stores batches and moves them on. Any number of processes can each have one.
type Engine struct {
	Config    *config.Config
	Store     *store.Store
	Policy    *policy.Policy
	Privacy   *access.Privacy
	Secrets   *seal.Keeper
	Notices   *notice.Sender
	Ledger    *ledger.Ledger
	Requests  *request.Desk
	Approvals *approval.Desk
	Leader    Leader
	// Propose opens the pull request of a review-only owner's order. It needs the forge, which only the API has.
	Propose func(context.Context, resource.Caller, request.Order) (*resource.Submission, error)
}

// Proposal is a batch that has yet to arrive.
type Proposal struct {
	Kind             resource.BatchKind
	Title, Blueprint string
	// Width is 1 for a rollout if it is left out, and otherwise the most that is allowed.
	Width                                    int
	KeepGoing, DryRun, Preview, AllowReplace bool
	// Leader is the stack's run, which the transaction has stored. Open sets and saves its LeadsBatchID.
	Leader  *resource.Run
	Entries []Entry
}

// Entry is one order of a Proposal.
type Entry struct {
	Order request.Order
	// Member is its key in a stack.
	Member string
	// After names entries that it follows, beside those that references call for.
	After []string
	Stage int
	// Skipped, if set, is why it is only listed.
	Skipped *resource.Error
}

// Lead is a batch with the run that leads it and that run's stack, all locked.
type Lead struct {
	Batch *resource.Batch
	Stack *resource.Resource
	Run   *resource.Run
}

// Leader is the stack's side of a batch that its run leads.
type Leader interface {
	// Admit refuses items that the stack cannot do without. It is called on arrival, and again just before Begin.
	Admit(ctx context.Context, tx *store.Tx, lead Lead) error
	// Weigh gives the run the plan of the whole, once every item has its own, and takes that to the gate. It returns
	// the reviews that the whole calls for. A final error fails the batch.
	Weigh(ctx context.Context, tx *store.Tx, lead Lead) ([]resource.Signoff, error)
	// Begin is called once, just before the first turn. A final error fails the batch.
	Begin(ctx context.Context, tx *store.Tx, lead Lead) error
	// Follow brings an unfinished run in line with its batch, in each transaction that changes that, and saves it.
	// moved are the items whose status is new.
	Follow(ctx context.Context, tx *store.Tx, lead Lead, moved []*resource.BatchItem) error
}
