package service_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
)

func (d desk) stored() *resource.Resource {
	d.t.Helper()
	res, err := d.Ledger.Resource(d.t.Context(), "web-1")
	require.NoError(d.t, err)
	return res
}

func TestTheNextChangeFollowsThePower(t *testing.T) {
	d := newDesk(t, config.Guardrails{})
	start := time.Now().UTC().Add(2 * time.Hour).Truncate(time.Minute)
	stop := start.Add(2 * time.Hour)
	settings := resource.Settings{Schedule: &resource.Schedule{
		TimeZone: "UTC", Days: []string{"mon-sun"}, Start: start.Format("15:04"), Stop: stop.Format("15:04"),
	}}

	forecast, err := d.Requests.ForecastSettings(t.Context(), servicetest.Admin, "web-1", settings)
	require.NoError(t, err)
	require.Equal(t, resource.ClockForecast{OffHours: true, NextStart: &start, NextStop: &stop}, forecast)
	require.Nil(t, d.stored().Schedule, "a look ahead stores nothing")
	_, err = d.Requests.ForecastSettings(t.Context(), resource.Caller{User: "user:default/bo", Groups: []string{teamB}}, "web-1", settings)
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))

	_, err = d.Requests.Arrange(t.Context(), servicetest.Admin, "web-1", settings)
	require.NoError(t, err)
	require.Equal(t, stop, d.stored().ScheduledAt.UTC(), "it runs already, so the start changes nothing")
	d.cancel(d.queue(resource.Request{Action: resource.Stop}))
	require.Equal(t, stop, d.stored().ScheduledAt.UTC())
	d.queue(resource.Request{Action: resource.Stop})
	d.succeed()
	require.Equal(t, start, d.stored().ScheduledAt.UTC())
}

func TestARefusedPreviewLeavesNoErrorOnASoundResource(t *testing.T) {
	d := newDesk(t, config.Guardrails{})
	refusal := resource.Errorf(resource.CodeDenied, "Not that.")
	for _, preview := range []bool{false, true} {
		run := d.queue(resource.Request{Preview: preview, Inputs: map[string]any{"instance_type": "t3.small"}})
		require.NoError(t, claim(t, d.Service).Abort(t.Context(), refusal))
		ended, err := d.Ledger.Run(t.Context(), run.ID)
		require.NoError(t, err)
		require.Equal(t, refusal, ended.Error)
		require.Equal(t, resource.Ready, d.stored().Status)
		require.Equal(t, preview, d.stored().Error == nil)
	}
}
