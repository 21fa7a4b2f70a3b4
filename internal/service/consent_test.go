package service_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
)

func TestAUseOfProductionFromOutsideWaitsForItsReviewers(t *testing.T) {
	w := staged(t, config.Environment{Guardrails: config.Guardrails{Approvers: []string{releaseManagers}}})
	group := groupOf(w.once(vm("live", "prod", sized("t3.micro")), resource.RunSucceeded).ResourceID)
	w.once(vm("trial", "dev", sized("t3.micro")), resource.RunSucceeded)

	referring, naming := vm("refers", "dev", sized("t3.micro")), vm("names", "", sized("t3.micro"))
	referring.References, naming.Inputs["security_group_ids"] = following("", "live").References, []string{group}
	for _, request := range []resource.Request{referring, naming} {
		run := w.once(request, resource.RunWaiting)
		require.Len(t, run.Approval.Reviews, 1)
		require.Equal(t, "prod", run.Approval.Reviews[0].Environment)
		require.Error(t, w.approve(leadA, run))
		require.NoError(t, w.approve(releaser, run))
		w.ends(completes, resource.RunSucceeded)
	}
	w.do(devA, resource.Request{Name: "refers", Description: new("The reference in force goes on.")})

	for source, environment := range map[string]string{"live": "prod", "trial": ""} {
		request := vm("beside-"+source, environment, sized("t3.micro"))
		request.References = following("", source).References
		w.once(request, resource.RunSucceeded)
	}
}

// claim has a request's run claimed, as a worker would.
func (w *world) claim(caller resource.Caller, req resource.Request) *servicetest.Attempt {
	w.t.Helper()
	if req.Name != "" {
		req.Action = resource.Apply
		_, err := w.ask(caller, request.Order{Request: req})
		require.NoError(w.t, err)
	}
	attempt, err := servicetest.Claim(w.t.Context(), w.Service)
	require.NoError(w.t, err)
	require.NoError(w.t, attempt.Load(w.t.Context()))
	return attempt
}

func TestAConsentToAReadCoversThatObjectAndNoAction(t *testing.T) {
	w := newWorld(t)
	source := w.do(devA, creation("vault", teamA, "t3.nano")).ResourceID
	use := func(deed resource.Deed, object string) []resource.Use {
		return []resource.Use{{Deed: deed, Argument: "id", CloudID: object, Holders: []resource.Holder{{ResourceID: source, Object: object}}}}
	}
	attempt := w.claim(devB, creation("reader", teamB, "t3.nano"))
	needed := func(uses []resource.Use) *resource.Approval {
		approval, err := attempt.Control.Consent(t.Context(), attempt.Lease, uses)
		require.NoError(t, err)
		return approval
	}
	agree := func(uses []resource.Use) {
		require.NoError(t, attempt.Hold(t.Context(), *needed(uses)))
		require.Error(t, w.approve(leadB, attempt.Run))
		require.NoError(t, w.approve(devA, attempt.Run))
		attempt = w.claim(devB, resource.Request{})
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
	attempt.Resource.Watch.Reads = []string{}
	require.NotNil(t, needed(begun))
}

func TestAnObjectIsReservedOnlyWhileItsRunIsHeldOrUnsettled(t *testing.T) {
	w := newWorld(t)
	ctx := t.Context()
	rival := w.claim(devB, creation("rival", teamB, "t3.nano"))
	free := func(key string) bool {
		taken, err := rival.Control.Reserve(ctx, rival.Lease, []string{key})
		require.NoError(t, err)
		return len(taken) == 0
	}
	reserving := func(name string) *servicetest.Attempt {
		attempt := w.claim(devA, creation(name, teamA, "t3.nano"))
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
	plan, _ := w.plan(half)
	_, err := half.Judge(ctx, plan)
	require.NoError(t, err)
	require.NoError(t, half.BeginApply(ctx, true))
	require.NoError(t, half.Abort(ctx, failure))
	require.False(t, free("half"))
	w.do(devA, resource.Request{Action: resource.Destroy, Name: "half"})
	require.True(t, free("half"))
}
