package request

import (
	"context"
	"fmt"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Place is where an order stands in its batch.
type Place struct {
	BatchID string
	// Early is set before its turn, when it is only checked and planned.
	Early bool
	// Ahead has, by name, what is to come of each resource whose turn comes first.
	Ahead map[string]Coming
	// StackFollows is set if it is the stack that has others' turns before its own.
	StackFollows bool

	clearance *resource.Clearance
	providers resource.Providers
}

func (p Place) mark(run *resource.Run) {
	run.BatchID, run.Clearance, run.Providers = p.BatchID, p.clearance, p.providers
	if p.Early {
		run.OnlyPlan()
		run.Options.AfterOthers = len(p.Ahead) > 0 || p.StackFollows
	}
}

// Item is the draft of an order of a batch.
type Item struct {
	*Draft
	// Unchanged is set if the order only asks for what is so already.
	Unchanged bool

	drafter     *drafter
	declaration *resource.Declaration
}

// Item drafts a normalised order that has a Place, and leaves its name locked.
func (s *Desk) Item(ctx context.Context, tx *store.Tx, caller resource.Caller, order Order) (*Item, error) {
	current, err := tx.LockName(ctx, order.Name)
	if err != nil {
		return nil, err
	}
	d, err := s.draft(ctx, tx, caller, current, order)
	if err != nil {
		return nil, err
	}
	item := &Item{Draft: &d.Draft, drafter: d}
	if order.Member == nil {
		item.declaration = order.Declared
	}
	insists := order.Declared == nil && !order.Upgrade || order.Member != nil && order.Member.Anyway
	item.Unchanged = !insists && d.asksNothingNew()
	if d.ByPullRequest {
		return item, d.Proposable()
	}
	return item, nil
}

func (d *drafter) asksNothingNew() bool {
	current := d.Current
	sound := current != nil && current.Applied && current.Settled != resource.Failed && current.UnsettledAt == nil
	return sound && current.Equal(d.Wanted.Spec) && d.Order.TTL == "" && d.Order.Schedule == nil &&
		len(d.Moves)+len(d.Deferred) == 0
}

// Sighting returns how the draft has found the resource.
func (i *Item) Sighting() resource.Sighting {
	seen := resource.Sighting{ResourceID: i.Wanted.ID, Blueprint: i.Wanted.BlueprintDigest}
	if i.Current != nil {
		seen.Revision = i.Current.Revision
	}
	return seen
}

// Foresee returns the estimate of an apply, and the reviews that are sure to be due. It refuses what the gate is sure to.
func (i *Item) Foresee(ctx context.Context) (estimate *resource.Plan, _ []resource.Signoff, err error) {
	d, wanted := i.drafter, *i.Wanted
	if d.Order.Action == resource.Apply {
		estimate, err = d.Judge.Estimate(ctx, d.tx.Queries, d.Current, d.Wanted, d.Deferred)
		if err != nil {
			return nil, nil, err
		}
		wanted.Cost = estimate.CostAfter
	}
	run := NewRun(ctx, d.caller, d.comparable(), d.Wanted, d.Order)
	run.BatchID = d.Order.Place.BatchID
	verdict, err := d.Judge.Forecast(ctx, d.tx.Queries, run, d.Current, &wanted)
	return estimate, verdict.Reviews, err
}

// Reserve holds the name of a new resource for the batch.
func (i *Item) Reserve(ctx context.Context) error {
	d := i.drafter
	if d.Current != nil || d.reserved != nil {
		return nil
	}
	if err := d.tx.InsertResource(ctx, d.Wanted); err != nil {
		return err
	}
	_, err := d.reserve(ctx)
	return err
}

// reserve stores what is wanted as a record that only holds its name and its share of the quota.
func (d *drafter) reserve(ctx context.Context) (*resource.Resource, error) {
	res := new(*d.Wanted)
	res.ReservedBy, res.ExpiresAt, res.Schedule, res.ScheduledAt = d.Order.Place.BatchID, nil, nil, nil
	if err := d.Ledger.Appraise(ctx, d.tx.Queries, res, true); err != nil {
		return nil, err
	}
	return res, d.tx.SaveResource(ctx, res)
}

// Unreserve frees a name, if a batch still holds it.
func (s *Desk) Unreserve(ctx context.Context, tx *store.Tx, batchID, name string) error {
	res, err := tx.LockName(ctx, name)
	if err != nil || res == nil || res.ReservedBy != batchID {
		return err
	}
	if err := s.Ledger.MakeWay(ctx, tx, res, resource.Destroy); err != nil {
		return err
	}
	res.Status, res.Settled, res.NeverCreated = resource.Destroyed, resource.Destroyed, true
	return tx.SaveResource(ctx, res)
}

// Plan queues the run that plans an early order.
func (i *Item) Plan(ctx context.Context) (*resource.Run, error) {
	accepted, err := i.drafter.queue(ctx)
	if err != nil {
		return nil, err
	}
	return accepted.Run, nil
}

// Start queues the run of the order's turn. It keeps to the providers of its plan, if those are given.
func (i *Item) Start(
	ctx context.Context, clearance *resource.Clearance, providers resource.Providers,
) (*resource.Run, error) {
	i.Order.Place.clearance, i.Order.Place.providers = clearance, providers
	accepted, err := i.drafter.queue(ctx)
	if err != nil {
		return nil, err
	}
	return accepted.Run, i.noteManager(ctx, accepted.Resource)
}

// Pass is Start for an order that is Unchanged.
func (i *Item) Pass(ctx context.Context) error { return i.noteManager(ctx, i.Current) }

func (i *Item) noteManager(ctx context.Context, res *resource.Resource) error {
	if i.declaration == nil {
		return nil
	}
	tool, err := resource.ParseManager(i.declaration.ManagedBy)
	if err != nil {
		return err
	}
	return noteManager(ctx, i.drafter.tx, i.drafter.caller, res, tool)
}

func noSuchOutput(field, source, key string, outputs []string) error {
	hint := "A sensitive output passes only to a sensitive input within its stack."
	if len(outputs) > 0 {
		hint = fmt.Sprintf("Did you mean %q? %s", resource.Nearest(key, outputs), hint)
	}
	return resource.Invalid(field, "%s has no output %.80q.", source, key).WithHint("%s", hint)
}
