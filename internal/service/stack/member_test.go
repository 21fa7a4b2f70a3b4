package stack_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func orderOf(asked resource.Request) request.Order { return request.Order{Request: asked} }

func TestAMemberIsNotChangedApart(t *testing.T) {
	w := withShop(t)
	for _, asked := range []resource.Request{
		{Action: resource.Destroy},
		{Action: resource.Release},
		{Action: resource.Apply, Inputs: st.Sized("t3.micro")},
		{Action: resource.Apply, Owner: st.TeamB},
		{Action: resource.Apply, Upgrade: true},
		{Action: resource.Apply, TTL: "1d"},
		{Action: resource.Apply, Protected: new(true)},
	} {
		asked.Name = "shop-cache"
		w.Refuses(st.Admin, asked, resource.CodeMember, "the stack shop")
	}
	w.Refuses(st.DevA, st.Promotion("live", "shop-cache", nil), resource.CodeMember, "the stack shop")
	w.Refuses(st.DevB, set("size", "t3.micro"), resource.CodeForbidden, "team-a")

	w.submit(set("size", "t3.micro"))
	w.Refuses(st.DevA, ask(resource.Stop, "shop-cache"), resource.CodeRunActive, "shop")
}

func TestAMemberKeepsItsOwnStopAndOperations(t *testing.T) {
	w := withShop(t)
	cache, cost := w.Get("shop-cache").ID, w.Get("shop").Cost.MonthlyUSD
	w.Do(st.DevA, resource.Request{Name: "shop-cache", Operation: "rebuild", AllowReplace: true})
	require.Equal(t, 1, w.Cloud[cache].Rebuilds)
	w.Refuses(st.DevA, resource.Request{Action: resource.Apply, Name: "shop", Operation: "rebuild"}, resource.CodeConflict,
		"Ask one of its members")

	w.Do(st.DevA, ask(resource.Stop, "shop-cache"))
	w.tick()
	require.Equal(t, resource.Stopped, w.statuses("shop")["cache"])
	require.Less(t, w.Get("shop").Cost.MonthlyUSD, cost)

	w.do(ask(resource.Apply, "shop"))
	require.Equal(t, resource.PowerStopped, w.Cloud[cache].Power)
}

func TestAMembersDriftShowsOnItsStack(t *testing.T) {
	w := withShop(t)
	cache := w.Get("shop-cache").ID
	machine := w.Cloud[cache]
	machine.Type = "t3.large"
	w.Cloud[cache] = machine
	w.do(ask(resource.Check, "shop"))
	w.tick()
	require.Equal(t, resource.DriftFound, w.Get("shop-cache").Drift.Status)
	require.Equal(t, "cache/"+st.InstanceAddress, w.Get("shop").Drift.Changes[0].Address)

	w.do(ask(resource.Apply, "shop"))
	require.Equal(t, "t3.nano", w.Cloud[cache].Type)
	require.Equal(t, resource.DriftNone, w.Get("shop").Drift.Status)
}

func TestAStackFailsAndMendsWithItsMember(t *testing.T) {
	w := withShop(t)
	delete(w.Cloud, w.Get("shop-cache").ID)
	w.Do(st.DevA, ask(resource.Check, "shop-cache"))
	w.tick()
	require.Equal(t, resource.Failed, w.Get("shop").Status)
	require.Equal(t, resource.CodeMemberFailed, w.Get("shop").Error.Code)

	w.Do(st.DevA, resource.Request{Name: "shop-cache", AllowReplace: true})
	w.tick()
	require.Equal(t, resource.Ready, w.Get("shop").Status)
	require.Nil(t, w.Get("shop").Error)
}

func TestOthersReferToAStacksOutput(t *testing.T) {
	w := withShop(t)
	user := st.VM("user", "dev", st.Sized("t3.nano"))
	user.References = map[string]string{"security_group_ids": "shop.group"}
	w.Once(user, resource.RunSucceeded)
	require.Equal(t, []string{st.GroupOf(w.Get("shop-app").ID)}, w.Cloud[w.Get("user").ID].Groups)
	w.Refuses(st.DevA, ask(resource.Destroy, "shop"), resource.CodeInUse, "user")
}

func TestAStackSaysWhichMemberIsStale(t *testing.T) {
	w := withShop(t)
	w.Edit("shop-app", func(app *resource.Resource) { app.StaleReferences = []string{"security_group_ids"} })
	stack := w.Get("shop")
	require.NoError(t, w.Ledger.Survey(t.Context(), w.Store.Queries, stack))
	for _, member := range stack.Members {
		require.Equal(t, member.Member == "app", member.Stale, member.Member)
	}
}
