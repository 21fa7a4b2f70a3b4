package request_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/statefile"
)

// withModules lifts the limit on cost, since the world's plans hold an instance whatever the module.
func withModules(c *config.Config) {
	st.WithPublishers(c)
	c.Defaults.MaxMonthlyUSD, c.Owners = 0, nil
}

func TestAnAliasIsRefusedUntilItHasARegion(t *testing.T) {
	w := st.NewWorld(t, withModules)
	for name, module := range map[string]string{
		"expected": "terraform {\nrequired_providers {\naws = { configuration_aliases = [aws.replica] }\n}\n}",
		"bare":     `provider "aws" { alias = "replica" }`,
	} {
		w.Config.Providers = nil
		_, err := w.Catalog.Publish(t.Context(), st.Publisher, st.Bundle(name, module), "", "")
		require.ErrorContains(t, err, "aws.replica, which has no region")

		w.Config.Providers = map[string]config.Provider{"aws.replica": {Settings: map[string]any{"region": "us-west-2"}}}
		w.Offer(name, module, "")
		w.Do(st.DevB, st.Made(name, nil))
		bp, err := w.Catalog.Blueprint(t.Context(), w.Get(name).BlueprintDigest)
		require.NoError(t, err)
		files := bp.Layout(nil, blueprint.Reserved{})
		bp.Configure(files, []byte("provider \"aws\" {\nregion = \"us-east-1\"\n}\n"), w.Catalog.AliasesToRender(bp, w.Get(name), &statefile.State{}))
		require.Regexp(t, `region += "us-west-2"`, string(files["main.tf"])+string(files[blueprint.ProviderFile]))

		w.Config.Providers = nil
		another := st.Made(name, nil)
		another.Name += "-2"
		w.Refuses(st.DevB, another, blueprint.CodeInvalid, "has no region")
		w.Do(st.DevB, resource.Request{Name: name, Description: new("What exists can still be changed.")})
		state, err := statefile.Read([]byte(`{"version": 4, "resources": [{"mode": "managed", "type": "aws_sns_topic",
			"provider": "provider[\"registry.terraform.io/hashicorp/aws\"].replica",
			"instances": [{"attributes": {"region": "eu-west-1"}}]}]}`))
		require.NoError(t, err)
		require.Equal(t, "eu-west-1", w.Catalog.AliasesToRender(bp, w.Get(name), state)[0].Region)
	}
}

func TestAnUpgradeKeepsTheNameWhetherOrNotItIsAnInput(t *testing.T) {
	w := st.NewWorld(t, withModules)
	const module = `variable "name" { type = string }`
	upgrade := resource.Request{Name: "topic", Upgrade: true}
	w.Offer("topic", module, "inputs: {name: {}}")
	w.Do(st.DevB, st.Made("topic", map[string]any{"name": "Orders_7390"}))

	w.Offer("topic", module, "")
	w.Do(st.DevB, upgrade)
	require.Empty(t, w.Get("topic").Inputs)
	require.Equal(t, new("Orders_7390"), w.Get("topic").KeptName)

	w.Offer("topic", module, "inputs: {name: {required: true}}")
	w.Do(st.DevB, upgrade)
	require.Equal(t, map[string]any{"name": "Orders_7390"}, w.Get("topic").Inputs)
	require.Nil(t, w.Get("topic").KeptName)
}
