package cli

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/client"
)

// readsAtOnce is how many of a batch's runs or resources are read side by side.
const readsAtOnce = 8

// shownPlan is the plan of an item, which a run has in full.
type shownPlan struct {
	item  client.BatchItem
	runID string
	plan  *client.Plan
}

// writePlans writes the plans that say something and have not been shown. above makes room for each.
func (w *batchWatcher) writePlans(ctx context.Context, above func(write func())) error {
	due := w.unshownPlans()
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(readsAtOnce)
	for _, one := range due {
		if one.runID == "" || one.item.Concealed {
			continue
		}
		reads.Go(func() error {
			run, err := w.api.Run(ctx, one.runID)
			if err == nil && run.Plan != nil {
				one.plan = run.Plan
			}
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	for _, one := range due {
		if !one.item.Unplanned {
			w.plans[one.item.Name] = one.plan
		}
		if one.item.Unplanned || one.item.Status == client.ItemWaiting || saysSomething(one.plan) {
			above(func() { w.log.itemPlan(one.item, one.plan) })
		}
	}
	return nil
}

// directly stands for the room that a live view makes, where there is none.
func directly(write func()) { write() }

func (w *batchWatcher) unshownPlans() (due []*shownPlan) {
	for _, item := range w.batch.Items {
		one := &shownPlan{item: item, runID: item.PlanRunID, plan: madePlan(item)}
		key := item.Name + " " + item.PlanRunID
		switch {
		// A run that waits for itself has the plan that is asked about.
		case item.Status == client.ItemWaiting && item.RunID != "" && w.batch.Approval != nil:
			one.runID, one.item.Unplanned = item.RunID, false
			w.shown[key] = true
			key += " " + w.batch.Approval.PlanDigest
		case item.Unplanned:
			one.runID, one.plan = "", item.Plan
		// A batch of one makes no plan first.
		case item.PlanRunID == "" && item.Status == client.ItemSucceeded && w.showPlans:
			one.runID = item.RunID
		case one.plan == nil:
			continue
		// Only the whole plan has inputs and outputs. A rollout has too many to read those that nobody must approve.
		case w.batch.Kind == client.BatchRollout && len(item.Reviews) == 0 && !saysSomething(one.plan):
			continue
		}
		if !w.shown[key] {
			w.shown[key] = true
			due = append(due, one)
		}
	}
	return due
}

// madePlan returns an item's plan, or nil while it has only an estimate.
func madePlan(item client.BatchItem) *client.Plan {
	if item.Plan == nil || item.Plan.Digest == "" {
		return nil
	}
	return item.Plan
}

func saysSomething(plan *client.Plan) bool {
	if plan == nil {
		return false
	}
	return !plan.Empty() || len(plan.Warnings)+len(providerMoves(plan))+len(plan.Inputs)+len(plan.Outputs) > 0
}

func (s *screen) itemPlan(item client.BatchItem, plan *client.Plan) {
	s.say(bold, "%s%s", item.Name, when(item.Environment != "", " in "+item.Environment))
	switch {
	case item.Concealed:
		s.say(dim, "Its plan is for %s.", who(item.Owner))
	case item.Unplanned && plan != nil:
		s.values("It is planned at its turn, with these inputs:", plan.Inputs)
		s.say(plain, "Estimated cost a month: %s", price(plan.CostAfter))
	case item.Unplanned:
		s.say(dim, "It is planned at its turn.")
	case plan == nil:
		s.say(dim, "It needs no plan.")
	default:
		s.plan(plan)
	}
	s.write("\n")
}
