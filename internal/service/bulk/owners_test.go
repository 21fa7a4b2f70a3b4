package bulk_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/bulk"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

var admin = resource.Caller{User: "user:default/admin", Admin: true, Via: "token"}

// twoTeams has an outdated queue for each team.
func twoTeams(t *testing.T) world {
	w := newWorld(t)
	w.Publish(firstQueue)
	w.Do(st.DevA, st.OnQueue("of-a", nil))
	ofB := st.OnQueue("of-b", nil)
	ofB.Owner = st.TeamB
	w.Do(st.DevB, ofB)
	w.Publish(secondQueue)
	return w
}

func TestOneTeamsStoppedRolloutIsNotInTheWayOfAnothers(t *testing.T) {
	w := twoTeams(t)
	stopped, _ := w.settle(w.start(rollOut), "of-a")
	require.Equal(t, resource.BatchStopped, stopped.Status)
	_, err := w.submit(admin, rollOut)
	require.ErrorContains(t, err, "is in the way")

	b, err := w.submit(st.DevB, rollOut)
	require.NoError(t, err)
	_, applied := w.settle(b, "")
	require.Equal(t, []string{"of-b"}, applied)
}

func TestARejectionDoesNotCutOffAnotherOwnersApply(t *testing.T) {
	w := twoTeams(t)
	w.Govern(func(c *config.Config) {
		c.Owners[st.TeamB] = config.Guardrails{Approvers: []string{st.LeadsB}, ReviewEveryChange: new(true)}
	})
	b, err := w.submit(admin, rollOut)
	require.NoError(t, err)
	w.Ends(st.Completes, resource.RunSucceeded)
	w.Ends(st.Completes, resource.RunSucceeded)
	w.Advance()
	underway := st.Claimed(t, w.Service)
	require.Equal(t, "of-a", underway.Resource.Name)

	_, err = w.Batches.Reject(t.Context(), st.LeadB, b.ID, resource.Decision{Comment: "Not ours."})
	require.NoError(t, err)
	run, err := w.Ledger.Run(t.Context(), underway.Run.ID)
	require.NoError(t, err)
	require.Empty(t, run.CancelledBy)
	require.NoError(t, w.Play(underway, st.Completes))
	b, _ = w.settle(b, "")
	require.Equal(t, resource.BatchCancelled, b.Status)
	require.Contains(t, b.Error.Message, "lead-b rejected")
	require.Equal(t, map[string]resource.ItemStatus{"of-a": resource.ItemSucceeded, "of-b": resource.ItemSkipped}, statuses(b))
}

func TestARequesterWhoHasLeftTheTeamLetsNothingGoOn(t *testing.T) {
	w := twoTeams(t)
	leaver := st.DevA
	leaver.Groups = nil
	preview := w.start(bulk.Request{Destroy: []string{"of-a", "gone"}, Preview: true})
	w.settle(preview, "")
	_, err := w.Batches.Approve(t.Context(), leaver, preview.ID, resource.Decision{})
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))

	_, err = w.Batches.Pause(t.Context(), st.DevA, preview.ID)
	require.NoError(t, err)
	_, err = w.Batches.Resume(t.Context(), leaver, preview.ID, nil)
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
	_, err = w.Batches.Cancel(t.Context(), leaver, preview.ID, "")
	require.NoError(t, err)
}

func TestAnItemThatIsRefusedOnArrivalIsAsPrivateAsItsResource(t *testing.T) {
	w := newWorld(t, func(c *config.Config) { c.Owners[st.TeamA] = config.Guardrails{Private: new(true)} })
	w.Publish(firstQueue)
	w.Do(st.DevA, st.OnQueue("of-a", map[string]any{"delay": "project-x"}))
	w.Publish(`variable "delay" {
	  default = "5"
	  validation {
	    condition     = length(var.delay) < 3
	    error_message = "${var.delay} is too long."
	  }
	}`)
	id := w.start(rollOut).ID
	seenBy := func(caller resource.Caller) string {
		b, err := w.Batches.Get(t.Context(), caller, id)
		require.NoError(t, err)
		return resource.JSONText([]any{b.Items, b.Error})
	}
	require.Contains(t, seenBy(st.DevA), "project-x")
	require.NotContains(t, seenBy(st.DevB), "project-x")
}
