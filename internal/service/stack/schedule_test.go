package stack_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

// hours gives shop a schedule that starts and stops so long from now.
func (w *world) hours(start, stop time.Duration) {
	at := func(after time.Duration) string { return time.Now().UTC().Add(after).Format("15:04") }
	schedule := &resource.Schedule{
		Start: at(start), Stop: at(stop), TimeZone: "UTC", Days: []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"},
	}
	_, err := w.Requests.Arrange(w.T.Context(), st.DevA, "shop", resource.Settings{Schedule: schedule})
	require.NoError(w.T, err)
}

func (w *world) fallDue() {
	w.Edit("shop", func(res *resource.Resource) { res.ScheduledAt = new(time.Now()) })
	w.tick()
}

func TestAScheduleStartsTheRestOfAStackThatPartlyRuns(t *testing.T) {
	w := withShop(t)
	w.hours(time.Hour, 3*time.Hour)
	w.do(ask(resource.Stop, "shop"))
	w.Do(st.DevA, ask(resource.Start, "shop-cache"))
	w.tick()
	require.WithinDuration(t, time.Now().Add(time.Hour), *w.Get("shop").ScheduledAt, 2*time.Minute)

	w.hours(-time.Hour, time.Hour)
	w.fallDue()
	w.finish(w.active("shop"), resource.RunSucceeded)
	require.Equal(t, allReady, w.statuses("shop"))
}

func TestAScheduleWaitsForAMembersRun(t *testing.T) {
	w := withShop(t)
	w.hours(time.Hour, 3*time.Hour)
	w.submit(ask(resource.Apply, "shop-cache"))
	w.fallDue()
	require.Empty(t, w.Get("shop").ActiveRunID)

	w.Work(st.Completes)
	w.tick()
	w.finish(w.active("shop"), resource.RunSucceeded)
	require.Equal(t, resource.Stopped, w.Get("shop").Status)
}

func TestAScheduleRestsWhileAStackHasNoInstance(t *testing.T) {
	w := newWorld(t)
	st.PublishStack(t, w.Service, `name: site
inputs:
  spare: {default: true}
members:
  spare: {blueprint: aws-ec2, when: "${inputs.spare}", inputs: {instance_type: t3.nano}}`)
	w.do(shop("dev"))
	w.hours(time.Hour, 3*time.Hour)
	off := set("spare", false)
	off.AllowReplace = true
	w.do(off)
	w.fallDue()
	require.Empty(t, w.Get("shop").ActiveRunID)
	require.True(t, w.Get("shop").ScheduledAt.After(time.Now()))
}
