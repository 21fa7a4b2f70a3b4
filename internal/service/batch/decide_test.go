package batch_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

func TestOneReviewCoversEveryItem(t *testing.T) {
	w := staged(t)
	proposal := chain("prod")
	proposal.Preview = true
	id := w.open(proposal)
	require.Empty(t, w.reaches(id, resource.BatchWaiting, nil))
	require.ErrorContains(t, w.approve(st.LeadA, id), "who asked for this preview")
	require.Empty(t, w.Told(), "no approver hears of a preview")
	require.NoError(t, w.approve(st.DevA, id))

	require.ErrorContains(t, w.approve(st.DevA, id), "their own request")
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(w.approve(st.MemberOfB, id)))
	require.Len(t, w.Told(), 1)
	_, err := w.Batches.Approve(t.Context(), st.LeadA, id, resource.Decision{PlanDigest: "earlier"})
	require.Equal(t, resource.CodeStalePlan, resource.CodeOf(err))

	require.NoError(t, w.approve(st.LeadA, id))
	require.Equal(t, []string{"a", "b", "c"}, w.reaches(id, resource.BatchSucceeded, nil))
	require.Equal(t, st.LeadA.User, w.Batch(id).Approval.DecidedBy)
	require.ErrorContains(t, w.approve(st.LeadA, id), "waits for no decision")
}

func TestAnItemWaitsAgainIfItsResourceHasChangedSinceItsPlan(t *testing.T) {
	w := staged(t)
	w.made(chain("prod"))
	id := w.open(file(machine("a", "prod", "t3.micro"), machine("d", "prod", "t3.nano")))
	w.reaches(id, resource.BatchWaiting, nil)
	require.NoError(t, w.Approve(st.LeadA, w.Once(st.VM("a", "prod", st.Sized("t3.small")), resource.RunWaiting)))
	w.Drain(nil)

	require.NoError(t, w.approve(st.LeadA, id))
	w.reaches(id, resource.BatchWaiting, nil)
	require.Equal(t, map[string]resource.ItemStatus{"a": resource.ItemWaiting, "d": resource.ItemSucceeded}, w.statuses(id))
	require.Contains(t, resource.JSONText(w.Batch(id).Approval.Reasons), "has changed since the batch was planned")
	require.Equal(t, "t3.small", w.Cloud[w.Get("a").ID].Type)

	require.NoError(t, w.approve(st.LeadA, id))
	require.Equal(t, []string{"a"}, w.reaches(id, resource.BatchSucceeded, nil))
}

func TestAnUnplannedItemWaitsAgainForARuleThatWasNotShown(t *testing.T) {
	w := staged(t, func(c *config.Config) {
		c.Rules = []config.Rule{{
			Name: "c", Effect: config.EffectReview, Message: "Something is added to c.", When: `resource.name == "c" && plan.add > 0`,
		}}
	})
	id := w.open(chain("prod"))
	w.reaches(id, resource.BatchWaiting, nil)
	require.NoError(t, w.approve(st.LeadA, id))
	require.Equal(t, []string{"a", "b", "c"}, w.reaches(id, resource.BatchWaiting, nil))
	require.Contains(t, w.Batch(id).Approval.Reasons, "c: Something is added to c.")

	_, err := w.Batches.Reject(t.Context(), st.LeadA, id, resource.Decision{})
	require.NoError(t, err)
	w.reaches(id, resource.BatchFailed, nil)
	require.Len(t, w.Cloud, 2)
}

func TestARuleOnAnInputThatIsYetToComeIsHeldAtTheTurn(t *testing.T) {
	w := staged(t, func(c *config.Config) {
		c.Rules = []config.Rule{{
			Name: "grouped", Effect: config.EffectDeny, Message: "It needs a group.",
			When: `resource.name != "a" && size(resource.inputs.security_group_ids) == 0`,
		}}
	})
	w.made(chain("dev"))
	_, err := w.try(st.DevA, file(machine("d", "dev", "t3.nano"), machine("e", "dev", "t3.nano", "a")))
	require.ErrorContains(t, err, "It needs a group.")
}

func TestPlansThatNobodyApprovesExpire(t *testing.T) {
	w := staged(t, func(c *config.Config) { c.ApprovalTTL = time.Nanosecond })
	id := w.open(chain("prod"))
	require.Empty(t, w.reaches(id, resource.BatchFailed, nil))
	require.Equal(t, resource.CodeStalePlan, resource.CodeOf(w.approve(st.LeadA, id)))
	w.requireFree("a", "b", "c")
}

func TestAPrivateOwnersBatchShowsOthersOnlyItsProgress(t *testing.T) {
	w := staged(t, func(c *config.Config) {
		c.Owners[st.TeamA] = config.Guardrails{Approvers: []string{st.LeadsA}, Private: new(true)}
	})
	id := w.open(chain("prod"))
	w.reaches(id, resource.BatchWaiting, nil)
	require.NoError(t, w.approve(st.LeadA, id))
	w.reaches(id, resource.BatchFailed, map[string]st.Fate{"b": st.FailsHalfWay})
	seenBy := func(caller resource.Caller) string {
		b, err := w.Batches.Get(t.Context(), caller, id)
		require.NoError(t, err)
		page, err := w.Batches.List(t.Context(), caller, store.BatchFilter{}, store.Paging{Limit: 1})
		require.NoError(t, err)
		return resource.JSONText([]any{b.Items, b.Error, b.Approval, page.Items[0].Error, page.Items[0].Approval})
	}
	for _, private := range []string{"AWS said no", "instance_type", "Every change"} {
		require.Contains(t, seenBy(st.LeadA), private)
		require.NotContains(t, seenBy(st.MemberOfB), private)
	}
}

func TestAFollowerIsPlannedWithTheOutputsThatItsSourceWillHave(t *testing.T) {
	const group = "sg-0123456789abcdef0"
	for name, change := range map[string]func(*resource.Plan){
		"stays": func(*resource.Plan) {},
		"told": func(plan *resource.Plan) {
			plan.Outputs = []resource.AttributeChange{{Path: "security_group_id", After: group}}
		},
		"untold":    func(plan *resource.Plan) { plan.Untold = []string{"security_group_id"} },
		"withdrawn": func(plan *resource.Plan) { plan.Outputs = []resource.AttributeChange{{Path: "security_group_id"}} },
	} {
		t.Run(name, func(t *testing.T) {
			w := staged(t)
			w.made(chain("prod"))
			resized := chain("prod")
			resized.Entries[2] = machine("a", "prod", "t3.micro")
			id := w.open(resized)
			source := st.Claimed(t, w.Service)
			plan, _ := w.Plan(source)
			change(plan)
			_, err := source.Judge(t.Context(), plan)
			require.NoError(t, err)
			require.NoError(t, source.Succeed(t.Context(), work.Result{}))
			w.Drain(nil)

			b := w.Batch(id)
			follower := b.Item("b")
			require.Equal(t, name == "untold", follower.Unplanned)
			require.Equal(t, name == "untold" || name == "withdrawn", b.Item("c").Unplanned)
			require.Equal(t, name == "withdrawn", b.Status == resource.BatchFailed, "%v", b.Error)
			require.Equal(t, name == "told", follower.PlanRunID != "")
			if name == "told" {
				run, err := w.Store.Run(t.Context(), follower.PlanRunID)
				require.NoError(t, err)
				require.Contains(t, resource.JSONText(run.Plan.Inputs), group)
			}
		})
	}
}
