package stack_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestAStackWaitsForAsManyPeopleAsAreAskedByNow(t *testing.T) {
	w := newWorld(t)
	run := w.finish(w.submit(shop("prod")), resource.RunWaiting)
	w.Govern(st.ApprovalsInProd(2))
	require.NoError(t, w.Approve(st.LeadA, run))
	require.Contains(t, resource.Tally(w.finish(run, resource.RunWaiting).Signoffs()), "1 of 2")
	require.ErrorContains(t, w.Approve(st.LeadA, run), "You have approved this")
	require.Empty(t, w.Cloud)
	told := w.Told()
	require.Contains(t, told[len(told)-1].Title, "1 of 2 approvals")

	require.NoError(t, w.Approve(st.SecondLeadA, run))
	w.finish(run, resource.RunSucceeded)
	require.Equal(t, allReady, w.statuses("shop"))
}
