package cli

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestCommandsSendOnlyWhatWasGiven(t *testing.T) {
	t.Setenv("PASSWORD", "s3cret")
	for line, want := range map[string]string{
		"apply web-1":                                     `"action":"apply"`,
		"apply web-1 --tag= --description=":               `"action":"apply","tags":[],"description":""`,
		"apply web-1 --type t3.micro --repo org/web":      `"action":"apply","inputs":{"size":"t3.micro"},"repo":{"owner":"org","name":"web"}`,
		"apply web-1 --set a=1,b=2 --unset c --ref d=x.y": `"action":"apply","inputs":{"a":"1,b=2","c":null},"references":{"d":"x.y"}`,
		"apply web-1 --set-env password=PASSWORD":         `"action":"apply","inputs":{"password":"s3cret"},"sensitive_inputs":["password"]`,
		"plan web-1 --revision 2":                         `"action":"plan","revision":2`,
		"destroy web-1":                                   `"action":"destroy"`,
		"transfer web-1 team-b":                           `"action":"apply","owner":"team-b"`,
		"unprotect web-1":                                 `"action":"apply","protected":false`,
	} {
		api := newScript(t)
		api.play(client.Run{})
		api.answer("GET /v1/blueprints/aws-ec2/versions/held", client.BlueprintInfo{InstanceTypeInput: "size"})
		got := piped(t, strings.Fields(line+" --no-wait")...)
		require.Equal(t, "r1\n", got.stdout, line, got.stderr)
		require.Len(t, api.sent(), 1)
		require.JSONEq(t, `{"name":"web-1",`+want+`}`, strings.TrimPrefix(api.sent()[0], "/v1/requests "), line)
	}
}

func TestAnInputFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, saved := range []string{"é\nb", "é\nb\n", "\xef\xbb\xbfé\r\nb\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00"} {
		path := filepath.Join(t.TempDir(), "value")
		require.NoError(t, os.WriteFile(path, []byte(saved), 0o600))
		flags := inputFlags{file: []string{"a=" + path, "b=-"}}
		inputs, _, err := flags.read(t.Context(), strings.NewReader(saved))
		require.NoError(t, err)
		require.Equal(t, map[string]any{"a": "é\nb", "b": "é\nb"}, inputs)
	}
	for _, unreadable := range []string{"caf\xe9 au lait", strings.Repeat("x", maxInputFile+1)} {
		_, err := readText(strings.NewReader(unreadable))
		require.Error(t, err)
	}
}

func TestMistakesAreRefusedBeforeAnythingIsSent(t *testing.T) {
	api := newScript(t)
	for line, want := range map[string]string{
		"aply web-1":                         "apply",
		"apply":                              "missing NAME",
		"get a b":                            `unexpected argument "b"`,
		"token lst":                          `unknown command "lst"`,
		"apply a --regoin x":                 "unknown flag",
		"apply a --set hunter2":              "needs the name of an input",
		"apply a --set-env password=hunter2": "is not set",
		"apply a --set x=hunter2 --unset x":  "more than once",
		"schedule a --off --start 8am":       "none of the others",
		"discover --no-scan --region a,":     "holds an empty name",
		"state pull a 0":                     "from 1 up",
		"audit --since 01/02/2026":           "is not a time",
	} {
		got := piped(t, strings.Fields(line)...)
		require.Equal(t, exitInvalid, got.code, line)
		require.Contains(t, got.stderr, want)
		require.NotContains(t, got.stderr, "hunter2")
	}
	require.Empty(t, api.sent())
}

func TestARefusalHasItsExitCodeAndHint(t *testing.T) {
	for _, c := range []struct {
		status int
		code   string
		exit   int
	}{
		{http.StatusUnprocessableEntity, client.CodeInvalid, 2},
		{http.StatusUnauthorized, client.CodeUnauthenticated, 3},
		{http.StatusNotFound, client.CodeNotFound, 4},
		{http.StatusConflict, "from_a_later_version", 5},
		{http.StatusInternalServerError, client.CodeInternal, 1},
	} {
		newScript(t).refuse("/v1/requests", c.status, c.code)
		got := piped(t, "stop", "web-1", "--json")
		require.Equal(t, c.exit, got.code)
		require.Equal(t, "Error: The cause.\nThe next step.\n", got.stderr)
		require.JSONEq(t, `{"error":{"code":"`+c.code+`","message":"The cause.","hint":"The next step."}}`, got.stdout)
	}
}

func TestDestroyAsksAPersonForTheName(t *testing.T) {
	for answer, code := range map[string]int{" Web-1\r\n": 0, "y\n": exitCancelled, "": exitCancelled} {
		api := newScript(t)
		api.play(client.Run{Status: client.RunSucceeded})
		require.Equal(t, code, typed(t, answer, "destroy", "web-1").code)
		require.Equal(t, code == 0, strings.Contains(strings.Join(api.sent(), ""), "/v1/requests {"))
	}
}

func TestReleaseSavesAPrivateStateAndOverwritesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	api := newScript(t)
	api.play(client.Run{Action: client.Release, Status: client.RunSucceeded})
	api.answer("GET /v1/resources/id-1/state/latest", map[string]int{"serial": 7})
	require.Zero(t, piped(t, "release", "Web-1").code)
	require.Equal(t, exitConflict, piped(t, "release", "web-1").code)
	require.Equal(t, exitFailed, piped(t, "release", "web-1", "-o", "no/such/folder").code)
	require.Len(t, api.sent(), 1)

	state, err := os.ReadFile("web-1.tfstate")
	require.NoError(t, err)
	require.JSONEq(t, `{"serial":7}`, string(state))
	info, err := os.Stat("web-1.tfstate")
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode().Perm())
}

func TestReleaseWaitsForTheRepositoryOrSaysThatItLags(t *testing.T) {
	t.Chdir(t.TempDir())
	api := newScript(t)
	api.play(client.Run{Action: client.Release, Status: client.RunSucceeded})
	api.answer("GET /v1/resources/id-1/state/latest", map[string]int{"serial": 7})
	var lagging atomic.Int64
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/resources/id-1" && lagging.Add(-1) >= 0 {
			_ = json.NewEncoder(w).Encode(client.Resource{ID: web.ID, RepoLags: true})
			return
		}
		api.ServeHTTP(w, r)
	}))
	defer front.Close()
	t.Setenv("RIGGER_URL", front.URL)

	lagging.Store(2)
	require.Contains(t, piped(t, "release", "web-1").stdout, "Its Terraform code is in")
	require.Negative(t, lagging.Load())

	defer func(usual time.Duration) { repositoryPatience = usual }(repositoryPatience)
	repositoryPatience = 0
	lagging.Store(2)
	require.Contains(t, piped(t, "release", "web-1", "-o", "second").stdout, "has not caught up")
	require.FileExists(t, "second")
}

func TestNamesComplete(t *testing.T) {
	newScript(t).answer("GET /v1/resources", page(*web, client.Resource{Name: "old-web"}))
	require.Regexp(t, "^web-1\t.*\n:4\n$", piped(t, "__complete", "drift", "accept", "we").stdout)
	require.Equal(t, ":4\n", piped(t, "__complete", "get", "web-1", "").stdout)
}
