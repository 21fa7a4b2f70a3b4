package service

import (
	"context"
	"fmt"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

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
		if err := a.service.Ledger.Appraise(ctx, tx.Queries, res, true); err != nil {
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
