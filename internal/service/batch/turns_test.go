package batch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestItemsAreMadeAfterTheirSourcesAndDestroyedBeforeThem(t *testing.T) {
	w := staged(t)
	require.Equal(t, []string{"a", "b", "c"}, w.reaches(w.open(chain("dev")), resource.BatchSucceeded, nil))
	require.Equal(t, []string{st.GroupOf(w.Get("b").ID)}, w.Cloud[w.Get("c").ID].Groups)
	require.Equal(t, 1, w.Get("c").Revision)

	again := w.open(chain("dev"))
	require.Equal(t, map[string]int{"unchanged": 3}, w.Batch(again).Counts)
	require.Empty(t, w.reaches(again, resource.BatchSucceeded, nil))

	_, err := w.try(st.DevA, teardown("a", "b"))
	require.ErrorContains(t, err, "b is in use by c")
	require.Equal(t, []string{"c", "b", "a"}, w.reaches(w.open(teardown("a", "b", "c")), resource.BatchSucceeded, nil))
	require.Empty(t, w.Cloud)
}

func TestAFollowerWhoseValuesStayHasNoRun(t *testing.T) {
	w := staged(t)
	w.made(chain("dev"))
	resized := chain("dev")
	resized.Entries[2] = machine("a", "dev", "t3.micro")
	require.Equal(t, []string{"a"}, w.reaches(w.open(resized), resource.BatchSucceeded, nil))
}

func TestADestroyChangesNothingUnlessEveryItemCanGo(t *testing.T) {
	w := staged(t)
	w.made(chain("dev"))
	id := w.open(teardown("a", "b", "c"))
	require.Empty(t, w.reaches(id, resource.BatchFailed, map[string]st.Fate{"a": st.FailsPlanning}))
	require.Equal(t, resource.CodePlanFailed, w.Batch(id).Error.Code)
	require.Len(t, w.Cloud, 3)
	require.Equal(t, resource.Ready, w.Get("c").Status)
}

func TestAFailureStopsWhatFollowsAndAskingAgainDoesTheRest(t *testing.T) {
	w := staged(t)
	proposal := file(append(chain("dev").Entries, machine("d", "dev", "t3.nano"))...)
	proposal.KeepGoing, proposal.Width = true, 1
	id := w.open(proposal)
	require.Equal(t, []string{"a", "b", "d"}, w.reaches(id, resource.BatchFailed, map[string]st.Fate{"b": st.FailsHalfWay}))
	require.Equal(t, resource.ItemSkipped, w.statuses(id)["c"])
	w.requireFree("c")
	require.Equal(t, []string{"b", "c"}, w.reaches(w.open(proposal), resource.BatchSucceeded, nil))
}

// rollout resizes two machines in dev, and then one in prod.
func rollout(w world) string {
	entries := func(size string) []batch.Entry {
		live := machine("live", "prod", size)
		live.Stage = 1
		return []batch.Entry{live, machine("one", "dev", size), machine("two", "dev", size)}
	}
	w.made(file(entries("t3.nano")...))
	return w.open(batch.Proposal{Kind: resource.BatchRollout, Title: "Roll out", Entries: entries("t3.micro")})
}

func TestARolloutStaysStoppedUntilSomeoneDecides(t *testing.T) {
	w := staged(t)
	id, failing := rollout(w), map[string]st.Fate{"one": st.FailsHalfWay}
	require.Equal(t, []string{"one"}, w.reaches(id, resource.BatchStopped, failing))
	require.Empty(t, w.reaches(id, resource.BatchStopped, nil))

	_, err := w.Batches.Resume(t.Context(), st.MemberOfB, id, nil)
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
	_, err = w.Batches.Resume(t.Context(), st.DevA, id, nil)
	require.NoError(t, err)
	require.Equal(t, []string{"one"}, w.reaches(id, resource.BatchStopped, failing))

	_, err = w.Batches.Resume(t.Context(), st.DevA, id, []string{" One "})
	require.NoError(t, err)
	require.Equal(t, []string{"two"}, w.reaches(id, resource.BatchWaiting, nil))
	require.NoError(t, w.approve(st.LeadA, id))
	require.Equal(t, []string{"live"}, w.reaches(id, resource.BatchSucceeded, nil))
}

func TestARolloutNeedsNoReviewForWhatItSkips(t *testing.T) {
	w := staged(t)
	id := rollout(w)
	w.reaches(id, resource.BatchStopped, map[string]st.Fate{"one": st.FailsHalfWay})
	_, err := w.Batches.Resume(t.Context(), st.DevA, id, []string{"live"})
	require.NoError(t, err)
	require.Equal(t, []string{"one", "two"}, w.reaches(id, resource.BatchSucceeded, nil))
}

func TestAPausedBatchStartsNothingAndACancelledOneEndsWithItsRuns(t *testing.T) {
	w := staged(t)
	id := w.open(chain("dev"))
	w.Work(st.Completes)
	w.Advance()
	_, err := w.Batches.Pause(t.Context(), st.DevA, id)
	require.NoError(t, err)
	require.Equal(t, []string{"a"}, w.reaches(id, resource.BatchPaused, nil))

	_, err = w.Batches.Resume(t.Context(), st.DevA, id, nil)
	require.NoError(t, err)
	w.Advance()
	underway := st.Claimed(t, w.Service)
	b, err := w.Batches.Cancel(t.Context(), st.DevA, id, "Wrong file.")
	require.NoError(t, err)
	require.Equal(t, resource.BatchRunning, b.Status)
	require.NoError(t, underway.Abort(t.Context(), nil))
	w.reaches(id, resource.BatchCancelled, nil)
	w.requireFree("b", "c")
	require.Len(t, w.Cloud, 1)
}

func TestAnItemWaitsWhileItsResourceIsBusy(t *testing.T) {
	w := staged(t)
	w.made(chain("prod"))
	id := w.open(file(machine("a", "prod", "t3.micro"), machine("d", "prod", "t3.nano")))
	w.reaches(id, resource.BatchWaiting, nil)
	other := w.Once(st.VM("a", "prod", st.Sized("t3.small")), resource.RunWaiting)
	require.NoError(t, w.approve(st.LeadA, id))
	require.Equal(t, []string{"d"}, w.reaches(id, resource.BatchRunning, nil))
	require.Contains(t, w.Batch(id).Item("a").Note, other.ID)

	w.Reject(st.LeadA, other)
	require.Equal(t, []string{"a"}, w.reaches(id, resource.BatchSucceeded, nil))
}

func TestRevokingItsTokenEndsABatch(t *testing.T) {
	w := staged(t)
	caller := w.TokenFor(st.DevA, resource.Caller{})
	b, err := w.try(caller, chain("dev"))
	require.NoError(t, err)
	require.NoError(t, w.Tokens.RevokeToken(t.Context(), st.DevA, caller.TokenID))
	require.Empty(t, w.reaches(b.ID, resource.BatchFailed, nil))
	w.requireFree("a", "b", "c")
}

func TestAnItemThatWaitsWhenAnotherFailsIsToldWhy(t *testing.T) {
	w := world{st.Staged(t, config.Environment{})}
	id := w.open(file(machine("live", "prod", "t3.nano"), machine("one", "dev", "t3.nano")))
	w.Work(st.Completes)
	w.Work(st.Completes)
	w.Advance()
	w.Govern(func(c *config.Config) {
		prod := c.Environments["prod"]
		prod.ReviewEveryChange = new(true)
		c.Environments["prod"] = prod
	})
	w.reaches(id, resource.BatchFailed, map[string]st.Fate{"one": st.FailsHalfWay})
	b := w.Batch(id)
	require.Equal(t, "rigger cancelled its run: one did not succeed, so its batch starts nothing more.",
		b.Item("live").Error.Message)
	require.Equal(t, b.Item("one").RunID, b.Error.RunID)
}
