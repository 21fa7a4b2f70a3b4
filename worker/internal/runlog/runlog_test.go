package runlog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
)

func TestALogIsWholeOrVisiblyCut(t *testing.T) {
	svc := servicetest.New(t)
	run := servicetest.Queue(t, svc, "web-1", "team-a")
	attempt, err := servicetest.Claim(t.Context(), svc)
	require.NoError(t, err)

	log := New(attempt.Control, attempt.Claim)
	log.Infof("nul \x00 and \xff")
	log.Infof("%s", strings.Repeat("x", 1<<20))
	for range 2 * maxLogBytes / maxLineBytes {
		log.Infof("%s", strings.Repeat("y", maxLineBytes))
	}
	require.NoError(t, attempt.Control.Append(t.Context(), attempt.Lease, log.Close()))

	lines, err := svc.Store.Log(t.Context(), run.ID, 0, 10_000)
	require.NoError(t, err)
	require.Equal(t, "nul  and \uFFFD", lines[0].Text)
	require.True(t, strings.HasSuffix(lines[1].Text, "x [1015808 more bytes cut]"))
	last := lines[len(lines)-1]
	require.Contains(t, last.Text, "The log is cut here")
	require.EqualValues(t, len(lines), last.Seq)
	require.Equal(t, resource.LevelWarn, last.Level)
}
