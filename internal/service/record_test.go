package service_test

import (
	"encoding/json"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/work"
)

// newWorld has the guardrails of the property test, and Backstage to tell.
func newWorld(t *testing.T, adjust ...func(*config.Config)) *world {
	t.Parallel()
	told := func(c *config.Config) { c.Backstage.URL = "http://127.0.0.1" }
	return &world{servicetest.New(t, append([]func(*config.Config){guarded, told}, adjust...)...), t, map[string]machine{}}
}

func creation(name, owner, instanceType string) resource.Request {
	return resource.Request{Name: name, Owner: owner, Region: "us-east-1", Inputs: map[string]any{"instance_type": instanceType}}
}

func (w *world) try(by resource.Caller, req resource.Request) (*resource.Run, error) {
	if req.Action == "" {
		req.Action = resource.Apply
	}
	return w.ask(by, request.Order{Request: req})
}

// run submits a request, makes one attempt at it and requires a status.
func (w *world) run(by resource.Caller, request resource.Request, fate fate, status resource.RunStatus) *resource.Run {
	w.t.Helper()
	_, err := w.try(by, request)
	require.NoError(w.t, err)
	return w.ends(fate, status)
}

func (w *world) ends(fate fate, status resource.RunStatus) *resource.Run {
	w.t.Helper()
	run := w.work(fate)
	require.Equal(w.t, status, run.Status, "%v", run.Error)
	return run
}

func (w *world) do(by resource.Caller, request resource.Request) *resource.Run {
	w.t.Helper()
	return w.run(by, request, completes, resource.RunSucceeded)
}

func (w *world) hold(by resource.Caller, request resource.Request) *resource.Run {
	w.t.Helper()
	return w.run(by, request, completes, resource.RunWaiting)
}

func (w *world) approve(by resource.Caller, run *resource.Run) error {
	_, err := w.Approvals.Approve(w.t.Context(), by, run.ID, resource.Decision{Comment: "Fine by me."})
	return err
}

func (w *world) reject(by resource.Caller, run *resource.Run) {
	w.t.Helper()
	_, err := w.Approvals.Reject(w.t.Context(), by, run.ID, resource.Decision{Comment: "Not this week."})
	require.NoError(w.t, err)
}

func (w *world) get(name string) *resource.Resource {
	w.t.Helper()
	res, err := w.Ledger.Resource(w.t.Context(), name)
	require.NoError(w.t, err)
	return res
}

func (w *world) edit(name string, change func(*resource.Resource)) {
	res := w.get(name)
	change(res)
	servicetest.Overwrite(w.t, w.Service, res)
}

func (w *world) retry(by resource.Caller, run *resource.Run) (*resource.Run, error) {
	order, err := w.Requests.RetryOrder(w.t.Context(), run.ID, "")
	require.NoError(w.t, err)
	return w.ask(by, order)
}

// notices returns the notifications that have been queued, oldest first.
func (w *world) notices() (all []resource.Notification) {
	conn, err := pgx.Connect(w.t.Context(), w.Config.Database.URL)
	require.NoError(w.t, err)
	defer conn.Close(w.t.Context())
	var text []byte
	require.NoError(w.t, conn.QueryRow(w.t.Context(), `
		SELECT coalesce(json_agg(args -> 'notification' ORDER BY id), '[]') FROM river_job WHERE args ? 'notification'`).Scan(&text))
	require.NoError(w.t, json.Unmarshal(text, &all))
	return all
}

func typed(name, instanceType string) resource.Request {
	return resource.Request{Name: name, Inputs: map[string]any{"instance_type": instanceType}}
}

func TestARunThatEndsEarlySaysWhatItChanged(t *testing.T) {
	w := newWorld(t)
	w.do(devB, creation("web", teamB, "t3.nano"))
	run := w.run(devB, typed("web", "m5.large"), isCancelledHalfWay, resource.RunCancelled)
	require.Equal(t, []string{"It changed instance_type of aws_instance.this.", "The instance is now stopped, as m5.large."}, run.Effects)
	res := w.get("web")
	require.Equal(t, []any{resource.Failed, "m5.large", resource.PowerStopped, run.ID}, []any{res.Status, res.InstanceType, res.Power, res.Error.RunID})
	require.Contains(t, res.Error.Message, "The apply was cancelled. It changed instance_type")

	w.do(devB, resource.Request{Action: resource.Check, Name: "web"})
	require.NotContains(t, w.get("web").Drift.Attributes(), instanceAddress+".instance_type", "Rigger did that itself")
	_, err := w.Approvals.Cancel(t.Context(), devB, w.hold(devB, resource.Request{Name: "web", Preview: true}).ID, "")
	require.NoError(t, err)
	require.Equal(t, res.Error, w.get("web").Error, "the reason outlasts a run that changes nothing")
}

func TestACancelThatIsPutBackTellsOfTheNewAddress(t *testing.T) {
	w := newWorld(t)
	at := func(address string) resource.Observation {
		instance := resource.Instance{Type: "t3.nano", Region: "us-east-1", Power: resource.PowerRunning}
		return resource.Observation{Instances: []resource.Instance{instance}, Outputs: map[string]any{"public_ip": address}}
	}
	create := servicetest.Begin(t, w.claim(devB, creation("web", teamB, "t3.nano")), true)
	require.NoError(t, create.Succeed(t.Context(), work.Result{Seen: new(at("203.0.113.1"))}))
	resize := servicetest.Begin(t, w.claim(devB, typed("web", "t3.small")), false)
	_, err := w.Approvals.Cancel(t.Context(), devB, resize.Run.ID, "")
	require.NoError(t, err)
	resize.Left = &work.Aftermath{Observation: at("203.0.113.2"), Restarted: true}
	require.NoError(t, resize.Abort(t.Context(), nil))

	res := w.get("web")
	require.Equal(t, []any{resource.Ready, "203.0.113.2"}, []any{res.Status, res.Outputs["public_ip"]})
	require.EqualError(t, res.Error, "The apply was cancelled. The instance was restarted, and is running on its old type, "+
		"t3.nano. Its public address has changed from 203.0.113.1 to 203.0.113.2.")
}

func TestARunThatCannotBeLookedAtKeepsItsShareOfTheQuota(t *testing.T) {
	w := newWorld(t)
	w.do(devB, creation("web", teamB, "t3.nano"))
	_, err := w.try(devB, typed("web", "m5.large"))
	require.NoError(t, err)
	attempt := claim(t, w.Service)
	servicetest.Begin(t, attempt, false)
	require.NoError(t, attempt.Abort(t.Context(), nil))
	require.Contains(t, w.get("web").Error.Message, "could not look")
	_, err = w.try(devB, creation("other", teamB, "m5.large"))
	require.Equal(t, resource.CodeQuota, resource.CodeOf(err))
}

func TestARejectedCreateRetires(t *testing.T) {
	w := newWorld(t)
	req := creation("web", teamA, "t3.medium")
	req.Tags, req.TTL = []string{"production"}, "3h"
	run := w.hold(devA, req)
	w.reject(leadA, run)
	res := w.get("web")
	require.Equal(t, []any{resource.Destroyed, resource.CodeRejected, "Not this week."}, []any{res.Status, res.Error.Code, res.Error.Hint})

	_, err := w.try(devB, resource.Request{Action: resource.Destroy, Name: "web"})
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
	gone, err := w.try(devA, resource.Request{Action: resource.Destroy, Name: "web"})
	require.NoError(t, err)
	require.Equal(t, resource.RunSucceeded, gone.Status)

	_, err = w.retry(devA, run)
	require.NoError(t, err)
	again := w.get("web")
	require.NotEqual(t, res.ID, again.ID)
	require.True(t, again.ExpiresAt != nil && again.InstanceType == "t3.medium" && len(again.Tags) == 1)
	_, err = w.retry(devA, run)
	require.ErrorContains(t, err, "Another web has been made since")

	queued, err := w.Requests.Submit(t.Context(), devB, request.Order{Request: onWeb(creation("", teamB, "t3.nano"))})
	require.NoError(t, err)
	require.NoError(t, w.Repositories.RepositoryRefused(t.Context(), queued.Run.ID, resource.Errorf(resource.CodeRepositoryTaken, "Taken.")))
	require.Equal(t, resource.Destroyed, w.get("web-1").Status)
}

func TestAPreviewNeedsItsRequesterAndHoldsNothingUp(t *testing.T) {
	w := newWorld(t)
	w.do(devA, creation("web", teamA, "t3.nano"))
	request := typed("web", "m5.large")
	request.Preview = true
	run := w.hold(devA, request)
	require.Equal(t, resource.Confirmation, run.Approval.Kind)
	require.Empty(t, w.notices())
	for _, other := range []resource.Caller{leadA, servicetest.Admin, member("colleague", teamA)} {
		require.Equal(t, resource.CodeForbidden, resource.CodeOf(w.approve(other, run)))
	}

	// It has no share of the quota, so that is judged again once it is confirmed.
	w.do(devA, creation("other", teamA, "m5.large"))
	require.NoError(t, w.approve(devA, run))
	require.Equal(t, resource.CodeQuota, w.ends(completes, resource.RunFailed).Error.Code)

	request.Inputs["instance_type"] = "t3.micro"
	require.NoError(t, w.approve(devA, w.hold(devA, request)))
	run = w.ends(completes, resource.RunWaiting)
	require.Equal(t, resource.Review, run.Approval.Kind)
	require.NoError(t, w.approve(leadA, run))
	w.ends(completes, resource.RunSucceeded)

	run = w.hold(devA, resource.Request{Name: "web", Preview: true})
	w.edit("web", func(res *resource.Resource) {
		now := time.Now().UTC()
		res.Schedule, _ = (&resource.Schedule{
			Start: now.Add(2 * time.Hour).Format("15:04"), Stop: now.Add(3 * time.Hour).Format("15:04"), TimeZone: "UTC",
		}).Normalize()
		res.ScheduledAt = &now
	})
	require.NoError(t, w.Clock.Tick(t.Context()))
	require.Equal(t, resource.Stop, w.ends(completes, resource.RunSucceeded).Action)
	require.Equal(t, resource.CodeConflict, resource.CodeOf(w.approve(devA, run)))
}

func TestThePreviewOfACreateGivesWayToo(t *testing.T) {
	w := newWorld(t)
	request := creation("web", teamB, "t3.nano")
	request.Preview = true
	preview := w.hold(devB, request)
	require.Equal(t, preview.ResourceID, w.do(devB, typed("web", "t3.micro")).ResourceID)
}

func TestReferencesCannotFormACycle(t *testing.T) {
	w := newWorld(t)
	w.do(devB, creation("left", teamB, "t3.nano"))
	w.do(devB, creation("right", teamB, "t3.nano"))
	for range 10 {
		var both sync.WaitGroup
		runs, errs := make([]*resource.Run, 2), make([]error, 2)
		for i, pair := range [][2]string{{"left", "right"}, {"right", "left"}} {
			both.Go(func() {
				runs[i], errs[i] = w.try(devB, resource.Request{Name: pair[0], References: map[string]string{"security_group_ids": pair[1] + ".security_group_id"}})
			})
		}
		both.Wait()
		require.ElementsMatch(t, []string{"", resource.CodeInvalid}, []string{resource.CodeOf(errs[0]), resource.CodeOf(errs[1])})
		for i, run := range runs {
			if errs[i] != nil {
				require.ErrorContains(t, errs[i], "already refers to")
				continue
			}
			_, err := w.Approvals.Cancel(t.Context(), devB, run.ID, "")
			require.NoError(t, err)
		}
	}
}

func TestAnOvertakenDestroyIsNotRetried(t *testing.T) {
	w := newWorld(t)
	w.do(devB, creation("web", teamB, "t3.nano"))
	run := w.run(devB, resource.Request{Action: resource.Destroy, Name: "web"}, failsPlanning, resource.RunFailed)
	denied, err := w.Approvals.RunDenials(t.Context(), devB, run)
	require.NoError(t, err)
	require.NotContains(t, denied, "retry")
	w.do(devB, typed("web", "t3.medium"))
	_, err = w.retry(devB, run)
	require.ErrorContains(t, err, "has been changed since")
}

func TestARefusedFirstCommitEndsACreateThatIsPlanning(t *testing.T) {
	w := newWorld(t)
	queued, err := w.Requests.Submit(t.Context(), devA, request.Order{Request: onWeb(creation("", teamA, "t3.nano"))})
	require.NoError(t, err)
	attempt, err := servicetest.Claim(t.Context(), w.Service)
	require.NoError(t, err)
	require.Nil(t, attempt, "the forge has not made the repository")

	require.NoError(t, w.Store.GiveHeadStart(t.Context(), queued.Run.ID))
	attempt, err = servicetest.Claim(t.Context(), w.Service)
	require.NoError(t, err)
	require.NoError(t, w.Repositories.RepositoryRefused(t.Context(), queued.Run.ID, resource.Errorf(resource.CodeForbidden, "A ruleset forbids the push.")))
	require.ErrorIs(t, attempt.BeginApply(t.Context(), true), work.ErrLeaseLost)
	require.Equal(t, resource.Destroyed, w.get(queued.Resource.Name).Status, "the name is free again")
}

func TestAFirstCommitWakesTheWorkerThatWaitsForIt(t *testing.T) {
	w := newWorld(t)
	queued, err := w.Requests.Submit(t.Context(), devA, request.Order{Request: onWeb(creation("", teamA, "t3.nano"))})
	require.NoError(t, err)
	watcher := w.Store.Watch(t.Context())
	probe, stop := watcher.Subscribe("probe")
	defer stop()
	require.Eventually(t, func() bool { return w.Store.Announce(t.Context(), "probe") == nil && len(probe) > 0 }, time.Minute, 10*time.Millisecond)

	changed, stop := watcher.Subscribe(queued.Run.ID)
	defer stop()
	require.NoError(t, w.Repositories.RepositoryReady(t.Context(), queued.Resource.ID, queued.Resource.Repo, "http://127.0.0.1/infra/web", ""))
	require.Eventually(t, func() bool { return len(changed) > 0 }, time.Minute, 10*time.Millisecond)
}
