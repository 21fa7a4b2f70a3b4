package stack_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestEachOfAStacksQuestionsIsToldAndEachApproverKept(t *testing.T) {
	w, ctx := newWorld(t, surprise), t.Context()
	require.NoError(t, w.Store.KeepWebhook(ctx, "waits", []string{resource.RunWaiting.Event()}))
	asked := shop("prod")
	asked.Preview = true
	run := w.submit(asked)
	for _, person := range []resource.Caller{st.DevA, st.LeadA, st.SecondLeadA} {
		run = w.finish(run, resource.RunWaiting)
		var told bool
		for {
			posts, err := w.Store.ClaimPosts(ctx, "waits", 1, time.Minute)
			require.NoError(t, err)
			if len(posts) == 0 {
				break
			}
			told = told || posts[0].Event.Data.RunID == run.ID
			require.NoError(t, w.Store.EndPost(ctx, posts[0], true))
		}
		require.True(t, told, "the question for %s", person.User)
		require.NoError(t, w.Approve(person, run))
	}
	w.finish(run, resource.RunSucceeded)

	page, err := w.Store.AuditEntries(ctx, store.AuditFilter{RunID: run.ID, Action: "run.succeeded"}, store.Paging{Limit: 1})
	require.NoError(t, err)
	require.Contains(t, resource.JSONText(page.Items[0].Approvals), st.LeadA.User)
	require.Contains(t, resource.JSONText(page.Items[0].Approvals), st.SecondLeadA.User)
}
