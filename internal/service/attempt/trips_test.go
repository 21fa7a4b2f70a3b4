package attempt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

func TestAClaimBringsTheRevisionAndTheState(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	first := b.create("web")
	require.Equal(t, must(b.Revision(ctx, first.Lease, 0)), *first.Revision)
	require.Nil(t, first.State.Data)
	require.False(t, first.Revision.Delivers)

	state := work.State{Data: []byte(`{"version": 4, "serial": 1}`), Serial: 1}
	require.NoError(t, b.SaveState(ctx, first.Lease, state))
	require.NoError(t, b.svc.Store.InTx(ctx, func(tx *store.Tx) error {
		return tx.ClaimSecret(ctx, first.Resource.ID, store.Secret{Mount: "secret", Path: "rigger/apps/team-a/left"})
	}))
	second := b.takeOver(first.Lease)
	require.Equal(t, state.Data, second.State.Data)
	require.True(t, second.Revision.Delivers, "an earlier run's place must be cleared")

	b.svc.Secrets.Vault = nil
	require.Nil(t, b.takeOver(second.Lease).State, "a claim needs no Vault")
}

func TestTheEndOfARunBringsTheRestOfItsLogAndTimeline(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	for name, stored := range map[string][]string{"late": {"prepare"}, "twice": {"prepare", "prepare", "plan"}} {
		lease := b.create(name).Lease
		for _, step := range stored {
			require.NoError(t, b.Enter(ctx, lease, step))
		}
		lines := []resource.LogLine{{Seq: 1, Text: "first"}, {Seq: 2, Text: "last"}}
		require.NoError(t, b.Append(ctx, lease, lines[:1]))
		require.NoError(t, b.Finish(ctx, lease, work.Outcome{End: work.Cancelled, Step: "plan", Log: lines}))
		require.ErrorIs(t, b.Enter(ctx, lease, "plan"), work.ErrLeaseLost)

		require.Len(t, must(b.svc.Store.Log(ctx, lease.RunID, 0, 10)), 2)
		steps := must(b.svc.Store.Run(ctx, lease.RunID)).Steps
		require.Len(t, steps, 2)
		require.Equal(t, "plan", steps[1].Name)
	}
}

func TestAResultThatIsOvertakenKeepsItsAddress(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	lease := b.create("web").Lease
	named := work.Create{ID: createID, Address: "aws_instance.this", Data: []byte("named")}
	require.NoError(t, b.Intend(ctx, lease, work.Create{ID: createID, Data: []byte("planned")}))
	require.NoError(t, b.Complete(ctx, lease, named))
	require.NoError(t, b.Complete(ctx, lease, work.Create{ID: createID, Data: []byte("made")}))
	require.Equal(t, []work.Create{named}, must(b.Creates(ctx, lease)))
}

func TestAnApplyEndsWithItsAttemptThoughItsStepWasStoredLate(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	lease := b.create("web").Lease
	require.NoError(t, b.Enter(ctx, lease, "check"))
	b.begin(lease)
	require.NoError(t, b.Enter(ctx, lease, "apply"))
	next := b.takeOver(lease)
	require.WithinDuration(t, *next.Run.Steps[1].FinishedAt, *next.InterruptedAt, 0)
}
