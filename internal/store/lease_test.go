package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

func lines(seqs ...int64) (all []resource.LogLine) {
	for _, seq := range seqs {
		all = append(all, resource.LogLine{Seq: seq, Time: time.Now(), Level: resource.LevelInfo, Text: "four"})
	}
	return all
}

func TestALeaseHoldsUntilAnotherIsGranted(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	run := b.queue("web-1", teamA)
	first := b.claim().Lease
	require.Nil(t, b.claim())

	b.lapse(run.ID)
	require.NoError(t, b.AppendLog(ctx, first, lines(1)), "nobody has taken over yet")
	second := b.claim().Lease
	require.Equal(t, work.Lease{RunID: run.ID, Attempt: 2}, second)

	_, err := b.Renew(ctx, first, time.Hour)
	require.ErrorIs(t, err, work.ErrLeaseLost)
	require.ErrorIs(t, b.AppendLog(ctx, first, lines(2)), work.ErrLeaseLost)
	require.ErrorIs(t, b.InTx(ctx, func(tx *store.Tx) error {
		_, _, err := tx.LockLeased(ctx, first)
		return err
	}), work.ErrLeaseLost)
	require.Len(t, must(b.Log(ctx, run.ID, 0, 10)), 1)
}

func TestARenewalKeepsTheRunAndTellsOfACancel(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	run := b.queue("web-1", teamA)
	lease := b.claim().Lease
	b.lapse(run.ID)
	require.Equal(t, work.Standing{Recorded: true}, must(b.Renew(ctx, lease, time.Hour)))
	require.Nil(t, b.claim())
	must(b.svc.Approvals.Cancel(ctx, servicetest.Admin, run.ID, ""))
	require.True(t, must(b.Renew(ctx, lease, time.Hour)).Cancelled)
}

func TestABatchOfLinesCanBeSentTwice(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	run := b.queue("web-1", teamA)
	lease := b.claim().Lease
	require.NoError(t, b.AppendLog(ctx, lease, lines(1, 2)))
	require.NoError(t, b.AppendLog(ctx, lease, lines(1, 2, 3)))
	require.Equal(t, work.Extent{Last: 3, Bytes: 12}, must(b.LogExtent(ctx, run.ID)))
	after := must(b.Log(ctx, run.ID, 1, 1))
	require.Len(t, after, 1)
	require.EqualValues(t, 2, after[0].Seq)
}
