package ledger_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/work"
)

func TestABackgroundRunGivesWayToARequest(t *testing.T) {
	ctx, svc := t.Context(), st.New(t)
	st.Queue(t, svc, "web-1", "team-a")
	require.NoError(t, st.Begin(t, st.Claimed(t, svc), false).Succeed(ctx, work.Result{}))
	submit := func(action resource.Action) (*resource.Submission, error) {
		return svc.Requests.Submit(ctx, st.Admin, request.Order{Request: resource.Request{Action: action, Name: "web-1"}})
	}

	check, err := submit(resource.Check)
	require.NoError(t, err)
	require.Equal(t, resource.Ready, check.Resource.Status)
	checking := st.Claimed(t, svc)
	stop, err := submit(resource.Stop)
	require.NoError(t, err)
	require.Equal(t, resource.Stopping, stop.Resource.Status)
	require.ErrorIs(t, checking.Succeed(ctx, work.Result{}), work.ErrLeaseLost)

	_, err = submit(resource.Check)
	require.Equal(t, resource.CodeRunActive, resource.CodeOf(err))
}

func TestARunThatEndsEarlySaysWhatItChanged(t *testing.T) {
	w := st.NewWorld(t)
	w.Do(st.DevB, st.Creation("web", st.TeamB, "t3.nano"))
	run := w.Run(st.DevB, st.Typed("web", "m5.large"), st.IsCancelledHalfWay, resource.RunCancelled)
	require.Equal(t, []string{"It changed instance_type of aws_instance.this.", "The instance is now stopped, as m5.large."}, run.Effects)
	res := w.Get("web")
	require.Equal(t, []any{resource.Failed, "m5.large", resource.PowerStopped, run.ID}, []any{res.Status, res.InstanceType, res.Power, res.Error.RunID})
	require.Contains(t, res.Error.Message, "The apply was cancelled. It changed instance_type")

	w.Do(st.DevB, resource.Request{Action: resource.Check, Name: "web"})
	require.NotContains(t, w.Get("web").Drift.Attributes(), st.InstanceAddress+".instance_type", "Rigger did that itself")
	_, err := w.Approvals.Cancel(t.Context(), st.DevB, w.Hold(st.DevB, resource.Request{Name: "web", Preview: true}).ID, "")
	require.NoError(t, err)
	require.Equal(t, res.Error, w.Get("web").Error, "the reason outlasts a run that changes nothing")
}

func TestACancelThatIsPutBackTellsOfTheNewAddress(t *testing.T) {
	w := st.NewWorld(t)
	at := func(address string) resource.Observation {
		instance := resource.Instance{Type: "t3.nano", Region: "us-east-1", Power: resource.PowerRunning}
		return resource.Observation{Instances: []resource.Instance{instance}, Outputs: map[string]any{"public_ip": address}}
	}
	create := st.Begin(t, w.Claimed(st.DevB, st.Creation("web", st.TeamB, "t3.nano")), true)
	require.NoError(t, create.Succeed(t.Context(), work.Result{Seen: new(at("203.0.113.1"))}))
	resize := st.Begin(t, w.Claimed(st.DevB, st.Typed("web", "t3.small")), false)
	_, err := w.Approvals.Cancel(t.Context(), st.DevB, resize.Run.ID, "")
	require.NoError(t, err)
	resize.Left = &work.Aftermath{Observation: at("203.0.113.2"), Restarted: true}
	require.NoError(t, resize.Abort(t.Context(), nil))

	res := w.Get("web")
	require.Equal(t, []any{resource.Ready, "203.0.113.2"}, []any{res.Status, res.Outputs["public_ip"]})
	require.EqualError(t, res.Error, "The apply was cancelled. The instance was restarted. "+
		"Its public address has changed from 203.0.113.1 to 203.0.113.2.")
}

func TestARunThatCannotBeLookedAtKeepsItsShareOfTheQuota(t *testing.T) {
	w := st.NewWorld(t)
	w.Do(st.DevB, st.Creation("web", st.TeamB, "t3.nano"))
	_, err := w.Try(st.DevB, st.Typed("web", "m5.large"))
	require.NoError(t, err)
	attempt := st.Claimed(t, w.Service)
	st.Begin(t, attempt, false)
	require.NoError(t, attempt.Abort(t.Context(), nil))
	require.Contains(t, w.Get("web").Error.Message, "could not look")
	_, err = w.Try(st.DevB, st.Creation("other", st.TeamB, "m5.large"))
	require.Equal(t, resource.CodeQuota, resource.CodeOf(err))
}

func TestARejectedCreateRetires(t *testing.T) {
	w := st.NewWorld(t)
	req := st.Creation("web", st.TeamA, "t3.medium")
	req.Tags, req.TTL = []string{"production"}, "3h"
	run := w.Hold(st.DevA, req)
	w.Reject(st.LeadA, run)
	res := w.Get("web")
	require.Equal(t, []any{resource.Destroyed, resource.CodeRejected, "Their comment: Not this week."}, []any{res.Status, res.Error.Code, res.Error.Hint})

	_, err := w.Try(st.DevB, resource.Request{Action: resource.Destroy, Name: "web"})
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
	gone, err := w.Try(st.DevA, resource.Request{Action: resource.Destroy, Name: "web"})
	require.NoError(t, err)
	require.Equal(t, resource.RunSucceeded, gone.Status)

	_, err = w.Retry(st.DevA, run)
	require.NoError(t, err)
	again := w.Get("web")
	require.NotEqual(t, res.ID, again.ID)
	require.True(t, again.ExpiresAt != nil && again.InstanceType == "t3.medium" && len(again.Tags) == 1)
	_, err = w.Retry(st.DevA, run)
	require.ErrorContains(t, err, "Another web has been made since")

	queued, err := w.Requests.Submit(t.Context(), st.DevB, request.Order{Request: st.OnWeb(st.Creation("", st.TeamB, "t3.nano"))})
	require.NoError(t, err)
	require.NoError(t, w.Repositories.RepositoryRefused(t.Context(), queued.Run.ID, resource.Errorf(resource.CodeRepositoryTaken, "Taken.")))
	require.Equal(t, resource.Destroyed, w.Get("web-1").Status)
}

func TestAPreviewNeedsItsRequesterAndHoldsNothingUp(t *testing.T) {
	w := st.NewWorld(t)
	w.Do(st.DevA, st.Creation("web", st.TeamA, "t3.nano"))
	request := st.Typed("web", "m5.large")
	request.Preview = true
	run := w.Hold(st.DevA, request)
	require.Equal(t, resource.Confirmation, run.Approval.Kind)
	require.Empty(t, w.Told())
	for _, other := range []resource.Caller{st.LeadA, st.Admin, st.Member("colleague", st.TeamA)} {
		require.Equal(t, resource.CodeForbidden, resource.CodeOf(w.Approve(other, run)))
	}

	// It has no share of the quota, so that is judged again once it is confirmed.
	w.Do(st.DevA, st.Creation("other", st.TeamA, "m5.large"))
	require.NoError(t, w.Approve(st.DevA, run))
	require.Equal(t, resource.CodeQuota, w.Ends(st.Completes, resource.RunFailed).Error.Code)

	request.Inputs["instance_type"] = "t3.micro"
	require.NoError(t, w.Approve(st.DevA, w.Hold(st.DevA, request)))
	run = w.Ends(st.Completes, resource.RunWaiting)
	require.Equal(t, resource.Review, run.Approval.Kind)
	require.NoError(t, w.Approve(st.LeadA, run))
	w.Ends(st.Completes, resource.RunSucceeded)

	run = w.Hold(st.DevA, resource.Request{Name: "web", Preview: true})
	w.Edit("web", func(res *resource.Resource) {
		now := time.Now().UTC()
		res.Schedule, _ = (&resource.Schedule{
			Start: now.Add(2 * time.Hour).Format("15:04"), Stop: now.Add(3 * time.Hour).Format("15:04"), TimeZone: "UTC",
		}).Normalize()
		res.ScheduledAt = &now
	})
	require.NoError(t, w.Clock.Tick(t.Context()))
	require.Equal(t, resource.Stop, w.Ends(st.Completes, resource.RunSucceeded).Action)
	require.Equal(t, resource.CodeConflict, resource.CodeOf(w.Approve(st.DevA, run)))
}

func TestThePreviewOfACreateGivesWayToo(t *testing.T) {
	w := st.NewWorld(t)
	request := st.Creation("web", st.TeamB, "t3.nano")
	request.Preview = true
	preview := w.Hold(st.DevB, request)
	require.Equal(t, preview.ResourceID, w.Do(st.DevB, st.Typed("web", "t3.micro")).ResourceID)
}

func TestReferencesCannotFormACycle(t *testing.T) {
	w := st.NewWorld(t)
	w.Do(st.DevB, st.Creation("left", st.TeamB, "t3.nano"))
	w.Do(st.DevB, st.Creation("right", st.TeamB, "t3.nano"))
	for range 10 {
		var both sync.WaitGroup
		runs, errs := make([]*resource.Run, 2), make([]error, 2)
		for i, pair := range [][2]string{{"left", "right"}, {"right", "left"}} {
			both.Go(func() {
				runs[i], errs[i] = w.Try(st.DevB, resource.Request{Name: pair[0], References: map[string]string{"security_group_ids": pair[1] + ".security_group_id"}})
			})
		}
		both.Wait()
		require.ElementsMatch(t, []string{"", resource.CodeInvalid}, []string{resource.CodeOf(errs[0]), resource.CodeOf(errs[1])})
		for i, run := range runs {
			if errs[i] != nil {
				require.ErrorContains(t, errs[i], "already refers to")
				continue
			}
			_, err := w.Approvals.Cancel(t.Context(), st.DevB, run.ID, "")
			require.NoError(t, err)
		}
	}
}

func TestAnOvertakenDestroyIsNotRetried(t *testing.T) {
	w := st.NewWorld(t)
	w.Do(st.DevB, st.Creation("web", st.TeamB, "t3.nano"))
	run := w.Run(st.DevB, resource.Request{Action: resource.Destroy, Name: "web"}, st.FailsPlanning, resource.RunFailed)
	denied, err := w.Approvals.RunDenials(t.Context(), st.DevB, run)
	require.NoError(t, err)
	require.NotContains(t, denied, "retry")
	w.Do(st.DevB, st.Typed("web", "t3.medium"))
	_, err = w.Retry(st.DevB, run)
	require.ErrorContains(t, err, "has been changed since")
}
