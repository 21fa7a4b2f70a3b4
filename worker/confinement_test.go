package worker

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/confine"
	"github.com/rigger/rigger/internal/probe"
)

func TestAMachineThatCannotConfineRunsSaysSo(t *testing.T) {
	for _, level := range []confine.Level{confine.Full, confine.Partial, confine.None} {
		extent := confine.Extent{Level: level, Gaps: []string{"do harm"}}
		var log strings.Builder
		lacking := announceConfinement(slog.New(slog.NewTextHandler(&log, nil)), extent)
		_, err := judgeConfinement(extent)
		if level == confine.Full {
			require.NoError(t, err)
			require.Contains(t, log.String(), `level=INFO msg="runs are confined"`)
			require.Empty(t, lacking)
			continue
		}
		var warning *probe.Warning
		require.ErrorAs(t, err, &warning)
		require.Contains(t, warning.Message, "A run can do harm.")
		require.Equal(t, warning.Message, lacking)
		require.Regexp(t, "level=WARN.*A run can do harm", log.String())
	}
}
