package cli

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func fileWith(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestTheManualsCasesPassAsItShows(t *testing.T) {
	page, err := os.ReadFile("../../docs/platform/compliance.md")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	for _, block := range regexp.MustCompile("(?s)```yaml\n(# (\\S+)\n.*?)```").FindAllSubmatch(page, -1) {
		require.NoError(t, os.WriteFile(string(block[2]), block[1], 0o600))
	}
	out := piped(t, "guardrails", "test", "guardrails.yaml", "cases.yaml")
	require.Zero(t, out.code, out.stderr)
	require.Contains(t, string(page), "cases.yaml\n"+out.stdout+"```")

	out = piped(t, "guardrails", "test", "guardrails.yaml", "cases.yaml", fileWith(t, "expect: deny"), "--json")
	require.Equal(t, exitFailed, out.code)
	var report caseReport
	require.NoError(t, json.Unmarshal([]byte(out.stdout), &report))
	require.Equal(t, []int{2, 1}, []int{report.Passed, report.Failed})
	require.Equal(t, exitInvalid, piped(t, "guardrails", "test", "guardrails.yaml", fileWith(t, "expcet: deny")).code)
}

func TestATrialSendsOnlyTheGuardrails(t *testing.T) {
	s := newScript(t)
	t.Setenv("REGION", "eu-west-1")
	t.Setenv("FORGE_TOKEN", "SECRET")
	breach := client.Breach{By: "regions", Effect: "deny", Change: "new"}
	s.answer("POST /v1/guardrails/trials", client.Trial{
		New: 1, Items: []client.Offender{{Name: "web-1", Breaches: []client.Breach{breach}}},
	})
	file := fileWith(t, `
database: {url: "postgres://rigger:SECRET@db/${UNSET_NAME}"} # SECRET
forge: {token: "${FORGE_TOKEN}"}
Defaults: {regions: ["${REGION}"], max_resources: 5}`)
	out := piped(t, "guardrails", "try", file, "--exit-code")
	require.Equal(t, exitChanges, out.code, out.stderr)
	require.Regexp(t, `new .* web-1 +deny +regions`, out.stdout)
	sent := strings.Join(s.sent(), "")
	require.Contains(t, sent, `{"guardrails":{"defaults":{"max_resources":"5","regions":["eu-west-1"]}}}`)
	require.NotContains(t, sent, "SECRET")
}

func TestComplianceWaitsForTheWholeAnswer(t *testing.T) {
	s := newScript(t)
	offender := func(name string) []client.Offender {
		return []client.Offender{{Name: name, Breaches: []client.Breach{{By: "no-metal"}}}}
	}
	pages := []client.Compliance{
		{Pending: 2, Items: offender("partial")}, {Items: offender("web-1"), NextCursor: "c"}, {Items: offender("web-2")},
	}
	s.HandleFunc("GET /v1/compliance", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(pages[0])
		pages = pages[1:]
	})
	out := piped(t, "compliance", "--exit-code")
	require.Equal(t, exitChanges, out.code, out.stderr)
	require.Regexp(t, `(?s)web-1.*web-2`, out.stdout)
	require.NotContains(t, out.stdout, "partial")
}
