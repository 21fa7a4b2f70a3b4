package worker

import (
	"bytes"
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/runlog"
)

func TestAStepThatPanicsFailsItsRunForGood(t *testing.T) {
	var logged bytes.Buffer
	claim := work.Claim{Run: &resource.Run{ID: "the-run"}}
	a := &attempt{Claim: claim, log: slog.New(slog.NewTextHandler(&logged, nil)), runLog: runlog.New(nil, claim)}
	defer a.runLog.Close()
	err := a.unpanicked(t.Context(), func(context.Context) error { panic("no such object") })
	require.True(t, resource.IsFinal(err))
	require.Equal(t, resource.CodeInternal, resource.CodeOf(err))
	require.NotContains(t, err.Error(), "no such object")
	require.Regexp(t, "no such object.*attempt_test.go", logged.String())
}
