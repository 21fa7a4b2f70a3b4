package clock_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestAnExpiryThatPassedDuringAnOutageIsPutOff(t *testing.T) {
	t.Parallel()
	d := st.NewDesk(t, config.Guardrails{})
	conn, err := pgx.Connect(t.Context(), d.Config.Database.URL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	tickAfter := func(silence, overdue time.Duration) *resource.Resource {
		_, err := conn.Exec(t.Context(), `UPDATE turns SET due_at = now() - $1::interval WHERE task = 'pulse'`, silence)
		require.NoError(t, err)
		d.Edit(func(res *resource.Resource) { res.ExpiresAt = new(time.Now().Add(-overdue)) })
		require.NoError(t, d.Clock.Tick(t.Context()))
		require.NoError(t, d.Clock.Tick(t.Context()))
		return d.Get()
	}
	require.NoError(t, d.Clock.Tick(t.Context()))

	kept := tickAfter(3*time.Hour, time.Hour)
	require.Equal(t, resource.Ready, kept.Status)
	require.True(t, kept.ExpiresAt.After(time.Now().Add(23*time.Hour)))

	require.Equal(t, resource.Destroying, tickAfter(2*time.Minute, 0).Status, "a restart is no outage")
}
