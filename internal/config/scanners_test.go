package config_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
)

func TestAScannerHoldsAndDeniesUnlessToldOtherwise(t *testing.T) {
	c := mustLoad(t, "scanners:\n- {name: Lint, command: lint}\n- {name: soft, command: [lint], deny: ' Never'}")
	require.Equal(t, config.Scanner{
		Name: "lint", Command: []string{"lint"}, Timeout: time.Minute, Hold: "high", Deny: "critical",
	}, c.Scanners[0])
	require.Equal(t, "never", c.Scanners[1].Deny)
}

func TestAScannersMistakesAreRefused(t *testing.T) {
	for settings, want := range map[string]string{
		"command: trivy config":                            "No shell reads it",
		"command: ./lint":                                  "absolute path",
		"hold: low":                                        "scanners.0.command: This setting is missing",
		"command: a, hold: severe":                         "scanners.0.hold",
		"command: a, timeout: unlimited":                   "needs a limit",
		"command: a, environments: [prd]":                  `no environment "prd"`,
		"command: a, exceptions: [{rule: R1}]":             "exceptions.0.reason",
		"command: a, exceptions: [{reason: Why}]":          "exceptions.0.approver",
		"command: a, exceptions: [{until: 30/06/2027}]":    "last day",
		"command: a, exceptions: [{owners: '${NOT_SET}'}]": "left empty by a variable",
	} {
		_, err := load(t, "scanners:\n- {name: lint, "+settings+"}")
		require.ErrorContains(t, err, want, settings)
	}
}
