package service

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// appraise makes a resource's type, power and cost those of its instances. Without any it shows the type that was
// asked for. What does not exist costs nothing, and neither does what a run that is underway has yet to report.
func (s *Service) appraise(ctx context.Context, q store.Queries, res *resource.Resource, underway bool) error {
	if err := s.shape(ctx, q, res); err != nil {
		return err
	}
	res.AskedUSD, res.Power = max(res.AskedMonthly(), res.Watch.UnseenUSD), ""
	instances := res.Instances
	if visible, err := s.hasInstances(ctx, q, res); err != nil {
		return err
	} else if instances == nil || !visible {
		instances = presumed(res)
	}
	if len(instances) == 0 {
		unreported := underway && !res.Applied && len(res.Charges) == 0
		if res.InstanceType != "" {
			res.Power, res.Cost = resource.PowerAbsent, price.Total(true, &resource.Cost{}, res.Charges)
		} else if !res.Exists() || unreported {
			res.Cost = &resource.Cost{}
		}
		return nil
	}
	actual, err := s.with(ctx, q, res, instances)
	if err != nil {
		return err
	}
	if res.Power, res.Cost = resource.PowerAmong(instances), actual.Cost; res.InstanceType != "" {
		res.InstanceType = instances[0].Type
	}
	return nil
}

// hasInstances tells a blueprint whose instances a state shows from one that has none, or leaves them to a scaling group.
func (s *Service) hasInstances(ctx context.Context, q store.Queries, res *resource.Resource) (bool, error) {
	bp, err := s.BlueprintAt(ctx, q, res.BlueprintDigest)
	return err == nil && slices.Contains(bp.ResourceTypes(), res.Vendor().Machine.Type), err
}

// presumed returns the instance that a resource has if it is as asked.
func presumed(res *resource.Resource) []resource.Instance {
	if res.InstanceType == "" || !res.Exists() {
		return nil
	}
	return []resource.Instance{{Type: res.InstanceType, Region: res.Region, Power: res.WantedPower()}}
}

// with returns a resource as if just these instances had been asked for, so that a quota can judge them.
func (s *Service) with(ctx context.Context, q store.Queries, res *resource.Resource, instances []resource.Instance) (*resource.Resource, error) {
	prices, err := s.priceTable(ctx, q)
	if err != nil {
		return nil, err
	}
	view, total, priced := *res, resource.Cost{}, true
	power := resource.PowerAmong(instances)
	var types []string
	for _, instance := range instances {
		types = append(types, cmp.Or(instance.Type, "(not known yet)"))
		switch cost := prices.Monthly(res.Vendor(), instance.Region, instance.Type); {
		case instance.Power == resource.PowerStopped && power == resource.PowerRunning:
			// It is not billed, and the resource as a whole does not count as stopped.
		case cost == nil:
			priced = false
		default:
			total.MonthlyUSD = math.Round((total.MonthlyUSD+cost.MonthlyUSD)*100) / 100
			total.Approximate = total.Approximate || cost.Approximate
		}
	}
	view.InstanceType, view.Halted, view.Cost = strings.Join(types, ", "), power != resource.PowerRunning, nil
	if priced {
		view.Cost = price.Total(true, &total, res.Charges)
	}
	return &view, nil
}

// Aftermath is what a run that began to apply has left, by the time that it ends early or waits again.
type Aftermath struct {
	resource.Observation
	// Done is the part of its plan that came about.
	Done []resource.Change
	// Lists holds the lists of blocks that Done reaches into, whole and as they are now.
	Lists []resource.Change
	// Unsure is set if only the instances could be looked at.
	Unsure bool
	// Restarted is set if the run stopped an instance, and then put it back as it had found it.
	Restarted bool
}

// Saw makes the resource show what exists, and the run what it did.
func (a *Attempt) Saw(ctx context.Context, found Aftermath) error {
	err := a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		res.Observe(&found.Observation)
		res.Watch.Left = resource.Drift{Changes: res.Watch.Left}.With(found.Done).With(found.Lists).Changes
		if err := a.service.appraise(ctx, tx.Queries, res, true); err != nil {
			return err
		}
		run.Effects = resource.Effects(found.Done)
		if found.Unsure {
			run.Effects = append(run.Effects, "Rigger could not tell how much of the plan was applied.")
		}
		switch was := a.Resource; {
		case res.InstanceType == "" || res.Power == was.Power && (res.InstanceType == was.InstanceType || res.Power == resource.PowerAbsent):
		case res.Power == resource.PowerAbsent:
			run.Effects = append(run.Effects, "The instance is gone.")
		default:
			run.Effects = append(run.Effects, fmt.Sprintf("The instance is now %s, as %s.", res.Power, res.InstanceType))
		}
		// A create that the journal still holds may have made an object which no state shows yet.
		creates, err := tx.Creates(ctx, res.ID)
		if err != nil {
			return err
		}
		run.Undone = len(run.Effects) == 0 && len(creates) == 0
		run.Effects = append(run.Effects, sideEffects(a.Resource, res, found.Restarted)...)
		if err := tx.SaveResource(ctx, res); err != nil {
			return err
		}
		return tx.SaveRun(ctx, run)
	})
	a.saw = err == nil
	return err
}

// sideEffects says what a restart has done that cannot be put back.
func sideEffects(was, is *resource.Resource, restarted bool) (sentences []string) {
	if restarted && is.Power == resource.PowerRunning && is.InstanceType == was.InstanceType {
		sentences = append(sentences, "The instance was restarted, and is running on its old type, "+is.InstanceType+".")
	}
	before, _ := was.Outputs["public_ip"].(string)
	after, _ := is.Outputs["public_ip"].(string)
	if before != "" && after != "" && before != after {
		sentences = append(sentences, fmt.Sprintf("Its public address has changed from %s to %s.", before, after))
	}
	return sentences
}

// presumeTheWorst stands in for Saw when the worker could not look. The run keeps its share of the quota until
// somebody has.
func (a *Attempt) presumeTheWorst(ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run) error {
	if a.saw || run.AppliedAt == nil || run.Action == resource.Adopt {
		return nil
	}
	claimed, err := tx.Claimed(ctx, run.ID)
	res.Watch.UnseenUSD = max(res.Watch.UnseenUSD, claimed)
	run.Undone = false
	run.Effects = []string{"Rigger could not look at what it left, so the resource may not be as shown."}
	return err
}
