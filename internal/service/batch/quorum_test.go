package batch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestABatchWaitsForEnoughPeopleAndForMoreOnceTheNumberIsRaised(t *testing.T) {
	w := staged(t, st.ApprovalsInProd(2))
	id := w.open(file(machine("a", "prod", "t3.nano"), machine("b", "prod", "t3.nano")))
	w.reaches(id, resource.BatchWaiting, nil)
	require.NoError(t, w.approve(st.LeadA, id))
	require.ErrorContains(t, w.approve(st.LeadA, id), "You have approved this")
	require.Empty(t, w.reaches(id, resource.BatchWaiting, nil))
	told := w.Told()
	require.Contains(t, told[len(told)-1].Title, "1 of 2 approvals")

	require.NoError(t, w.approve(st.SecondLeadA, id))
	w.Govern(st.ApprovalsInProd(3))
	w.reaches(id, resource.BatchWaiting, nil)
	require.Empty(t, w.Cloud)
	require.Contains(t, resource.Tally(w.Batch(id).Approval.Reviews), "2 of 3")
	require.ErrorContains(t, w.approve(st.LeadA, id), "You have approved this")
	require.NoError(t, w.approve(st.ThirdLeadA, id))
	w.reaches(id, resource.BatchSucceeded, nil)

	record := func(filter store.AuditFilter) []*resource.AuditEntry {
		page, err := w.Store.AuditEntries(t.Context(), filter, store.Paging{Limit: 9})
		require.NoError(t, err)
		return page.Items
	}
	applied := record(store.AuditFilter{Action: "run.succeeded", Resource: "a"})[0].PlanDigest
	approvals := record(store.AuditFilter{Action: "run.approve", Resource: "a", Owner: st.TeamA, PlanDigest: applied[:12]})
	require.Len(t, approvals, 3, "the plan that was applied leads to all who approved it")
}
