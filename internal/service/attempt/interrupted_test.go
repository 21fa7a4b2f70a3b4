package attempt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/work"
)

func TestAClaimSaysWhenTheUnfinishedApplyEnded(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	requeued := func(lease work.Lease) *work.Claim {
		require.NoError(t, b.Finish(ctx, lease, work.Outcome{End: work.Requeued}))
		return b.next()
	}
	for name, interrupt := range map[string]func(work.Lease) *work.Claim{"requeued": requeued, "silent": b.takeOver} {
		first := b.create(name)
		require.Nil(t, first.InterruptedAt)
		require.NoError(t, b.Enter(ctx, first.Lease, "apply"))
		b.begin(first.Lease)

		second := interrupt(first.Lease)
		ended := *second.Run.Steps[0].FinishedAt
		require.True(t, ended.After(*second.Resource.UnsettledAt))
		require.WithinDuration(t, ended, *second.InterruptedAt, 0, name)

		require.NoError(t, b.Enter(ctx, second.Lease, "recover"))
		third := interrupt(second.Lease)
		require.WithinDuration(t, ended, *third.InterruptedAt, 0, "an attempt that creates nothing does not count")
	}
}
