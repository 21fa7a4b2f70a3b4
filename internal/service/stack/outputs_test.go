package stack_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/work"
)

const siteWithExtra = site + "  extra: spare.security_group_id\n"

var upgradeShop = resource.Request{Action: resource.Apply, Name: "shop", Upgrade: true}

// withExtra has a shop whose output extra comes from its optional member.
func withExtra(t *testing.T) *world {
	w := newWorld(t)
	st.PublishStack(t, w.Service, siteWithExtra)
	request := shop("dev")
	request.Inputs = map[string]any{"spare": true}
	w.do(request)
	return w
}

func userOfExtra() resource.Request {
	request := st.VM("web", "dev", st.Sized("t3.nano"))
	request.References = map[string]string{"security_group_ids": "shop.extra"}
	return request
}

func TestAMemberStaysWhileItsStacksOutputIsInUse(t *testing.T) {
	w := withExtra(t)
	refuses := func(request resource.Request) {
		t.Helper()
		_, err := w.Try(st.DevA, request)
		require.Equal(t, resource.CodeInUse, resource.CodeOf(err))
		require.ErrorContains(t, err, "the member spare, which is in use by web through shop.extra")
	}
	w.submit(userOfExtra())
	refuses(set("spare", false))
	w.Drain(nil)
	refuses(set("spare", false))

	st.PublishStack(t, w.Service, strings.Replace(site, "${inputs.spare}", "false", 1))
	refuses(upgradeShop)

	st.PublishStack(t, w.Service, strings.Replace(site, "${inputs.spare}", "false", 1)+"  extra: cache.security_group_id\n")
	takenOver := upgradeShop
	takenOver.AllowReplace = true
	require.Empty(t, w.do(takenOver).Plan.Warnings)
	require.NotContains(t, w.live("shop"), "spare")
}

func TestAUserThatComesWhileTheRunWaitsKeepsTheMember(t *testing.T) {
	w := withExtra(t)
	off := set("spare", false)
	off.Preview = true
	run := w.finish(w.submit(off), resource.RunWaiting)
	w.Do(st.DevA, userOfExtra())
	_, err := w.Batches.Approve(t.Context(), st.DevA, run.LeadsBatchID, resource.Decision{})
	require.NoError(t, err)
	require.Equal(t, resource.CodeInUse, w.finish(run, resource.RunFailed).Error.Code)
	require.Contains(t, w.live("shop"), "spare")
}

func TestAStacksPlanWarnsOfTheUsersOfAWithdrawnOutput(t *testing.T) {
	w := withExtra(t)
	w.Do(st.DevA, userOfExtra())
	st.PublishStack(t, w.Service, site+"  other: base.security_group_id\n")
	warnings := w.do(upgradeShop).Plan.Warnings
	require.Len(t, warnings, 1)
	require.Equal(t, "This takes away the output extra, which is in use by web.", warnings[0].Message)
}

func TestTheApproverOfANewStackSeesItsInputs(t *testing.T) {
	w := newWorld(t)
	request := shop("prod")
	request.Inputs = map[string]any{"size": "t3.micro"}
	run := w.finish(w.submit(request), resource.RunWaiting)
	require.Contains(t, run.Plan.Inputs, resource.AttributeChange{Path: "size", After: "t3.micro"})
}

func TestAMembersPlanWarnsOfThoseWhoUseItsOutputThroughTheStack(t *testing.T) {
	w := withShop(t)
	user := userOfExtra()
	user.References["security_group_ids"] = "shop.group"
	w.Do(st.DevA, user)
	run := w.submit(set("size", "t3.micro"))
	attempt := st.Claimed(t, w.Service)
	require.Equal(t, "shop-app", attempt.Resource.Name)
	_, err := attempt.Judge(t.Context(), &resource.Plan{Withdrawn: []string{"security_group_id"}})
	require.NoError(t, err)
	require.NoError(t, attempt.Succeed(t.Context(), work.Result{}))
	w.settle(run)
	require.Contains(t, resource.JSONText(w.reread(run).Plan.Warnings), "the output group, which is in use by web")
}
