package cli

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

// fleet serves resources in need of an upgrade, and others. The run named ACTION-NAME by failing fails.
func fleet(t *testing.T, failing string) {
	api := newScript(t)
	old := func(name string, status client.Status, owner, digest string) client.Resource {
		return client.Resource{Name: name, Status: status, Blueprint: "b", Spec: client.Spec{Owner: owner, BlueprintDigest: digest}}
	}
	api.answer("GET /v1/me", client.Caller{User: "me"})
	api.answer("GET /v1/blueprints/b/versions/new", client.BlueprintInfo{})
	api.answer("GET /v1/blueprints", page(client.BlueprintInfo{Name: "b", Digest: "new"}))
	api.answer("GET /v1/resources/id-1", web)
	api.answer("GET /v1/resources", page(
		old("a", client.Ready, "me", "old"), old("b", client.Stopped, "me", "old"), old("c", client.Ready, "me", "old"),
		old("busy", client.Updating, "me", "old"), old("current", client.Ready, "me", "new"), old("theirs", client.Ready, "you", "old")))
	api.HandleFunc("POST /v1/requests", func(w http.ResponseWriter, r *http.Request) {
		var request client.Request
		if json.NewDecoder(r.Body).Decode(&request) == nil && request.Upgrade {
			_ = json.NewEncoder(w).Encode(client.Submission{Run: &client.Run{ID: string(request.Action) + "-" + request.Name}})
		}
	})
	api.HandleFunc("GET /v1/runs/{id}/logs", func(w http.ResponseWriter, r *http.Request) {
		run := client.Run{ID: r.PathValue("id"), ResourceID: web.ID, Status: client.RunSucceeded, Plan: resize}
		if run.ID == failing {
			run.Status = client.RunFailed
		}
		event(w, "end", run)
	})
}

func TestUpgradeStopsAtTheFirstFailure(t *testing.T) {
	for _, c := range []struct {
		failing, flag, want string
		code                int
	}{
		{"", "--yes", "upgraded upgraded upgraded skipped", 0},
		{"", "--dry-run", "planned planned planned skipped", 0},
		{"apply-b", "--yes", "upgraded failed planned skipped", exitFailed},
		{"plan-c", "--yes", "planned planned failed skipped", exitFailed},
	} {
		fleet(t, c.failing)
		got := piped(t, "upgrade", "--json", c.flag)
		require.Equal(t, c.code, got.code, got.stderr)
		var all []upgrade
		require.NoError(t, json.Unmarshal([]byte(got.stdout), &all))
		var results []string
		for _, u := range all {
			results = append(results, u.Result)
		}
		require.Equal(t, c.want, strings.Join(results, " "))
	}
}

// movingOn serves two resources whose new version drops legacy and needs tier. One of them has a tier already.
func movingOn(t *testing.T) *script {
	api := newScript(t)
	old := func(name string, inputs map[string]any) client.Resource {
		spec := client.Spec{Owner: "me", BlueprintDigest: "old", Inputs: inputs}
		return client.Resource{Name: name, Status: client.Ready, Blueprint: "b", Spec: spec}
	}
	tier := client.Variable{Name: "tier", Type: "string", Required: true}
	api.answer("GET /v1/me", client.Caller{User: "me"})
	api.answer("GET /v1/blueprints/b/versions/new", client.BlueprintInfo{})
	api.answer("GET /v1/blueprints", page(client.BlueprintInfo{Name: "b", Digest: "new", Variables: []client.Variable{tier}}))
	api.answer("GET /v1/resources", page(old("a", map[string]any{"legacy": "on"}), old("b", map[string]any{"tier": "own"})))
	api.play(client.Run{Status: client.RunSucceeded, Plan: resize})
	return api
}

func TestARolloutSaysWhatItNeedsAndDrops(t *testing.T) {
	api := movingOn(t)
	got := piped(t, "blueprint", "rollout", "b")
	require.Equal(t, exitInvalid, got.code)
	require.Contains(t, got.stdout, "Needs tier. Drops legacy.")
	require.Contains(t, got.stderr, "rigger upgrade a --set tier=VALUE")
	require.Contains(t, piped(t, "upgrade", "--set", "teir=Gold").stderr, `has the input "teir"`)
	require.Empty(t, api.sent())

	got = piped(t, "upgrade", "--set", "tier=Gold", "--unset", "legacy")
	require.Zero(t, got.code, got.stderr)
	require.Contains(t, got.stderr, "a loses the inputs that the new version does not take: legacy.")
	require.Len(t, api.sent(), 4)
	for _, sent := range api.sent() {
		require.Contains(t, sent, `"inputs":{"tier":"Gold"}`)
	}
}

func TestAnUpgradeAsksAPersonOnlyForWhatIsLacking(t *testing.T) {
	api := movingOn(t)
	got := typed(t, "Gold\r\ny\n", "upgrade")
	require.Zero(t, got.code, got.stderr)
	require.Len(t, api.sent(), 4)
	for _, sent := range api.sent() {
		require.Equal(t, strings.Contains(sent, `"name":"a"`), strings.Contains(sent, `"tier":"Gold"`), sent)
	}
}

func TestAnUpgradeNeitherDropsNorNeedsTheModulesName(t *testing.T) {
	var unlisted, listed upgrade
	unlisted.compare(client.Resource{Spec: client.Spec{Inputs: map[string]any{"name": "Orders"}}}, client.BlueprintInfo{SetsName: true}, nil)
	require.Empty(t, unlisted.Drops)
	next := client.BlueprintInfo{Variables: []client.Variable{{Name: "name", Required: true}}}
	listed.compare(client.Resource{Spec: client.Spec{KeptName: new("Orders")}}, next, nil)
	require.Empty(t, listed.Needs)
}

func TestAnUpgradeNeitherNeedsNorDropsARenamedInput(t *testing.T) {
	var u upgrade
	held := client.Resource{Spec: client.Spec{Inputs: map[string]any{"size": "s", "tier": "old"}}}
	next := client.BlueprintInfo{Variables: []client.Variable{{Name: "tier", Required: true}}}
	u.compare(held, next, map[string]string{"size": "tier", "tier": ""})
	require.Equal(t, "Drops tier.", u.inputsNote())

	require.NoError(t, new(app).giveInputs(t.Context(), []*upgrade{&u}, inputFlags{set: []string{"size=m"}}))
	require.Equal(t, map[string]any{"size": "m"}, u.request.Inputs)
}
