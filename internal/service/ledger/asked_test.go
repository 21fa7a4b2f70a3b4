package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud/aws/awsprice"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// requireTotals holds every sum against what exists and what is asked for.
func requireTotals(w *st.World, exists, asked float64) {
	w.T.Helper()
	for _, filter := range []store.ResourceFilter{{}, {Owner: st.TeamB, Region: "us-east-1"}, {NameContains: "e"}} {
		totals, err := w.Store.Summary(w.T.Context(), filter, filter.Owner != "")
		require.NoError(w.T, err)
		require.Equal(w.T, []any{exists, asked, 0}, []any{totals[0].MonthlyUSD, totals[0].AskedUSD, totals[0].Unpriced})
	}
	census, err := w.Store.Census(w.T.Context())
	require.NoError(w.T, err)
	require.Equal(w.T, []float64{exists, asked}, []float64{census.MonthlyUSD, census.AskedUSD})
}

func TestACostCountsWhatExistsAndAQuotaWhatIsOnItsWay(t *testing.T) {
	w := st.NewWorld(t, func(c *config.Config) { c.Defaults.MaxMonthlyUSD, c.Defaults.ApprovalAboveUSD = 700, 200 })
	w.Do(st.DevB, st.Creation("web", st.TeamB, "t3.medium"))
	requireTotals(w, 30.37, 0)

	_, err := w.Try(st.DevB, st.Creation("huge", st.TeamB, "m5.4xlarge"))
	require.NoError(t, err)
	requireTotals(w, 30.37, 560.64)
	review := w.Ends(st.Completes, resource.RunWaiting)
	requireTotals(w, 30.37, 560.64)
	huge := w.Get("huge")
	require.Equal(t, []float64{0, 560.64}, []float64{huge.Cost.MonthlyUSD, huge.AskedCost.MonthlyUSD})
	_, err = w.Try(st.DevB, st.Creation("more", st.TeamB, "m5.xlarge"))
	require.Equal(t, resource.CodeQuota, resource.CodeOf(err))

	resize := st.Typed("web", "m5.large")
	resize.Preview = true
	preview := w.Hold(st.DevB, resize)
	requireTotals(w, 30.37, 600.35)
	require.Equal(t, 70.08, w.Get("web").AskedCost.MonthlyUSD)

	w.Reject(st.LeadB, review)
	_, err = w.Approvals.Cancel(t.Context(), st.DevB, preview.ID, "")
	require.NoError(t, err)
	w.Run(st.DevB, st.Creation("never", st.TeamB, "m5.large"), st.FailsPlanning, resource.RunFailed)
	requireTotals(w, 30.37, 0)
	require.Nil(t, w.Get("web").AskedCost)

	w.Do(st.DevB, resource.Request{Name: "web", Action: resource.Stop})
	requireTotals(w, 0, 0)
	_, err = w.Try(st.DevB, resource.Request{Name: "web", Action: resource.Start})
	require.NoError(t, err)
	_, err = w.Try(st.DevB, resource.Request{Name: "queue", Owner: st.TeamB, Region: "us-east-1", Blueprint: "aws-sqs-queue"})
	require.NoError(t, err)
	requireTotals(w, 0, 30.37)
}

// server is an instance as a plan has it, with 20 GiB of disk and, while it runs, a public address.
func server(size string, power resource.Power) map[string]any {
	var address string
	if power == resource.PowerRunning {
		address = "203.0.113.7"
	}
	return map[string]any{
		"instance_type": size, resource.PowerPath: string(power), "public_ip": address,
		"root_block_device": []any{map[string]any{"volume_type": "gp3", "volume_size": 20.0}},
	}
}

// judged submits a request, has the gate judge a plan for its instance, and lets the run leave it with some power.
func judged(w *st.World, request resource.Request, before, after map[string]any, power resource.Power) *resource.Plan {
	w.T.Helper()
	_, err := w.Try(st.DevB, request)
	require.NoError(w.T, err)
	attempt := st.Claimed(w.T, w.Service)
	require.NoError(w.T, attempt.Load(w.T.Context()))
	group := map[string]any{}
	plan := &resource.Plan{Objects: []resource.Object{
		{Address: st.InstanceAddress, Type: "aws_instance", Before: before, After: after, Fresh: before == nil},
		{Address: st.GroupAddress, Type: "aws_security_group", Before: group, After: group},
	}}
	_, err = attempt.Judge(w.T.Context(), plan)
	require.NoError(w.T, err)
	require.NoError(w.T, attempt.BeginApply(w.T.Context(), false))
	seen := &resource.Observation{}
	if size, exists := after["instance_type"].(string); exists {
		seen.Instances = []resource.Instance{{Type: size, Region: "us-east-1", Power: power}}
		seen.Charges = awsprice.Meters.Charges("us-east-1", []price.Object{
			{Address: st.InstanceAddress, Type: "aws_instance", Values: server(size, power)},
		}...)
	}
	require.NoError(w.T, attempt.Succeed(w.T.Context(), work.Result{Seen: seen}))
	return attempt.Shown
}

func TestEachActionComparesLikeWithLike(t *testing.T) {
	w := st.NewWorld(t)
	const running, stopped = resource.PowerRunning, resource.PowerStopped
	pair := func(before, after *resource.Cost, whileRunning bool) []any {
		return []any{before.MonthlyUSD, after.MonthlyUSD, whileRunning}
	}
	planned := func(req resource.Request, before, after map[string]any, power resource.Power) []any {
		plan := judged(w, req, before, after, power)
		return pair(plan.CostBefore, plan.CostAfter, plan.CostWhileRunning)
	}
	forecast := func(action resource.Action, req resource.Request, sentence string) []any {
		req.Name, req.Action = "web", action
		accept := func(*resource.Resource) *resource.Error { return nil }
		f, err := w.Forecasts.Of(t.Context(), st.DevB, request.Order{Request: req}, accept)
		require.NoError(t, err)
		require.Contains(t, f.Summary, sentence)
		return pair(f.CostBefore, f.CostAfter, f.CostWhileRunning)
	}
	on := func(action resource.Action) resource.Request { return resource.Request{Name: "web", Action: action} }
	micro := server("t3.micro", running)
	judged(w, st.Creation("web", st.TeamB, "t3.micro"), nil, micro, running)
	requireTotals(w, 12.84, 0)

	protect := resource.Request{Name: "web", Protected: new(false)}
	require.Equal(t, []any{0.0, 0.0, false}, planned(protect, nil, nil, ""), "the instance is missing, and stays so")
	require.Equal(t, []any{0.0, 12.84, false}, planned(on(resource.Apply), nil, micro, running), "a recreate")

	restarted := server("t3.micro", running)
	delete(restarted, "public_ip")
	require.Equal(t, []any{12.84, 12.84, false}, planned(on(resource.Apply), micro, restarted, running), "a restart")

	require.Equal(t, []any{12.84, 1.6, false},
		forecast(resource.Stop, resource.Request{}, "Its cost goes from $12.84 to $1.60 a month."))
	judged(w, on(resource.Stop), micro, micro, stopped)
	requireTotals(w, 1.6, 0)
	require.Equal(t, []any{1.6, 12.84, false},
		forecast(resource.Start, resource.Request{}, "Its cost goes from $1.60 to $12.84 a month."))

	resize, small := st.Typed("web", "t3.small"), server("t3.small", stopped)
	require.Equal(t, []any{12.84, 20.43, true},
		forecast(resource.Apply, resize, "Its cost while it runs goes from $12.84 to $20.43 a month."))
	require.Equal(t, []any{12.84, 20.43, true}, planned(resize, server("t3.micro", stopped), small, stopped))
	requireTotals(w, 1.6, 0)

	require.Equal(t, []any{1.6, 0.0, false}, forecast(resource.Destroy, resource.Request{}, "That saves $1.60 a month."))
	require.Equal(t, []any{1.6, 0.0, false}, planned(on(resource.Destroy), small, nil, ""))
}

func TestAStoppedInstanceBesideARunningOneIsNotBilled(t *testing.T) {
	w := st.NewWorld(t)
	_, err := w.Try(st.DevB, st.Creation("web", st.TeamB, "t3.micro"))
	require.NoError(t, err)
	seen := &resource.Observation{Instances: []resource.Instance{
		{Type: "t3.micro", Region: "us-east-1", Power: resource.PowerRunning},
		{Type: "m5.large", Region: "us-east-1", Power: resource.PowerStopped},
	}}
	require.NoError(t, st.Begin(t, st.Claimed(t, w.Service), true).Succeed(t.Context(), work.Result{Seen: seen}))
	requireTotals(w, 7.59, 0)
}
