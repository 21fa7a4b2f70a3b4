package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
)

func TestMainPathAFreezeBindsAnApprovedRunWithoutARestart(t *testing.T) {
	s := newStack(t, func(c *config.Config) { c.Defaults.ReviewEveryChange = new(true) })
	file := strings.TrimSuffix(s.api.Log, ".log") + ".yaml"
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	save := func(when string) {
		rule := "rules: [{name: freeze, when: '" + when + "', effect: deny, message: Nothing changes today.}]\n"
		require.NoError(t, os.WriteFile(file, []byte(string(text)+rule), 0o600))
	}
	awaitShown := func(words string) {
		eventually(t, func(c *assert.CollectT) {
			out, log, _ := s.cli(s.admin, "guardrails", "show")
			require.Contains(c, out+log, words)
		})
	}

	run := s.await(s.submit(s.a, bucket("frozen-bucket")), client.RunWaiting)
	require.Equal(t, 1, run.GuardrailsVersion)
	s.worker.Kill()
	_, err = s.admin.Approve(t.Context(), run.ID, client.Decision{})
	require.NoError(t, err)

	save("request.acton == 1")
	awaitShown("A later file is refused")
	save("true")
	awaitShown("Nothing changes today.")
	s.startWorker()
	denied := s.await(run, client.RunFailed)
	require.Contains(t, denied.Error.Message, "Nothing changes today.")
	require.Equal(t, 2, denied.GuardrailsVersion)
	require.False(t, bucketExists(t, "frozen-bucket"))
	require.Contains(t, s.as(s.admin, "guardrails", "history"), "added rules.freeze")
}
