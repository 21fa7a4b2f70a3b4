package request

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

// defaultManager stands for a tool that does not name itself.
const defaultManager = "api"

// declared turns a declaration into the apply that it stands for, in which all that was left out is given its default.
// base is what it is compared with, and nil if the name is free.
func declared(order Order, base *resource.Resource, rules *policy.Policy) Order {
	order.Declared = nil
	if base == nil {
		return order
	}
	inputs, references := map[string]any{}, map[string]string{}
	for name := range base.Inputs {
		inputs[name] = nil
	}
	for name := range base.References {
		references[name] = ""
	}
	for name, reference := range order.References {
		name = spelt(name, slices.Collect(maps.Keys(inputs)))
		references[name] = reference
		delete(inputs, name)
	}
	maps.Copy(inputs, order.Inputs)
	for name, value := range order.Inputs {
		// A pull request has made it null, and the declaration says the same.
		held, set := base.Inputs[name]
		if set && held == nil && value == nil {
			inputs[name] = resource.Null{}
		}
	}
	order.Inputs, order.References = inputs, references
	order.Description = cmp.Or(order.Description, new(""))
	order.Component, order.System = cmp.Or(order.Component, new("")), cmp.Or(order.System, new(""))
	order.Tags, order.Ignore = append([]string{}, order.Tags...), append([]string{}, order.Ignore...)
	order.SharedWith = append([]string{}, order.SharedWith...)
	order.Deliver = cmp.Or(order.Deliver, &resource.Deliver{})

	lifetime, err := resource.ParseDuration("ttl", order.TTL)
	switch {
	case err == nil && base.ExpiresAt != nil && resource.FormatDuration(lifetime) == base.TTL,
		order.TTL == resource.Never && base.ExpiresAt == nil:
		order.TTL = ""
	// Where every resource must expire, the default is the expiry that it has.
	case order.TTL == "" && base.ExpiresAt != nil && rules.Limits(base.Scope()).MaxTTL == 0:
		order.TTL = resource.Never
	}
	order.Schedule = cmp.Or(order.Schedule, &resource.Schedule{})
	if schedule, err := order.Schedule.Normalize(); err == nil && resource.SameJSON(schedule, base.Schedule) {
		order.Schedule = nil
	}
	return order
}

// underway returns the resource as its active apply will leave it, and that run. Without one it returns current.
func (s *Desk) underway(
	ctx context.Context, tx *store.Tx, current *resource.Resource,
) (*resource.Resource, *resource.Run, error) {
	if current == nil || current.ActiveRunID == "" {
		return current, nil, nil
	}
	run, err := tx.Run(ctx, current.ActiveRunID)
	if err != nil || run.Action != resource.Apply || current.Previewing || run.Options.Edit != nil {
		return current, nil, err
	}
	coming, err := s.Ledger.At(ctx, tx.Queries, current, run.Revision)
	if err != nil {
		return nil, nil, err
	}
	coming.ActiveRunID = ""
	return coming, run, run.Timing.With(coming, run.CreatedAt)
}

// declare starts a run only if a declaration asks for something that neither is so nor is on its way. The submission
// then has no run, or the one that is under way.
func (s *Desk) declare(
	ctx context.Context, tx *store.Tx, caller resource.Caller, current *resource.Resource, order Order,
) (*resource.Submission, error) {
	tool, err := resource.ParseManager(order.Declared.ManagedBy)
	if err == nil && current != nil {
		err = access.MayChange(caller, current)
	}
	if err = cmp.Or(err, order.Declared.Admits(order.Name, current)); err != nil {
		return nil, err
	}
	accepted, err := s.alreadyAsked(ctx, tx, caller, current, order)
	if accepted == nil && err == nil {
		accepted, err = s.submit(ctx, tx, caller, current, order)
	}
	if err != nil {
		return nil, err
	}
	return accepted, noteManager(ctx, tx, caller, accepted.Resource, tool)
}

// noteManager records the tool that declares a locked resource.
func noteManager(ctx context.Context, tx *store.Tx, caller resource.Caller, res *resource.Resource, tool string) error {
	tool = cmp.Or(tool, defaultManager)
	if res.ManagedBy == tool {
		return nil
	}
	res.ManagedBy = tool
	entry := resource.AuditEntry{Action: "resource.settings", Resource: res.Name, Detail: "managed by " + tool}
	return errors.Join(tx.SaveResource(ctx, res), tx.Audit(ctx, caller, entry))
}

// alreadyAsked returns nil unless a declaration needs no new run.
func (s *Desk) alreadyAsked(
	ctx context.Context, tx *store.Tx, caller resource.Caller, current *resource.Resource, order Order,
) (*resource.Submission, error) {
	base, run, err := s.underway(ctx, tx, current)
	if err != nil || base == nil || run == nil && (!base.Applied || base.Settled == resource.Failed) {
		return nil, err
	}
	idle := *base
	// A stop or a start changes nothing that is declared.
	if idle.Status == resource.Stopping || idle.Status == resource.Starting {
		idle.ActiveRunID = ""
	}
	d, err := s.draft(ctx, tx, caller, &idle, order)
	if err != nil || !base.Equal(d.Wanted.Spec) || d.Order.TTL != "" || d.Order.Schedule != nil {
		return nil, err
	}
	if len(d.Moves) > 0 && (run == nil || !run.Options.Upgrade) {
		return nil, nil
	}
	return &resource.Submission{Resource: current, Run: run}, nil
}
