package request_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestTheNextChangeFollowsThePower(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	start := time.Now().UTC().Add(2 * time.Hour).Truncate(time.Minute)
	stop := start.Add(2 * time.Hour)
	settings := resource.Settings{Schedule: &resource.Schedule{
		TimeZone: "UTC", Days: []string{"mon-sun"}, Start: start.Format("15:04"), Stop: stop.Format("15:04"),
	}}

	forecast, err := d.Requests.ForecastSettings(t.Context(), st.Admin, "web-1", settings)
	require.NoError(t, err)
	require.Equal(t, resource.ClockForecast{OffHours: true, NextStart: &start, NextStop: &stop}, forecast)
	require.Nil(t, d.Get().Schedule, "a look ahead stores nothing")
	_, err = d.Requests.ForecastSettings(t.Context(), resource.Caller{User: "user:default/bo", Groups: []string{st.TeamB}}, "web-1", settings)
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))

	_, err = d.Requests.Arrange(t.Context(), st.Admin, "web-1", settings)
	require.NoError(t, err)
	require.Equal(t, stop, d.Get().ScheduledAt.UTC(), "it runs already, so the start changes nothing")
	d.Cancel(d.Queue(resource.Request{Action: resource.Stop}))
	require.Equal(t, stop, d.Get().ScheduledAt.UTC())
	d.Queue(resource.Request{Action: resource.Stop})
	d.Succeed()
	require.Equal(t, start, d.Get().ScheduledAt.UTC())
}

func TestARefusedPreviewLeavesNoErrorOnASoundResource(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	refusal := resource.Errorf(resource.CodeDenied, "Not that.")
	for _, preview := range []bool{false, true} {
		run := d.Queue(resource.Request{Preview: preview, Inputs: map[string]any{"instance_type": "t3.small"}})
		require.NoError(t, st.Claimed(t, d.Service).Abort(t.Context(), refusal))
		ended, err := d.Ledger.Run(t.Context(), run.ID)
		require.NoError(t, err)
		require.Equal(t, refusal, ended.Error)
		require.Equal(t, resource.Ready, d.Get().Status)
		require.Equal(t, preview, d.Get().Error == nil)
	}
}
