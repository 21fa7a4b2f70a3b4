package daemon

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/probe"
)

func TestAWarningIsShownAndIsNoFailure(t *testing.T) {
	check := func(name string, err error) probe.Check {
		return probe.Check{Name: name, Run: func(context.Context) (string, error) { return "fine", err }}
	}
	report := func(asJSON bool, checks ...probe.Check) (string, error) {
		var out strings.Builder
		cmd := &cobra.Command{}
		cmd.Flags().Bool("json", asJSON, "")
		cmd.SetOut(&out)
		err := reportFindings(cmd, runChecks(t.Context(), checks))
		return out.String(), err
	}
	sound, lacking := check("sound", nil), check("lacking", &probe.Warning{Message: "A right is missing.", Hint: "Add it."})

	text, err := report(false, sound, lacking)
	require.NoError(t, err)
	require.Equal(t, "ok    sound: fine\nwarn  lacking: A right is missing.\n      Add it.\n", text)

	text, err = report(true, sound, lacking)
	require.NoError(t, err)
	require.JSONEq(t, `[{"check": "sound", "ok": true, "warning": false, "message": "fine"},
		{"check": "lacking", "ok": true, "warning": true, "message": "A right is missing.", "hint": "Add it."}]`, text)

	text, err = report(false, lacking, check("broken", errors.New("no answer")))
	require.EqualError(t, err, "1 of 2 checks failed")
	require.Contains(t, text, "FAIL  broken: no answer\n")
}
