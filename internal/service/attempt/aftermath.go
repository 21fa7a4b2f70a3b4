package attempt

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// saw makes the resource show what exists, and the run what it did.
func (c *Control) saw(ctx context.Context, t turn, found work.Aftermath) error {
	res, run, was := t.res, t.run, t.held.Resource
	res.Observe(&found.Observation)
	left, err := c.underOwnVersion(ctx, t, slices.Concat(found.Done, found.Lists))
	if err != nil {
		return err
	}
	done, lists := left[:len(found.Done)], left[len(found.Done):]
	res.Watch.Left = resource.Drift{Changes: res.Watch.Left}.With(done).With(lists).Changes
	if err := c.svc.Ledger.Appraise(ctx, t.Queries, res, true); err != nil {
		return err
	}
	run.Effects = append(resource.Effects(found.Done), invocationEffects(run)...)
	if found.Doubt != nil {
		noteDoubt(t, *found.Doubt)
	}
	if found.Unsure {
		run.Effects = append(run.Effects, "Rigger could not tell how much of the plan was applied.")
	}
	switch {
	case !res.CanPower():
	case res.Power == was.Power && (res.InstanceType == was.InstanceType || res.Power == resource.PowerAbsent):
	case res.Power == resource.PowerAbsent:
		run.Effects = append(run.Effects, "The instance is gone.")
	default:
		run.Effects = append(run.Effects, fmt.Sprintf("The instance is now %s, as %s.", res.Power, res.InstanceType))
	}
	// A create that the journal still holds may have made an object which no state shows yet.
	creates, err := t.Creates(ctx, res.ID)
	if err != nil {
		return err
	}
	run.Undone = len(run.Effects) == 0 && len(creates) == 0
	run.Effects = append(run.Effects, sideEffects(was, res, found.Restarted)...)
	if err := t.SaveResource(ctx, res); err != nil {
		return err
	}
	return t.SaveRun(ctx, run)
}

// noteDoubt has the run and its resource say why the secrets may be wrong, or the resource stop saying so.
func noteDoubt(t turn, doubt string) {
	t.res.Watch.Doubt = doubt
	if doubt != "" {
		t.run.Effects = append(t.run.Effects, doubt)
	}
}

// sideEffects says what a restart has done that cannot be put back.
func sideEffects(was, is *resource.Resource, restarted bool) (sentences []string) {
	if restarted && is.Power == resource.PowerRunning && is.InstanceType == was.InstanceType {
		// The worker's own words, which go before these, name the type.
		sentences = append(sentences, "The instance was restarted.")
	}
	before, _ := was.Outputs["public_ip"].(string)
	after, _ := is.Outputs["public_ip"].(string)
	if before != "" && after != "" && before != after {
		sentences = append(sentences, fmt.Sprintf("Its public address has changed from %s to %s.", before, after))
	}
	return sentences
}

// presumeTheWorst stands in for saw when the worker could not look. The run keeps its share of the quota until
// somebody has.
func presumeTheWorst(ctx context.Context, t turn) error {
	res, run := t.res, t.run
	if run.AppliedAt == nil || run.Action == resource.Adopt {
		return nil
	}
	claimed, err := t.Claimed(ctx, run.ID)
	res.Watch.UnseenUSD = max(res.Watch.UnseenUSD, claimed)
	run.Undone = false
	run.Effects = []string{"Rigger could not look at what it left, so the resource may not be as shown."}
	if run.Plan != nil && res.Applied {
		noteDoubt(t, cmp.Or(resource.DoubtOver(run.Plan.SecretsLeft(nil)), res.Watch.Doubt))
	}
	return err
}
