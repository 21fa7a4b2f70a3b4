package simulate

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Random games seldom lose the reply to a launch, so the wait for the lists has a scene of its own.
// They also sweep, which hides a job that is never queued.
const randomGames, lateList, jobsAlone, failingFile = "TestSimulation", "ListedLate", "JobsAlone", "AFileThatFails"

var removals = []struct{ safeguard, file, text, without, rule, caughtBy string }{
	{"a create looks for what an earlier attempt left", "worker/steps.go", "c.Resource.UnsettledAt != nil", "false", noTwin, randomGames},
	{"recovery waits for the cloud's lists", "worker/internal/recovery/recovery.go", "time.Since(*r.InterruptedAt) >= r.Lag", "true", noTwin, lateList},
	{"a run waits for its review", "internal/gate/gate.go", "c.Plan, verdict.Reviews)", "c.Plan, nil)", guardrails, randomGames},
	{"only an owner changes a resource", "internal/service/access/access.go", "if caller.Owns(res.Owner) {", "if true {", guardrails, randomGames},
	{"a destroy archives the repository", "api/internal/record/ledger.go", "l.res.Settled == resource.Destroyed", "false", agreement, randomGames},
	{"an item waits for those that it follows", "internal/service/batch/turns.go", "!b.Item(name).Status.Over()", "false", noLoss, jobsAlone},
	{"a rollout goes stage by stage", "internal/service/batch/turns.go", "item.Stage == stage", "item.Stage >= stage", devFirst, jobsAlone},
	{"the end of a run wakes its batch", "internal/service/ledger/save.go", `run.BatchID != "" && (`, "false && (", ends, jobsAlone},
	{"a failure stops a batch", "internal/service/batch/advance.go", "!b.KeepGoing && b.Any(resource.ItemStatus.Broken)", "false", stops, failingFile},
	{"a batch frees its names", "internal/service/batch/ending.go", "if !item.Reserves {", "if true {", freed, failingFile},
}

// TestSlowEachRemovedSafeguardIsCaught builds the simulation over a copy of one file that lacks a safeguard.
func TestSlowEachRemovedSafeguardIsCaught(t *testing.T) {
	for _, r := range removals {
		t.Run(r.safeguard, func(t *testing.T) {
			path, err := filepath.Abs("../../" + r.file)
			require.NoError(t, err)
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			changed, overlay := filepath.Join(t.TempDir(), "changed.go"), filepath.Join(t.TempDir(), "overlay.json")
			replace, _ := json.Marshal(map[string]any{"Replace": map[string]string{path: changed}})
			require.NoError(t, os.WriteFile(changed, []byte(strings.Replace(string(source), r.text, r.without, 1)), 0o600))
			require.NoError(t, os.WriteFile(overlay, replace, 0o600))

			out, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-ldflags=-w",
				"-run", r.caughtBy, "-faults", "5000", "-shrink", "2s").CombinedOutput()
			require.Error(t, err)
			require.Contains(t, string(out), "broke the rule \""+r.rule)
			if r.caughtBy == randomGames {
				require.Contains(t, string(out), "make simulate MOVES=")
			}
			t.Log(string(out))
		})
	}
}

// The slow test is not run at every change, so this one says at once that a safeguard has moved.
func TestEachSafeguardIsWhereItIsRemovedFrom(t *testing.T) {
	for _, r := range removals {
		source, err := os.ReadFile("../../" + r.file)
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(source), r.text), r.safeguard)
	}
}
