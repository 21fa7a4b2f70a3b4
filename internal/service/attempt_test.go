package service_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/work"
)

func claim(t *testing.T, svc *service.Service) *servicetest.Attempt {
	t.Helper()
	attempt, err := servicetest.Claim(t.Context(), svc)
	require.NoError(t, err)
	require.NotNil(t, attempt)
	require.NoError(t, attempt.Load(t.Context()))
	return attempt
}

func TestEveryWriteIsFencedAfterATakeOver(t *testing.T) {
	ctx, svc := t.Context(), servicetest.New(t)
	run := servicetest.Queue(t, svc, "web-1", "team-a")
	old := claim(t, svc)
	none, err := servicetest.Claim(ctx, svc)
	require.NoError(t, err)
	require.Nil(t, none, "a live lease keeps the run")

	_, err = svc.Store.Renew(ctx, old.Lease, 0)
	require.NoError(t, err)
	require.True(t, claim(t, svc).TakenOver)
	before, err := svc.Ledger.Run(ctx, run.ID)
	require.NoError(t, err)

	_, renew := svc.Store.Renew(ctx, old.Lease, time.Minute)
	_, judge := old.Judge(ctx, &resource.Plan{Add: 1})
	for name, err := range map[string]error{
		"renew": renew, "judge": judge,
		"enter":   old.Control.Enter(ctx, old.Lease, "plan"),
		"log":     svc.Store.AppendLog(ctx, old.Lease, []resource.LogLine{{Seq: 1, Text: "late"}}),
		"hold":    old.Hold(ctx, resource.Approval{}),
		"apply":   old.BeginApply(ctx, true),
		"requeue": old.Requeue(ctx, 0),
		"abort":   old.Abort(ctx, nil),
		"succeed": old.Succeed(ctx, work.Result{}),
	} {
		require.ErrorIs(t, err, work.ErrLeaseLost, name)
	}
	after, err := svc.Ledger.Run(ctx, run.ID)
	require.NoError(t, err)
	require.Equal(t, before, after)
	lines, err := svc.Store.Log(ctx, run.ID, 0, 10)
	require.NoError(t, err)
	require.Empty(t, lines)
}

func TestOneTeamsBurstDoesNotStarveAnother(t *testing.T) {
	svc := servicetest.New(t)
	for i := range 10 {
		servicetest.Queue(t, svc, fmt.Sprintf("burst-%d", i), "team-a")
	}
	servicetest.Queue(t, svc, "late", "team-b")
	var order []string
	for range 3 {
		order = append(order, claim(t, svc).Run.ResourceName)
	}
	require.Equal(t, []string{"burst-0", "late", "burst-1"}, order)
}

func TestABackgroundRunGivesWayToARequest(t *testing.T) {
	ctx, svc := t.Context(), servicetest.New(t)
	servicetest.Queue(t, svc, "web-1", "team-a")
	require.NoError(t, servicetest.Begin(t, claim(t, svc), false).Succeed(ctx, work.Result{}))
	submit := func(action resource.Action) (*resource.Submission, error) {
		return svc.Requests.Submit(ctx, servicetest.Admin, request.Order{Request: resource.Request{Action: action, Name: "web-1"}})
	}

	check, err := submit(resource.Check)
	require.NoError(t, err)
	require.Equal(t, resource.Ready, check.Resource.Status)
	checking := claim(t, svc)
	stop, err := submit(resource.Stop)
	require.NoError(t, err)
	require.Equal(t, resource.Stopping, stop.Resource.Status)
	require.ErrorIs(t, checking.Succeed(ctx, work.Result{}), work.ErrLeaseLost)

	_, err = submit(resource.Check)
	require.Equal(t, resource.CodeRunActive, resource.CodeOf(err))
}

func TestRefreshedPricesReachResourcesAndForms(t *testing.T) {
	ctx, svc := t.Context(), servicetest.New(t)
	servicetest.Queue(t, svc, "web-1", "team-a")
	require.NoError(t, servicetest.Begin(t, claim(t, svc), true).Succeed(ctx, work.Result{}))
	require.NoError(t, svc.Ledger.SavePrices(ctx, "us-east-1", map[string]float64{"t3.micro": 0.1}))
	res, err := svc.Ledger.Resource(ctx, "web-1")
	require.NoError(t, err)
	require.Equal(t, &resource.Cost{MonthlyUSD: 73}, res.Cost)
	choices, err := svc.Forms.Choices(ctx, res.Scope(), "eu-west-1")
	require.NoError(t, err)
	require.Contains(t, choices.InstanceTypes, resource.InstanceType{Name: "t3.micro", Cost: &resource.Cost{MonthlyUSD: 73, Approximate: true}})
}
