package batch

import (
	"cmp"
	"context"
	"crypto/hmac"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// Refusal is why a batch cannot arrive with one of its entries.
type Refusal struct {
	// Member is the entry's key in a stack, if any.
	Name, Member string
	// Cause is as for that resource alone.
	Cause *resource.Error
}

// Unwrap returns the cause with the resource's name before it.
func (r *Refusal) Unwrap() error {
	named := *r.Cause
	named.Message = r.Name + ": " + named.Message
	return &named
}

func (r *Refusal) Error() string { return r.Unwrap().Error() }

// refusalOf returns the final error that err is, or nil.
func refusalOf(err error) *resource.Error {
	if !resource.IsFinal(err) {
		return nil
	}
	refusal, _ := errors.AsType[*resource.Error](err)
	return refusal
}

// blame makes a final error the Refusal of an entry.
func blame(err error, name, member string) error {
	cause := refusalOf(err)
	if cause == nil {
		return err
	}
	return &Refusal{Name: name, Member: member, Cause: cause}
}

// Submit opens the batch that propose returns. If the key has been used for the same request, it returns that batch.
func (e *Engine) Submit(
	ctx context.Context, caller resource.Caller, key string, asked any, propose func(*store.Tx) (Proposal, error),
) (b *resource.Batch, _ error) {
	hash, fingerprint, err := request.Fingerprint(caller, key, asked)
	if err != nil {
		return nil, err
	}
	var earlier string
	err = e.Store.InTx(ctx, func(tx *store.Tx) error {
		if key != "" {
			stored, id, err := tx.ReplayBatch(ctx, hash)
			if err == nil && !hmac.Equal(stored, fingerprint) {
				return request.KeyReused()
			}
			if earlier = id; !errors.Is(err, store.ErrNotFound) {
				return err
			}
		}
		proposal, err := propose(tx)
		if err != nil {
			return err
		}
		b, err = e.Open(ctx, tx, caller, proposal)
		if err != nil || key == "" {
			return err
		}
		return tx.RememberBatch(ctx, hash, fingerprint, b.ID)
	})
	if err == nil && earlier != "" {
		return e.Store.Batch(ctx, earlier)
	}
	return b, err
}

// Open checks every entry, reserves the new names and takes the batch as far as it can go at once.
func (e *Engine) Open(
	ctx context.Context, tx *store.Tx, caller resource.Caller, proposal Proposal,
) (*resource.Batch, error) {
	b, err := newBatch(caller, proposal)
	if err != nil {
		return nil, err
	}
	p := &pass{Engine: e, tx: tx, batch: b, tried: map[string]bool{}}
	if proposal.Leader != nil {
		if err := p.takeLead(ctx, proposal.Leader); err != nil {
			return nil, err
		}
	}
	entries, err := p.arrange(ctx, proposal)
	if err != nil {
		return nil, err
	}
	var orders []store.BatchOrder
	for _, entry := range entries {
		order, err := p.admit(ctx, entry)
		if err != nil {
			return nil, blame(err, entry.Order.Name, entry.Member)
		}
		orders = append(orders, order)
	}
	if err := p.admitWhole(ctx, entries); err != nil {
		return nil, err
	}
	if err := tx.InsertBatch(ctx, b, orders); err != nil {
		return nil, err
	}
	if p.lead == nil {
		if err := p.audit(ctx, caller, "request", b.Title); err != nil {
			return nil, err
		}
	}
	return b, p.advance(ctx)
}

func newBatch(caller resource.Caller, proposal Proposal) (*resource.Batch, error) {
	switch {
	case len(proposal.Entries) > resource.MaxBatchItems:
		return nil, resource.Errorf(resource.CodeInvalid, "The batch has %d items; the limit is %d.", len(proposal.Entries),
			resource.MaxBatchItems).WithHint("Split it.")
	case proposal.Width < 0 || proposal.Width > resource.MaxBatchWidth:
		return nil, resource.Invalid("width", "A batch runs from 1 to %d items at once.", resource.MaxBatchWidth)
	}
	b := &resource.Batch{
		ID: uuid.NewString(), Title: proposal.Title, Kind: proposal.Kind, Blueprint: proposal.Blueprint,
		Status: resource.BatchPlanning, Width: cmp.Or(proposal.Width, resource.MaxBatchWidth),
		KeepGoing: proposal.KeepGoing, DryRun: proposal.DryRun, Preview: proposal.Preview,
		Requester: caller.User, Via: caller.Via, Caller: &caller, CreatedAt: resource.Now(),
	}
	for _, entry := range proposal.Entries {
		b.Preview = b.Preview || entry.Order.Preview
	}
	switch proposal.Kind {
	case resource.BatchRollout:
		b.Width, b.Waives = cmp.Or(proposal.Width, 1), proposal.AllowReplace
	case resource.BatchAdopt:
		b.Direct = true
	case resource.BatchApply, resource.BatchDestroy:
		b.Direct = len(proposal.Entries) == 1 && !b.DryRun
	case resource.BatchStack:
	}
	b.Weighed, b.Watched = b.Direct, b.Preview && !b.Direct
	if proposal.Leader == nil {
		b.TokenID = caller.TokenID
	}
	return b, nil
}

// takeLead ties the batch to a stack's run. It first winds up those of the runs that have given way, whose names the
// members may need.
func (p *pass) takeLead(ctx context.Context, leader *resource.Run) error {
	left, err := p.tx.Leaderless(ctx, leader.ResourceName)
	if err != nil {
		return err
	}
	for _, id := range left {
		if err := p.within(ctx, p.tx, id, nil); err != nil {
			return err
		}
	}
	stack, run, err := p.tx.LockRun(ctx, leader.ID)
	if err != nil {
		return err
	}
	b := p.batch
	b.RunID, b.Title, run.LeadsBatchID, leader.LeadsBatchID = run.ID, stack.Name+": "+run.Title, b.ID, b.ID
	b.Watched = b.Watched || run.Clearance != nil && run.Clearance.Watched
	b.Scopes, b.HasSecrets = []resource.Scope{stack.Scope()}, run.HasSecrets
	p.lead = &Lead{Batch: b, Stack: stack, Run: run}
	return p.tx.SaveRun(ctx, run)
}

// admit makes an entry the batch's next item, and returns its order as it is to be stored.
func (p *pass) admit(ctx context.Context, entry Entry) (store.BatchOrder, error) {
	b, order := p.batch, entry.Order
	item := &resource.BatchItem{
		Position: len(b.Items), Name: order.Name, Member: entry.Member, Action: order.Action, CloudID: order.CloudID,
		Owner: order.Owner, Environment: order.Environment, After: entry.After, Stage: entry.Stage,
		Status: resource.ItemPending,
	}
	b.Items = append(b.Items, item)
	var err error
	switch {
	case entry.Skipped != nil:
		item.Status, item.Error = resource.ItemSkipped, entry.Skipped
		return store.BatchOrder{}, p.describeStored(ctx, item)
	case b.Kind == resource.BatchRollout:
		if err := p.describeStored(ctx, item); err != nil {
			return store.BatchOrder{}, err
		}
		err = p.attempt(ctx, item, func() error { return p.inspect(ctx, item, order) })
	case b.Kind != resource.BatchAdopt:
		err = p.inspect(ctx, item, order)
	}
	if err != nil {
		return store.BatchOrder{}, err
	}
	if item.Owner != "" && !slices.Contains(b.Scopes, item.Holder()) {
		b.Scopes = append(b.Scopes, item.Holder())
	}
	// Of an order that was refused, nothing tells which inputs are sensitive.
	secret := item.HasSecrets || item.Seen.ResourceID == "" && len(order.Inputs)+len(order.State) > 0
	b.HasSecrets = b.HasSecrets || item.HasSecrets
	return p.sealOrder(ctx, order, secret)
}

// admitWhole refuses what shows only once all the items are there.
func (p *pass) admitWhole(ctx context.Context, entries []Entry) error {
	if p.lead != nil {
		return p.Leader.Admit(ctx, p.tx, *p.lead)
	}
	items := p.batch.Items
	for i, item := range items {
		// A later item may have reserved a name that one of a stack's members needs.
		mayClash := func(later *resource.BatchItem) bool {
			return later.Reserves && strings.HasPrefix(later.Name, item.Name+"-")
		}
		if !item.Stack || !item.Status.Ahead() || !slices.ContainsFunc(items[i+1:], mayClash) {
			continue
		}
		if _, err := p.draftEarly(ctx, new(*item), entries[i].Order); err != nil {
			return blame(err, item.Name, item.Member)
		}
	}
	return nil
}

// describeStored says whose an item is with no draft, so that only those who may read it learn why it has none.
func (p *pass) describeStored(ctx context.Context, item *resource.BatchItem) error {
	res, err := p.tx.Resource(ctx, item.Name)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	item.Owner, item.Environment, item.Blueprint, item.HasSecrets = res.Owner, res.Environment, res.Blueprint, res.HasSecrets
	return nil
}

func (p *pass) audit(ctx context.Context, caller resource.Caller, deed, detail string) error {
	entry := resource.AuditEntry{Action: "batch." + deed, Detail: fmt.Sprintf("batch %s", p.batch.ID)}
	if detail != "" {
		entry.Detail += ": " + detail
	}
	entry.Requester = p.batch.Requester
	if p.batch.Approval != nil {
		entry.PlanDigest = p.batch.Approval.PlanDigest
	}
	entry.Approvals = append(p.batch.Confirmation.Endorsements(""), p.batch.Review.Endorsements("")...)
	if p.lead != nil {
		entry.Resource, entry.RunID = p.lead.Stack.Name, p.lead.Run.ID
	}
	return p.tx.Audit(ctx, caller, entry)
}
