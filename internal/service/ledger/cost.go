package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// noteAsked gives an appraised resource the cost that its run is to leave, if that is known and differs.
// That of a create is given even if it is nothing, so that free is told from unknown.
func (s *Ledger) noteAsked(ctx context.Context, q store.Queries, res *resource.Resource, run *resource.Run) error {
	asked, err := s.costAfter(ctx, q, res, run)
	billed := res.Billed()
	creates := !res.Applied && run.Action.Creates()
	if !creates && asked != nil && billed != nil && asked.MonthlyUSD == billed.MonthlyUSD {
		asked = nil
	}
	res.AskedCost = asked
	return err
}

// costAfter returns what will be billed once an unfinished run has succeeded. Without a plan, only an instance tells.
func (s *Ledger) costAfter(
	ctx context.Context, q store.Queries, res *resource.Resource, run *resource.Run,
) (*resource.Cost, error) {
	switch plan := run.Plan; {
	case run.Status.Finished(), run.Options.Edit != nil:
		return nil, nil
	case run.Action == resource.Destroy:
		return &resource.Cost{}, nil
	case res.IsStack() && run.Action.Powers():
		return nil, nil
	case run.Action == resource.Stop:
		return res.Cost.At(resource.PowerStopped), nil
	case run.Action == resource.Start:
		return res.Cost, nil
	case plan != nil && plan.CostWhileRunning:
		return plan.CostAfter.At(resource.PowerStopped), nil
	case plan != nil:
		return plan.CostAfter, nil
	case !res.CanPower() || !run.Action.CarriesSpec():
		return nil, nil
	}
	wanted, err := s.At(ctx, q, res, run.Revision)
	if err != nil || res.Power != resource.PowerAbsent && wanted.InstanceType == res.InstanceType {
		return nil, err
	}
	return wanted.Cost.At(wanted.WantedPower()), nil
}

// Shape gives a resource the type, cost and dependencies that its Spec asks for. Only a plan tells what a Spec does to
// the other objects, so they count as they are.
func (s *Ledger) Shape(ctx context.Context, q store.Queries, res *resource.Resource) error {
	bp, err := s.Catalog.BlueprintAt(ctx, q, res.BlueprintDigest)
	if err != nil {
		return err
	}
	prices, err := s.PriceTable(ctx, q)
	if err != nil {
		return err
	}
	// A stack may give a member another blueprint, and has its own cost from its members.
	if res.IsMember() {
		res.Blueprint = bp.Name
	}
	if !bp.IsStack() {
		res.InstanceType = bp.InstanceType(res.Inputs)
		res.Charges = prices.Price(res.Vendor(), res.Charges)
		res.Cost = prices.Cost(res.Vendor(), res.AskedInstances(), res.Charges)
	}
	res.DependsOn = nil
	for _, reference := range res.References {
		name, _, _ := strings.Cut(reference, ".")
		res.DependsOn = append(res.DependsOn, name)
	}
	slices.Sort(res.DependsOn)
	res.DependsOn = slices.Compact(res.DependsOn)
	return nil
}

// At returns a copy of res as one of its revisions asks for it, whatever type and cost exist.
func (s *Ledger) At(
	ctx context.Context, q store.Queries, res *resource.Resource, number int,
) (*resource.Resource, error) {
	revised := *res
	if number == res.Revision {
		return &revised, s.Shape(ctx, q, &revised)
	}
	revision, err := q.Revision(ctx, res.ID, number)
	if err != nil {
		return nil, store.Missing(err, "revision", fmt.Sprint(number))
	}
	revised.Revision, revised.Spec = number, revision.Spec
	return &revised, s.Shape(ctx, q, &revised)
}

// Appraise makes a resource's type, power and cost those of its instances. Without any it shows the type that was
// asked for. What does not exist costs nothing, and neither does what a run that is underway has yet to report.
func (s *Ledger) Appraise(ctx context.Context, q store.Queries, res *resource.Resource, underway bool) error {
	if err := s.Shape(ctx, q, res); err != nil {
		return err
	}
	if res.IsStack() {
		return s.Survey(ctx, q, res)
	}
	res.AskedUSD, res.Power = max(res.AskedMonthly(), res.Watch.UnseenUSD), ""
	visible, err := s.HasInstances(ctx, q, res)
	if err != nil {
		return err
	}
	var instances []resource.Instance
	switch {
	case visible && res.Instances != nil:
		instances = res.Instances
	case res.Exists():
		instances = res.AskedInstances()
	}
	if len(instances) == 0 {
		unreported := underway && !res.Applied && len(res.Charges) == 0
		if res.CanPower() {
			res.Power, res.Cost = resource.PowerAbsent, price.WithoutInstances(res.Charges)
		} else if !res.Exists() || unreported {
			res.Cost = &resource.Cost{}
		}
		return nil
	}
	actual, err := s.With(ctx, q, res, instances)
	if err != nil {
		return err
	}
	res.Power, res.Cost = resource.PowerAmong(instances), actual.Cost
	if res.CanPower() {
		res.InstanceType = instances[0].Type
	}
	return nil
}

// HasInstances tells a blueprint whose instances a state shows from one that has none, or leaves them to a scaling
// group.
func (s *Ledger) HasInstances(ctx context.Context, q store.Queries, res *resource.Resource) (bool, error) {
	bp, err := s.Catalog.BlueprintAt(ctx, q, res.BlueprintDigest)
	return err == nil && slices.Contains(bp.ResourceTypes(), res.Vendor().Machine.Type), err
}

// With returns a resource as if just these instances had been asked for, so that a quota can judge them.
func (s *Ledger) With(
	ctx context.Context, q store.Queries, res *resource.Resource, instances []resource.Instance,
) (*resource.Resource, error) {
	prices, err := s.PriceTable(ctx, q)
	if err != nil {
		return nil, err
	}
	var types []string
	for _, instance := range instances {
		types = append(types, cmp.Or(instance.Type, price.NotKnownYet))
	}
	view := *res
	view.InstanceType, view.Halted = strings.Join(types, ", "), resource.PowerAmong(instances) != resource.PowerRunning
	view.Cost = prices.Cost(res.Vendor(), instances, res.Charges)
	return &view, nil
}
