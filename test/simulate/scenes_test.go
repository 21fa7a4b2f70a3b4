package simulate

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
)

func TestAnApplyAfterAFailedMergePutsItsValuesBack(t *testing.T) {
	var values []string
	result := stage(t, func(g *game) {
		g.Rand, g.calm = rand.New(rand.NewPCG(0, 0)), true
		apply := service.Order{Request: resource.Request{Action: resource.Apply, Name: "web", Owner: teamA, Region: "us-east-1", Inputs: map[string]any{"instance_type": "t3.nano"}}}
		g.submit(teamA, "create", apply)
		g.quieten()
		g.forge.Propose("web", "edit", value.ReplaceAll(g.forge.Values("web"), []byte(`instance_type = "m5.large"`)))
		g.forge.Merge("web", login(teamA))
		g.refused = "setting instance_type"
		g.quieten()
		values = append(values, string(g.forge.Values("web")))
		g.submit(teamA, "apply", apply)
		g.quieten()
		values = append(values, string(g.forge.Values("web")))
	})
	require.Nil(t, result.violation)
	require.Contains(t, values[0], "m5.large")
	require.Contains(t, values[1], "t3.nano", strings.Join(result.story, "\n"))
}
