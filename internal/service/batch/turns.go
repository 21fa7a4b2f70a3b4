package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// begin lets the turns start, once a stack's questions are answered and its repository is there.
func (p *pass) begin(ctx context.Context) error {
	b := p.batch
	switch {
	case b.Begun || !b.Weighed || b.Ending != "" || b.PausedBy != "":
		return nil
	case p.lead == nil:
		b.Begun = true
		return nil
	case b.Question() != nil || p.lead.Run.AwaitsRepository(p.lead.Stack):
		return nil
	}
	if held, err := p.holdStack(ctx); err != nil || !held {
		return err
	}
	b.Approval = cmp.Or(b.Review, b.Confirmation)
	err := p.Leader.Admit(ctx, p.tx, *p.lead)
	if err == nil {
		err = p.Leader.Begin(ctx, p.tx, *p.lead)
	}
	b.Begun = err == nil
	return p.endIfRefused(err)
}

// takeTurns starts every item that is due. One that ends at once, having nothing to change, may make others so.
func (p *pass) takeTurns(ctx context.Context) error {
	b := p.batch
	for b.Begun && !p.halted() && !p.unfinished {
		p.leaveOutFollowers()
		stage := currentStage(b)
		due := p.fill(b.Width, func(item *resource.BatchItem) bool {
			return item.Status.Ahead() && item.Stage == stage && !p.tried[item.Name] && b.Cleared(item) &&
				!slices.ContainsFunc(item.After, func(name string) bool { return !b.Item(name).Status.Over() })
		})
		if len(due) == 0 {
			return nil
		}
		if err := p.each(ctx, due, p.takeTurn); err != nil {
			return err
		}
	}
	return nil
}

// currentStage is the lowest that has an item which is not over. Items are in the order of their stages.
func currentStage(b *resource.Batch) int {
	for _, item := range b.Items {
		if !item.Status.Over() {
			return item.Stage
		}
	}
	return 0
}

// fill returns the first items that are due, as many as leave no more than width at work.
func (p *pass) fill(width int, due func(*resource.BatchItem) bool) (items []*resource.BatchItem) {
	for _, item := range p.batch.Items {
		if item.Status.Busy() {
			width--
		}
	}
	for _, item := range p.batch.Items {
		if len(items) < width && due(item) {
			items = append(items, item)
		}
	}
	return items
}

// each attempts a step for some items, with their orders, unless it must leave them to the next pass.
func (p *pass) each(
	ctx context.Context, items []*resource.BatchItem, step func(context.Context, *resource.BatchItem, request.Order) error,
) error {
	if held, err := p.hold(ctx, items); err != nil || !held {
		return err
	}
	for _, item := range items {
		err := p.attempt(ctx, item, func() error {
			order, err := p.orderOf(ctx, p.tx.Queries, p.batch, item)
			if err != nil {
				return err
			}
			return step(ctx, item, order)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) takeTurn(ctx context.Context, item *resource.BatchItem, order request.Order) error {
	if p.halted() {
		return nil
	}
	b := p.batch
	order.Place = request.Place{BatchID: b.ID}
	draft, err := p.Requests.Item(ctx, p.tx, *b.Caller, order)
	if err != nil {
		return err
	}
	clearance, providers := b.ClearanceOf(item, draft.Sighting()), item.Providers
	if draft.Sighting() != item.Seen {
		providers = nil
	}
	planned := item.Seen
	describe(item, draft)
	item.Seen, item.Turns = cmp.Or(planned, item.Seen), item.Turns+1
	switch {
	case draft.Unchanged:
		item.Status = resource.ItemUnchanged
		return draft.Pass(ctx)
	case draft.ByPullRequest:
		item.Status = resource.ItemRunning
		return p.tx.Enqueue(ctx, store.BatchJob{ID: b.ID})
	}
	run, err := draft.Start(ctx, clearance, providers)
	if err != nil {
		return err
	}
	item.RunID, item.Reserves, item.Warnings = run.ID, false, draft.Warnings
	p.takeStatus(item, run)
	return nil
}

// leaveOutFollowers skips what follows a failure, in a batch that keeps going.
func (p *pass) leaveOutFollowers() {
	b := p.batch
	if !b.KeepGoing {
		return
	}
	for _, item := range b.Items {
		for _, name := range item.After {
			earlier := b.Item(name)
			if item.Status.Ahead() && (earlier.Status.Broken() || earlier.Blocked) {
				item.Status, item.Blocked = resource.ItemSkipped, true
				item.Note = "It follows " + earlier.Label() + ", which did not succeed."
			}
		}
	}
}

// proposing reports whether an item's turn has come, and its pull request has yet to be opened.
func proposing(item *resource.BatchItem) bool {
	return item.Status == resource.ItemRunning && item.RunID == ""
}

// openPullRequests talks to the forge with nothing locked. A try that is repeated finds the same pull request.
func (e *Engine) openPullRequests(ctx context.Context, b *resource.Batch) error {
	var faults []error
	for _, item := range b.Items {
		if proposing(item) {
			faults = append(faults, e.openPullRequest(ctx, b, item))
		}
	}
	return errors.Join(faults...)
}

func (e *Engine) openPullRequest(ctx context.Context, b *resource.Batch, asked *resource.BatchItem) error {
	order, err := e.orderOf(ctx, e.Store.Queries, b, asked)
	if err != nil {
		return err
	}
	order.Key = fmt.Sprintf("batch/%s/%d/%d", b.ID, asked.Position, asked.Turns)
	accepted, err := e.Propose(ctx, *b.Caller, order)
	refusal := refusalOf(err)
	if err != nil && (refusal == nil || refusal.Code == resource.CodeUnavailable || refusal.Code == resource.CodeRunActive) {
		return err
	}
	return e.Store.InTx(ctx, func(tx *store.Tx) error {
		return e.within(ctx, tx, b.ID, func(p *pass) error {
			switch item := p.batch.Items[asked.Position]; {
			case !proposing(item):
			case refusal != nil:
				item.Status, item.Error = resource.ItemFailed, refusal
			case accepted.PullRequestURL != "":
				item.Status, item.PullRequestURL, item.RunID = resource.ItemProposed, accepted.PullRequestURL, accepted.Run.ID
			case accepted.Run != nil:
				item.RunID = accepted.Run.ID
			default:
				item.Status = resource.ItemUnchanged
			}
			return nil
		})
	})
}
