// Package stack does the work of a stack's run, which no worker claims. leader.go opens a batch of the members' orders,
// which entries.go decides. weigh.go takes their plans to the gate as one, and follow.go keeps the run in step.
package stack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/service/catalog"
	"github.com/rigger/rigger/internal/service/delivery"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/service/ledger"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// Leader is a request.Stacks and a batch.Leader.
type Leader struct {
	Catalog    *catalog.Catalog
	Ledger     *ledger.Ledger
	Judge      *judge.Judge
	Deliveries *delivery.Courier
	Requests   *request.Desk
	Batches    *batch.Engine
}

// Lead opens the batch of a stack's run.
func (s *Leader) Lead(
	ctx context.Context, tx *store.Tx, caller resource.Caller, d request.Draft, run *resource.Run,
) ([]request.Part, error) {
	c, err := s.compare(ctx, tx, d, run)
	if err != nil {
		return nil, err
	}
	if err := expect(ctx, tx, run, d.Wanted.Members); err != nil {
		return nil, err
	}
	b, err := s.Batches.Open(ctx, tx, caller, batch.Proposal{
		Kind: resource.BatchStack, Leader: run, Entries: c.entries(),
		DryRun: run.Action == resource.PlanOnly, Preview: run.Options.Preview, AllowReplace: run.Options.AllowReplace,
		// A stop, a start or a check of one member does not depend on another's.
		KeepGoing: !run.Action.CarriesSpec() && !run.Action.Retires(),
	})
	if err != nil {
		return nil, c.blame(err)
	}
	return c.parts(b), s.fitQuota(ctx, tx, batch.Lead{Batch: b, Stack: d.Wanted, Run: run})
}

// compare gathers what the members' orders depend on.
func (s *Leader) compare(ctx context.Context, tx *store.Tx, d request.Draft, run *resource.Run) (comparison, error) {
	c := comparison{run: run, current: d.Current, wanted: d.Wanted, members: d.Members, again: asksNothingNew(d)}
	var err error
	c.live, err = madeMembers(ctx, tx.Queries, d.Wanted)
	if err != nil {
		return c, err
	}
	if run.Options.PromotedFrom != "" {
		c.counterparts, err = tx.MembersByKey(ctx, run.Options.PromotedFrom)
		if err != nil {
			return c, err
		}
	}
	if run.Options.Forced() {
		c.forcible, err = s.forcible(ctx, tx.Queries, c.live)
	}
	return c, err
}

// asksNothingNew reports whether a draft leaves a whole, sound stack as it is. A retry, or the apply of one that has
// failed, does only what is left to do.
func asksNothingNew(d request.Draft) bool {
	current := d.Current
	return current != nil && current.Applied && current.Settled != resource.Failed && current.Equal(d.Wanted.Spec) &&
		d.Order.Retries == nil && !d.Order.Reverts && d.Order.TTL == "" && d.Order.Schedule == nil
}

// forcible returns the keys of the members whose destroy can be forced.
func (s *Leader) forcible(
	ctx context.Context, q store.Queries, live map[string]*resource.Resource,
) (map[string]bool, error) {
	keys := map[string]bool{}
	for key, member := range live {
		_, err := s.Judge.WithForce(ctx, q, member)
		if err != nil && !resource.IsFinal(err) {
			return nil, err
		}
		keys[key] = err == nil
	}
	return keys, nil
}

// expect has a stack list, while a run lasts, the members that the run is to add.
func expect(ctx context.Context, tx *store.Tx, run *resource.Run, members []resource.Member) error {
	if run.Background {
		return nil
	}
	stack, err := tx.LockResource(ctx, run.ResourceID)
	if err != nil {
		return err
	}
	stack.Members = members
	return tx.SaveResource(ctx, stack)
}

// layout returns the members that a stack's Spec calls for, each after those that it follows.
func (s *Leader) layout(ctx context.Context, q store.Queries, stack *resource.Resource) ([]resource.Member, error) {
	bp, err := s.Catalog.BlueprintAt(ctx, q, stack.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	members, err := bp.ExpandPlain(blueprint.ReservedOf(stack, stack.Spec), stack.Inputs)
	listed := []resource.Member{}
	for _, member := range members {
		listed = append(listed, member.Listed())
	}
	return listed, err
}

// madeMembers returns a stack's members by key, without those whose names are only reserved.
func madeMembers(ctx context.Context, q store.Queries, stack *resource.Resource) (map[string]*resource.Resource, error) {
	live, err := q.MembersByKey(ctx, stack.Name)
	maps.DeleteFunc(live, func(_ string, member *resource.Resource) bool { return member.ReservedBy != "" })
	return live, err
}

// blame words a member's refusal for someone who asked its stack, which has other inputs.
func (c comparison) blame(err error) error {
	refused, ok := errors.AsType[*batch.Refusal](err)
	if !ok {
		return err
	}
	label, refusal := refused.Member, *refused.Cause
	for _, member := range c.members {
		if member.Key == refused.Member {
			label = member.Label()
		}
	}
	refusal.Message = fmt.Sprintf("The member %s is refused. %s", label, refusal.Message)
	if strings.HasPrefix(refusal.Field, "inputs") || strings.HasPrefix(refusal.Field, "references") {
		refusal.Field = "inputs"
	}
	if refusal.Code == resource.CodeProtected {
		refusal.Hint = "First lift the protection of " + c.wanted.Name + " and change nothing else, then ask again."
	}
	return &refusal
}

// parts returns what a batch that has just arrived says of each member.
func (c comparison) parts(b *resource.Batch) (parts []request.Part) {
	for _, member := range c.wanted.Members {
		part := request.Part{Member: member, Action: actionOf(c.run)}
		if live := c.live[member.Member]; live != nil {
			part.Charges = live.Charges
		}
		at := slices.IndexFunc(b.Items, func(item *resource.BatchItem) bool { return item.Member == member.Member })
		if at >= 0 {
			item := b.Items[at]
			part.Action, part.Reviews, part.Warnings = item.Action, item.Reviews, item.Warnings
			if item.Plan != nil {
				part.Cost, part.Charges = item.Plan.CostAfter, item.Plan.Charges
			}
		}
		parts = append(parts, part)
	}
	return parts
}
