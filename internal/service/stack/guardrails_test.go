package stack_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

// inFile asks for some requests as one batch, and works until that rests.
func (w *world) inFile(requests ...resource.Request) string {
	w.T.Helper()
	proposal := batch.Proposal{Kind: resource.BatchApply}
	for _, request := range requests {
		proposal.Entries = append(proposal.Entries, batch.Entry{Order: orderOf(request)})
	}
	propose := func(*store.Tx) (batch.Proposal, error) { return proposal, nil }
	b, err := w.Batches.Submit(w.T.Context(), st.DevA, "", nil, propose)
	require.NoError(w.T, err)
	w.Drain(nil)
	return b.ID
}

func (w *world) approveFile(id string) *resource.Batch {
	w.T.Helper()
	_, err := w.Batches.Approve(w.T.Context(), st.LeadA, id, resource.Decision{})
	require.NoError(w.T, err)
	w.Drain(nil)
	return w.Batch(id)
}

func TestAReviewOfTheWholeThatFallsDueDuringAWaitIsNotSkipped(t *testing.T) {
	w := newWorld(t)
	preview := shop("dev")
	preview.Preview = true
	run := w.finish(w.submit(preview), resource.RunWaiting)
	w.Govern(func(c *config.Config) { c.Defaults.ApprovalAboveUSD = 10 })
	require.NoError(t, w.Approve(st.DevA, run))
	w.settle(run)
	require.Empty(t, w.Cloud)
	require.Equal(t, resource.CodeStalePlan, w.reread(run).Error.Code)
	require.Empty(t, w.live("shop"))
}

func TestAStackInAFileWaitsAgainIfItsPlanHasChanged(t *testing.T) {
	w := newWorld(t)
	require.Equal(t, resource.BatchSucceeded, w.approveFile(w.inFile(shop("prod"), st.VM("other", "dev", st.Sized("t3.nano")))).Status)
	resize := func(size string) string {
		return w.inFile(set("size", size), st.VM("other", "dev", st.Sized(size)))
	}
	require.Equal(t, resource.BatchSucceeded, w.approveFile(resize("t3.small")).Status)

	id, app := resize("t3.micro"), w.Get("shop-app").ID
	byHand := w.Cloud[app]
	byHand.Type = "t3.large"
	w.Cloud[app] = byHand
	require.Equal(t, resource.BatchWaiting, w.approveFile(id).Status)
	require.Equal(t, byHand, w.Cloud[app])
	require.Equal(t, resource.BatchSucceeded, w.approveFile(id).Status)
}

func TestAReasonThatAFileShowedForOneMemberDoesNotClearAnother(t *testing.T) {
	w := newWorld(t, func(c *config.Config) {
		c.Rules = []config.Rule{{
			Name: "new", Effect: config.EffectReview, Message: "It is new.",
			When: `resource.name in ["shop-base", "shop-app"] && plan.add > 0`,
		}}
	})
	id := w.inFile(shop("dev"), st.VM("other", "dev", st.Sized("t3.nano")))
	require.Equal(t, resource.BatchWaiting, w.approveFile(id).Status)
	require.NotContains(t, w.Cloud, w.Get("shop-app").ID)
	require.Equal(t, resource.BatchSucceeded, w.approveFile(id).Status)
}

func TestASecretStaysOneInAMemberWhoseVersionNeverMarkedIt(t *testing.T) {
	w := withHooks(t)
	w.do(hooksWith(st.Token("first-secret")))
	w.PublishHook(st.PlainToken)
	st.PublishStack(t, w.Service, `name: hooks
inputs:
  token: {type: string, default: ""}
members:
  other: {blueprint: hook, inputs: {note: "for ${inputs.token}"}}
`)
	run := w.do(resource.Request{Name: "shop", Upgrade: true, AllowReplace: true})
	other := w.Get("shop-other")
	require.NotContains(t, resource.JSONText([]any{run, other, w.Get("shop"), w.Batch(run.LeadsBatchID)}), "first-secret")
	inputs, err := w.Secrets.Inputs(t.Context(), other.ID, other.Spec)
	require.NoError(t, err)
	require.Equal(t, "for first-secret", inputs["note"])
}

func TestTheErrorOfAMemberWithASecretIsAsClosedOnItsStack(t *testing.T) {
	w := withHooks(t)
	w.Offer("keeper", `output "security_group_id" { value = "x" }`, "")
	st.PublishStack(t, w.Service, `name: pair
members:
  source: {blueprint: keeper}
  hook: {blueprint: hook, references: {token: source.security_group_id}}
`)
	pair := st.VM("shop", "dev", nil)
	pair.Blueprint = "pair"
	w.failing = map[string]resource.Action{"shop-hook": resource.Apply}
	run := w.finish(w.submit(pair), resource.RunFailed)
	require.Contains(t, run.Error.Message, "AWS said no")
	require.Error(t, w.Privacy.MayReadLog(st.DevB, run))
	require.NotContains(t, run.PublicError().Message, "AWS said no")

	stack := w.Get("shop")
	w.Privacy.Conceal(st.DevB, stack)
	b, err := w.Batches.Get(t.Context(), st.DevB, run.LeadsBatchID)
	require.NoError(t, err)
	require.NotContains(t, resource.JSONText([]any{stack.Error, stack.Members, b.Error, b.Items}), "AWS said no")
}

func TestAFollowerWhoseValuesStayIsHeldToThePlanThatWasShown(t *testing.T) {
	w := newWorld(t)
	resize := func(size string) string {
		follower := st.VM("follower", "prod", st.Sized(size))
		follower.References = st.Following("follower", "source").References
		return w.inFile(st.VM("source", "prod", st.Sized(size)), follower)
	}
	require.Equal(t, resource.BatchSucceeded, w.approveFile(resize("t3.nano")).Status)

	id, follower := resize("t3.micro"), w.Get("follower").ID
	byHand := w.Cloud[follower]
	byHand.Type = "t3.large"
	w.Cloud[follower] = byHand
	require.Equal(t, resource.BatchWaiting, w.approveFile(id).Status)
	require.Equal(t, byHand, w.Cloud[follower])
}

func TestAMemberWhoseDestroyHasNoPlanYetLeavesOnlyOnceConfirmed(t *testing.T) {
	w := withShop(t)
	w.do(set("spare", true))
	run := w.submit(set("spare", false))
	planning := st.Claimed(t, w.Service)
	require.Equal(t, "shop-spare", planning.Resource.Name)
	require.NoError(t, planning.Abort(t.Context(), resource.Errorf(resource.CodeUnconsented, "It reads another's object.")))

	run = w.finish(run, resource.RunWaiting)
	require.Equal(t, []string{"spare: It leaves the stack, and is destroyed."}, run.Approval.Reasons)
	require.NoError(t, w.Approve(st.DevA, run))
	w.finish(run, resource.RunSucceeded)
	require.NotContains(t, w.live("shop"), "spare")
}
