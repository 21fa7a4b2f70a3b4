package service

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// noteAsked gives an appraised resource the cost that its run is to leave, if that is known and differs.
// That of a create is given even if it is nothing, so that free is told from unknown.
func (s *Service) noteAsked(ctx context.Context, q store.Queries, res *resource.Resource, run *resource.Run) error {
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
func (s *Service) costAfter(
	ctx context.Context, q store.Queries, res *resource.Resource, run *resource.Run,
) (*resource.Cost, error) {
	switch plan := run.Plan; {
	case run.Status.Finished(), run.Options.Edit != nil:
		return nil, nil
	case run.Action == resource.Destroy:
		return &resource.Cost{}, nil
	case run.Action == resource.Stop:
		return res.Cost.At(resource.PowerStopped), nil
	case run.Action == resource.Start:
		return res.Cost, nil
	case plan != nil && plan.CostWhileRunning:
		return plan.CostAfter.At(resource.PowerStopped), nil
	case plan != nil:
		return plan.CostAfter, nil
	case res.InstanceType == "" || !run.Action.CarriesSpec():
		return nil, nil
	}
	wanted, err := s.at(ctx, q, res, run.Revision)
	if err != nil || res.Power != resource.PowerAbsent && wanted.InstanceType == res.InstanceType {
		return nil, err
	}
	return wanted.Cost.At(wanted.WantedPower()), nil
}
