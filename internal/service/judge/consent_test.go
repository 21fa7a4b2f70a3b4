package judge_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestAUseOfProductionFromOutsideWaitsForItsReviewers(t *testing.T) {
	w := st.Staged(t, config.Environment{Guardrails: config.Guardrails{Approvers: []string{st.ReleaseManagers}}})
	group := st.GroupOf(w.Once(st.VM("live", "prod", st.Sized("t3.micro")), resource.RunSucceeded).ResourceID)
	w.Once(st.VM("trial", "dev", st.Sized("t3.micro")), resource.RunSucceeded)

	referring, naming := st.VM("refers", "dev", st.Sized("t3.micro")), st.VM("names", "", st.Sized("t3.micro"))
	referring.References, naming.Inputs["security_group_ids"] = st.Following("", "live").References, []string{group}
	for _, request := range []resource.Request{referring, naming} {
		run := w.Once(request, resource.RunWaiting)
		require.Len(t, run.Approval.Reviews, 1)
		require.Equal(t, "prod", run.Approval.Reviews[0].Environment)
		require.Error(t, w.Approve(st.LeadA, run))
		require.NoError(t, w.Approve(st.Releaser, run))
		w.Ends(st.Completes, resource.RunSucceeded)
	}
	w.Do(st.DevA, resource.Request{Name: "refers", Description: new("The reference in force goes on.")})

	for source, environment := range map[string]string{"live": "prod", "trial": ""} {
		request := st.VM("beside-"+source, environment, st.Sized("t3.micro"))
		request.References = st.Following("", source).References
		w.Once(request, resource.RunSucceeded)
	}
}

func TestAConsentToAReadCoversThatObjectAndNoAction(t *testing.T) {
	w := st.NewWorld(t)
	source := w.Do(st.DevA, st.Creation("vault", st.TeamA, "t3.nano")).ResourceID
	use := func(deed resource.Deed, object string) []resource.Use {
		return []resource.Use{{Deed: deed, Argument: "id", CloudID: object, Holders: []resource.Holder{{ResourceID: source, Object: object}}}}
	}
	attempt := w.Claimed(st.DevB, st.Creation("reader", st.TeamB, "t3.nano"))
	needed := func(uses []resource.Use) *resource.Approval {
		approval, err := attempt.Control.Consent(t.Context(), attempt.Lease, uses)
		require.NoError(t, err)
		return approval
	}
	agree := func(uses []resource.Use) {
		require.NoError(t, attempt.Hold(t.Context(), *needed(uses)))
		require.Error(t, w.Approve(st.LeadB, attempt.Run))
		require.NoError(t, w.Approve(st.DevA, attempt.Run))
		attempt = w.Claimed(st.DevB, resource.Request{})
	}
	agree(use(resource.Reads, "queue"))
	require.Nil(t, needed(use(resource.Reads, "queue")))
	require.Nil(t, needed(use(resource.Points, "queue")))
	require.NotNil(t, needed(use(resource.Alters, "queue")))

	agree(use(resource.Reads, "secret"))
	require.Nil(t, needed(use(resource.Reads, "queue")), "an earlier consent outlasts a later one")

	// The state is the witness of a read only until the resource's reads have been noted.
	begun := use(resource.Reads, "remade")
	begun[0].Begun = true
	require.Nil(t, needed(begun))
	w.Edit("reader", func(res *resource.Resource) { res.Watch.Reads = []string{} })
	require.NoError(t, attempt.Requeue(t.Context(), 0))
	attempt = w.Claimed(st.DevB, resource.Request{})
	require.NotNil(t, needed(begun))
}

func TestAnObjectIsReservedOnlyWhileItsRunIsHeldOrUnsettled(t *testing.T) {
	w := st.NewWorld(t)
	ctx := t.Context()
	rival := w.Claimed(st.DevB, st.Creation("rival", st.TeamB, "t3.nano"))
	free := func(key string) bool {
		taken, err := rival.Control.Reserve(ctx, rival.Lease, []string{key})
		require.NoError(t, err)
		return len(taken) == 0
	}
	reserving := func(name string) *st.Attempt {
		attempt := w.Claimed(st.DevA, st.Creation(name, st.TeamA, "t3.nano"))
		taken, err := attempt.Control.Reserve(ctx, attempt.Lease, []string{name})
		require.NoError(t, err)
		require.Empty(t, taken)
		require.False(t, free(name))
		return attempt
	}
	failure := resource.Errorf("aws_error", "AWS said no.")

	require.NoError(t, reserving("waits").Hold(ctx, resource.Approval{Kind: resource.Confirmation}))
	require.True(t, free("waits"))
	require.NoError(t, reserving("fails").Abort(ctx, failure))
	require.True(t, free("fails"))

	half := reserving("half")
	plan, _ := w.Plan(half)
	_, err := half.Judge(ctx, plan)
	require.NoError(t, err)
	require.NoError(t, half.BeginApply(ctx, true))
	require.NoError(t, half.Abort(ctx, failure))
	require.False(t, free("half"))
	w.Do(st.DevA, resource.Request{Action: resource.Destroy, Name: "half"})
	require.True(t, free("half"))
}
