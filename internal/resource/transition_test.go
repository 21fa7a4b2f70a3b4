package resource

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func plan(digest string, changes ...Change) *Plan {
	p := &Plan{Digest: digest, Changes: changes}
	p.Add, p.Change, p.Destroy = len(p.Addresses(Create, Replace)), len(p.Addresses(Update)), len(p.Losses())
	return p
}

func TestRunsKeepTheirInvariants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		now := time.Unix(0, 0)
		res := &Resource{Name: "web-1", Status: Ready, Settled: Ready, Applied: true, InstanceType: "t3.micro"}
		run := &Run{ID: "run", Status: RunQueued, Action: rapid.SampledFrom([]Action{Apply, Destroy, Stop, Start, Release}).Draw(t, "action")}
		moves := map[string]func() error{
			"claim":   func() error { return run.Claim(now) },
			"apply":   func() error { return run.BeginApply(now) },
			"requeue": func() error { return run.Requeue(now) },
			"hold":    func() error { return run.Hold(Approval{ExpiresAt: now.Add(3 * time.Minute)}, now) },
			"approve": func() error { return run.Decide(Caller{User: "a"}, Approved, Decision{}, nil, now) },
			"reject":  func() error { return run.Decide(Caller{User: "a"}, Rejected, Decision{}, nil, now) },
			"cancel":  func() error { return run.Cancel("a", now) },
			"fail":    func() error { return run.Finish(RunFailed, Errorf("x", "x"), now) },
			"succeed": func() error { return run.Finish(RunSucceeded, nil, now) },
		}
		actions := map[string]func(*rapid.T){}
		for name, move := range moves {
			actions[name] = func(t *rapid.T) {
				now = now.Add(time.Minute)
				before := *run
				err := move()
				if err != nil {
					require.Equal(t, before.Status, run.Status, "a refused move changes nothing")
				}
				if before.Status.Finished() {
					require.Error(t, err, "a finished run never moves")
				}
				if before.Status == RunWaiting && run.Status == RunQueued {
					require.Equal(t, "approve", name)
					require.True(t, now.Before(run.Approval.ExpiresAt))
				}
				if run.Status == RunApplying {
					require.True(t, before.Held(), "only a worker that holds the run applies it")
				}
				res.Track(run)
				require.Equal(t, run.Status.Finished(), run.FinishedAt != nil)
				require.Equal(t, run.Status.Finished(), res.ActiveRunID == "")
				require.Equal(t, res.ActiveRunID == "" && !res.Retired(), res.Allows(Apply) == nil)
				require.Contains(t, Statuses, res.Status)
				if run.Status != RunSucceeded {
					require.False(t, res.Retired())
					require.Equal(t, run.Status == RunFailed && run.AppliedAt != nil, res.Settled == Failed, "only a run that began to apply can spoil a resource")
					require.True(t, res.Settled != Failed || res.Error != nil, "a failure has its reason")
				}
			}
		}
		t.Repeat(actions)
	})
}

func TestTheTimelineStaysShort(t *testing.T) {
	run := &Run{Status: RunQueued}
	for range 100 {
		require.NoError(t, run.Claim(time.Now()))
		run.Enter("prepare", time.Now())
	}
	require.Len(t, run.Steps, maxSteps)
	require.True(t, run.Steps[0].Failed)
	require.Equal(t, Step{Name: "prepare", Attempt: 100, StartedAt: run.Steps[maxSteps-1].StartedAt}, run.Steps[maxSteps-1])
}

func TestNoLossPassesTheGateUnasked(t *testing.T) {
	change := rapid.Custom(func(t *rapid.T) Change {
		return Change{
			Address: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "address"),
			Action:  rapid.SampledFrom([]ChangeAction{Create, Update, Replace, Delete}).Draw(t, "action"),
		}
	})
	changes := rapid.SliceOfNDistinct(change, 0, 3, func(c Change) string { return c.Address })
	rapid.Check(t, func(t *rapid.T) {
		approved, next := plan("approved", changes.Draw(t, "approved")...), plan("next", changes.Draw(t, "next")...)
		res := &Resource{Spec: Spec{Protected: rapid.Bool().Draw(t, "protected")}}
		run := &Run{Action: Apply, Plan: approved, Approval: &Approval{Kind: Confirmation, PlanDigest: "approved", Decision: Approved}}
		if rapid.Bool().Draw(t, "resumed") {
			run.AppliedAt = new(time.Now())
		}
		needed, err := Gate(res, run, next, nil)
		switch {
		case len(next.Losses()) == 0:
			require.Nil(t, needed)
			require.NoError(t, err)
		case res.Protected:
			require.Equal(t, CodeProtected, CodeOf(err))
		case needed == nil:
			require.NotNil(t, run.AppliedAt)
			require.Subset(t, approved.Losses(), next.Losses())
		}

		if needed, err = Gate(res, run, approved, Demand(nil, Signoff{Owner: "team-a"}, "It is dear.")); err == nil {
			require.Equal(t, Review, needed.Kind, "a confirmation never stands in for a review")
		}
	})
}

func TestAStopAfterARestoredStateDoesNotFailTheResource(t *testing.T) {
	res := Resource{Applied: true, Settled: Ready, Power: PowerStopped, UnsettledAt: new(time.Now())}
	res.Track(&Run{Action: Stop, Status: RunSucceeded})
	require.Equal(t, Stopped, res.Status)
}
