package judge

import (
	"context"
	"slices"

	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// price gives a plan the costs that the gate judges, which are those while its instances run. It returns the resource
// with the objects that the plan found, and with those that it leaves.
func (s *Judge) price(
	ctx context.Context, q store.Queries, c Change, plan *resource.Plan,
) (found, planned *resource.Resource, err error) {
	plan.CostBefore, plan.CostAfter = costs(c.Run.Action, c.Held, c.Wanted)
	before, after := instancesIn(plan.Objects, c.Run, c.Wanted)
	was, will := c.Held.Charges, c.Held.Charges
	if !c.Run.Action.Powers() {
		was, will = chargesIn(s.Meters, plan.Objects, c.Wanted.Region)
		was = resource.WithDormant(was, c.Held.Charges, resource.PowerAmong(before))
		will = resource.WithDormant(will, c.Held.Charges, resource.PowerAmong(before))
	}
	found, err = s.holding(ctx, q, c.Held, before, was)
	if err != nil {
		return nil, nil, err
	}
	planned, err = s.holding(ctx, q, c.Wanted, after, will)
	if err != nil {
		return nil, nil, err
	}
	visible, err := s.Ledger.HasInstances(ctx, q, c.Wanted)
	if err != nil {
		return nil, nil, err
	}
	// An instance that is missing costs nothing, although its resource still asks for one.
	seen := func(view *resource.Resource, instances []resource.Instance) *resource.Cost {
		if visible && len(plan.Objects) > 0 && len(instances) == 0 && view.CanPower() {
			return price.WithoutInstances(view.Charges)
		}
		return view.Cost
	}
	switch {
	case len(was) > 0 || len(before) > 0:
		plan.CostBefore = seen(found, before)
	case len(will) > 0:
		plan.CostBefore = &resource.Cost{}
	}
	if c.Run.Action != resource.Destroy {
		plan.CostAfter = seen(planned, after)
	}
	plan.Charges = planned.Charges
	if len(after) > 0 {
		planned.Instances = after
	}
	had := found.Charges
	if c.Held.Owner != c.Wanted.Owner || !c.Held.Applied {
		had = nil
	}
	plan.Unpriced = unpriced(had, planned.Charges)
	return found, planned, nil
}

func (s *Judge) holding(
	ctx context.Context, q store.Queries, res *resource.Resource, instances []resource.Instance, charges []resource.Charge,
) (*resource.Resource, error) {
	view := *res
	view.Charges = charges
	if err := s.Ledger.Shape(ctx, q, &view); err != nil || len(instances) == 0 {
		return &view, err
	}
	return s.Ledger.With(ctx, q, &view, instances)
}

// showCosts turns the costs that the gate has judged into those that people compare.
func showCosts(c Change, plan *resource.Plan) {
	before, after := instancesIn(plan.Objects, c.Run, c.Wanted)
	will := resource.PowerAmong(after)
	if len(after) > 0 && c.Run.SetsPower(c.Wanted) {
		will = c.Wanted.WantedPower()
	}
	plan.CostBefore, plan.CostAfter, plan.CostWhileRunning =
		resource.Compare(plan.CostBefore, plan.CostAfter, resource.PowerAmong(before), will)
}

func chargesIn(meters price.Meters, objects []resource.Object, region string) (before, after []resource.Charge) {
	var found, left []price.Object
	for _, object := range objects {
		billed := price.Object{Address: object.Address, Type: object.Type, Values: object.Before}
		if object.InCloud() && object.Before != nil {
			found = append(found, billed)
		}
		// A restart makes the address unknown, but an instance that had one gets another.
		address, _ := object.Before["public_ip"].(string)
		billed.Values, billed.GetsAddress = object.After, object.GetsAddress || !object.Fresh && address != ""
		if object.InCloud() && object.After != nil {
			left = append(left, billed)
		}
	}
	return meters.Charges(region, found...), meters.Charges(region, left...)
}

// unpriced names what has no price, unless the change leaves all of that as it is and adds nothing beside it.
func unpriced(before, after []resource.Charge) (names []string) {
	had, _ := price.Beside(before)
	has, unknown := price.Beside(after)
	if has.MonthlyUSD <= had.MonthlyUSD &&
		!slices.ContainsFunc(unknown, func(charge resource.Charge) bool { return !slices.Contains(before, charge) }) {
		return nil
	}
	for _, charge := range unknown {
		names = append(names, charge.Address+" ("+charge.What+")")
	}
	return names
}

// instancesIn returns a plan's instances before and after. A new one counts as running, since it starts before it can
// be stopped.
func instancesIn(
	objects []resource.Object, run *resource.Run, wanted *resource.Resource,
) (before, after []resource.Instance) {
	vendor := wanted.Vendor()
	read := func(attributes map[string]any) resource.Instance { return vendor.Instance(attributes, wanted.Region) }
	for _, object := range objects {
		if object.Type == vendor.Machine.Type && object.Before != nil {
			before = append(before, read(object.Before))
		}
		if object.Type != vendor.Machine.Type || object.After == nil {
			continue
		}
		instance := read(object.After)
		switch instance.Power = read(object.Before).Power; {
		case object.Fresh:
			instance.Power = resource.PowerRunning
		case run.SetsPower(wanted):
			instance.Power = wanted.WantedPower()
		}
		after = append(after, instance)
	}
	return before, after
}
