package terraform

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

var randomID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func TestSlowFastPathChangesNoPlanAndNoState(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"terraform", openTofu} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			fast, plain := newFixture(t, "group"), newFixture(t, "group")
			plain.settings.DisableFastPath = true
			if engine == openTofu {
				fast.useOpenTofu()
				plain.useOpenTofu()
			}
			want, got := lifecycle(t, plain), lifecycle(t, fast)
			for step := range want {
				require.JSONEq(t, want[step], got[step], step)
			}
			require.NotContains(t, fast.log(), "without the fast path")
		})
	}
}

// lifecycle returns the whole plan and the whole state of each step, less what differs between any two runs.
func lifecycle(t *testing.T, f *fixture) map[string]string {
	records := map[string]string{}
	var id string
	step := func(name string, options PlanOptions, want resource.ChangeAction) {
		result := f.converge(options)
		require.Equal(t, []string{"aws_security_group.this"}, result.Plan.Addresses(want), name)
		if objects := f.state().Objects; len(objects) > 0 {
			id = objects[0].ID
		}
		result.Raw.Timestamp, result.Raw.RelevantAttributes, result.Plan.Digest = "", nil, ""
		record, err := json.Marshal(map[string]any{"raw": result.Raw, "summary": result.Plan, "state": json.RawMessage(f.rawState())})
		require.NoError(t, err)
		records[name] = randomID.ReplaceAllString(strings.NewReplacer(f.name, "NAME", id, "ID").Replace(string(record)), "UUID")
	}

	step("create", PlanOptions{}, resource.Create)
	f.setInputs(`tags = { Team = "a" }`)
	step("update", PlanOptions{}, resource.Update)
	f.stored = nil
	step("import", PlanOptions{Imports: map[string]string{"aws_security_group.this": id}}, resource.Import)
	step("destroy", PlanOptions{Destroy: true}, resource.Delete)
	require.Empty(t, f.state().Objects)
	return records
}
