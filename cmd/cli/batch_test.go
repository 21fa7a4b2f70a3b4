package cli

import (
	"encoding/json"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

// batchOf returns the batch b1, with the items a, b and so on.
func batchOf(status client.BatchStatus, items ...client.ItemStatus) client.Batch {
	batch := client.Batch{ID: "b1", Title: "The work", Status: status, Version: 1, Counts: map[string]int{}}
	for i, status := range items {
		batch.Items = append(batch.Items, client.BatchItem{Name: string(rune('a' + i)), Status: status})
		batch.Counts[string(status)]++
	}
	return batch
}

func asking(batch client.Batch, kind client.ApprovalKind) client.Batch {
	batch.Waiting, batch.Approval = true, &client.Approval{Kind: kind, PlanDigest: "all", Reasons: []string{"It matters."}}
	return batch
}

// playBatch serves a batch that stays as it is until someone acts on it.
func (s *script) playBatch(batch client.Batch) {
	outcomes := map[string]client.BatchStatus{
		"approve": client.BatchSucceeded, "resume": client.BatchSucceeded, "pause": client.BatchPaused,
		"reject": client.BatchCancelled, "cancel": client.BatchCancelled,
	}
	serve := func(w http.ResponseWriter, _ *http.Request) {
		now := batch
		for _, sent := range s.sent() {
			route, _, _ := strings.Cut(sent, " ")
			outcome, acted := outcomes[path.Base(route)]
			if acted {
				now.Status, now.Waiting, now.Version = outcome, false, now.Version+1
			}
		}
		_ = json.NewEncoder(w).Encode(now)
	}
	s.HandleFunc("POST /v1/batches", serve)
	s.HandleFunc("GET /v1/batches/b1", serve)
	s.HandleFunc("POST /v1/batches/b1/{verb}", serve)
}

func trimmed(sent []string) []string { return each(sent, strings.TrimSpace) }

func TestFollowingABatchExitsAsItStands(t *testing.T) {
	for _, c := range []struct {
		batch client.Batch
		code  int
		says  string
	}{
		{batchOf(client.BatchSucceeded, client.ItemSucceeded), 0, "The work: batch b1"},
		{batchOf(client.BatchFailed, client.ItemFailed), exitFailed, "The work failed."},
		{batchOf(client.BatchCancelled, client.ItemCancelled), exitCancelled, "The work was cancelled."},
		{batchOf(client.BatchPaused, client.ItemPlanned), exitWaiting, "rigger batch resume b1"},
		{batchOf(client.BatchStopped, client.ItemSucceeded, client.ItemFailed), exitFailed, "rigger batch resume b1 --skip b"},
		{asking(batchOf(client.BatchWaiting, client.ItemPlanned), client.Review), exitWaiting, "rigger approve b1"},
	} {
		api := newScript(t)
		api.playBatch(c.batch)
		got := piped(t, "batch", "follow", " B1")
		require.Equal(t, c.code, got.code, got.stderr)
		require.Contains(t, got.stderr, c.says)
		require.Empty(t, api.sent())
	}
}

func TestEachBatchCommandSendsWhatWasTyped(t *testing.T) {
	for command, want := range map[string]string{
		"batch pause b1":             `/v1/batches/b1/pause`,
		"batch resume b1 --skip a,b": `/v1/batches/b1/resume {"skip":["a","b"]}`,
		"batch cancel b1 -m why":     `/v1/batches/b1/cancel {"comment":"why"}`,
		"batch reject b1 -m no":      `/v1/batches/b1/reject {"comment":"no"}`,
		"reject b1 -m no":            `/v1/batches/b1/reject {"comment":"no"}`,
		"batch approve b1":           `/v1/batches/b1/approve {"plan_digest":"all"}`,
		"approve b1":                 `/v1/batches/b1/approve {"plan_digest":"all"}`,
	} {
		api := newScript(t)
		api.playBatch(asking(batchOf(client.BatchWaiting, client.ItemPlanned), client.Review))
		got := piped(t, strings.Fields(command)...)
		require.Zero(t, got.code, got.stderr)
		require.Equal(t, []string{want}, trimmed(api.sent()))
	}
}

func TestABatchIsNotApprovedBeforeItAsks(t *testing.T) {
	api := newScript(t)
	api.playBatch(batchOf(client.BatchPlanning, client.ItemPlanning))
	require.Equal(t, exitConflict, piped(t, "batch", "approve", "b1").code)
	require.Equal(t, exitNotFound, piped(t, "batch", "approve", "b2").code)
	require.Empty(t, api.sent())
}

func TestBatchesAreListedAndShown(t *testing.T) {
	api := newScript(t)
	batch := batchOf(client.BatchStopped, client.ItemSucceeded, client.ItemFailed)
	batch.Items[1].Error = &client.Error{Message: "AWS said no.\x1b[2J"}
	api.playBatch(batch)
	api.answer("GET /v1/batches", page(batch))
	require.Regexp(t, `b1 +The work +stopped +1 failed, 1 succeeded`, piped(t, "batch", "list").stdout)
	shown := piped(t, "batch", "show", "b1")
	require.Zero(t, shown.code, shown.stderr)
	require.Regexp(t, `\nb .*failed .*AWS said no\.`, shown.stdout)
	require.NotContains(t, shown.stdout, "\x1b")
}

func TestAnApproverSeesEveryPlanAndTakesNoEstimateForOne(t *testing.T) {
	api := newScript(t)
	batch := asking(batchOf(client.BatchWaiting, client.ItemPlanned, client.ItemPlanned, client.ItemFailed), client.Review)
	inputs := func(name string) []client.AttributeChange {
		return []client.AttributeChange{{Path: name, After: "new"}}
	}
	batch.Items[0].PlanRunID, batch.Items[0].Plan = "r1", &client.Plan{Digest: "made"}
	batch.Items[1].Unplanned, batch.Items[1].Plan = true, &client.Plan{Inputs: inputs("later")}
	batch.Items[2].PlanRunID, batch.Items[2].Plan = "r2", &client.Plan{Inputs: inputs("guessed")}
	api.playBatch(batch)
	api.answer("GET /v1/runs/r1", client.Run{Plan: &client.Plan{Digest: "made", Inputs: inputs("alone")}})

	got := piped(t, "batch", "approve", "b1")
	require.Zero(t, got.code, got.stderr)
	require.Regexp(t, `(?s)alone .*No object changes.*It is planned at its turn.*later `, got.stderr)
	require.Regexp(t, `\nc +- +- +- +failed`, got.stderr)
	require.NotContains(t, got.stderr, "guessed")
}
