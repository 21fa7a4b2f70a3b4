package cli

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

// outdated serves the forecast of a rollout over a and b. Unless a request gives a tier, a lacks one.
func outdated(t *testing.T, needsTier bool) *script {
	api := newScript(t)
	api.answer("GET /v1/blueprints/net/versions/new", client.BlueprintInfo{Variables: []client.Variable{{Name: "tier"}}})
	api.HandleFunc("POST /v1/batches/forecast", func(w http.ResponseWriter, _ *http.Request) {
		forecast := client.BatchForecast{
			Stages: []client.Stage{{Environments: []string{"dev"}, Resources: 1}, {Environments: []string{"prod"}, Resources: 1}},
			Upgrades: []*client.Upgrade{
				{Name: "a", Blueprint: "net", To: "new", Drops: []string{"legacy"}}, {Name: "b", Blueprint: "net", To: "new"},
			},
		}
		if needsTier && !strings.Contains(api.sent()[len(api.sent())-1], "tier") {
			forecast.Upgrades[0].Needs = []string{"tier"}
			forecast.Problem = &client.Error{Code: client.CodeInvalid, Message: "It lacks inputs."}
		}
		_ = json.NewEncoder(w).Encode(forecast)
	})
	return api
}

func TestARolloutReportsEachResourceAndExitsAsItsBatchStands(t *testing.T) {
	for _, c := range []struct {
		batch client.Batch
		want  string
		code  int
	}{
		{batchOf(client.BatchSucceeded, client.ItemSucceeded, client.ItemProposed), "upgraded pull_request", 0},
		{batchOf(client.BatchStopped, client.ItemFailed, client.ItemPlanned), "failed planned", exitFailed},
		{batchOf(client.BatchFailed, client.ItemSkipped, client.ItemFailed), "skipped failed", exitFailed},
	} {
		outdated(t, false).playBatch(c.batch)
		got := piped(t, "upgrade", "--json", "--yes")
		require.Equal(t, c.code, got.code, got.stderr)
		var all []upgrade
		require.NoError(t, json.Unmarshal([]byte(got.stdout), &all))
		require.Equal(t, c.want, strings.Join(each(all, func(u upgrade) string { return u.Result }), " "))
	}
}

func TestARolloutWithoutWaitingPrintsItsBatch(t *testing.T) {
	api := outdated(t, false)
	api.playBatch(batchOf(client.BatchPlanning, client.ItemPlanning, client.ItemPending))
	got := typed(t, "", "blueprint", "rollout", "net", "--yes", "--no-wait")
	require.Equal(t, []any{0, "b1\n"}, []any{got.code, got.stdout}, got.stderr)
	require.Contains(t, got.stderr, "Stage 1: dev (1)\nStage 2: prod (1)")
	require.Equal(t, `/v1/batches {"rollout":{"blueprint":"net","typed":true},"width":5}`, trimmed(api.sent())[1])
}

func TestARolloutSaysWhatItNeedsAndDrops(t *testing.T) {
	api := outdated(t, true)
	api.playBatch(batchOf(client.BatchSucceeded, client.ItemSucceeded, client.ItemSucceeded))
	got := piped(t, "blueprint", "rollout", "net")
	require.Equal(t, exitInvalid, got.code)
	require.Regexp(t, `needs_inputs +Needs tier. Drops legacy.`, got.stdout)
	require.Len(t, api.sent(), 1)

	got = piped(t, "upgrade", "--set", "tier=Gold", "--unset", "legacy")
	require.Zero(t, got.code, got.stderr)
	require.Contains(t, got.stderr, "a loses the inputs that the new version does not take: legacy.")
	require.Contains(t, api.sent()[2], `"inputs":{"legacy":null,"tier":"Gold"}`)
}

func TestAnUpgradeAsksAPersonForWhatIsLackingAndThenOnce(t *testing.T) {
	api := outdated(t, true)
	api.playBatch(asking(batchOf(client.BatchWaiting, client.ItemPlanned, client.ItemPlanned), client.Confirmation))
	got := typed(t, "Gold\r\ny\n", "upgrade")
	require.Zero(t, got.code, got.stderr)
	require.Equal(t, []string{
		`/v1/batches {"rollout":{"answers":{"net":{"tier":"Gold"}},"typed":true},"width":1,"preview":true}`,
		`/v1/batches/b1/approve {"plan_digest":"all"}`,
	}, trimmed(api.sent())[2:])
}
