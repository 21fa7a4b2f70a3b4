package catalog_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud/aws/awsprice"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/catalog"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestKnownNamesAskTheDatabaseOnlyAfterNews(t *testing.T) {
	w, ctx := st.Staged(t, config.Environment{}, st.WithPublishers), t.Context()
	q := w.Store.Queries
	elsewhere := &catalog.Catalog{Config: w.Config, Store: w.Store, Policy: w.Policy, Own: w.Catalog.Own}
	w.PublishHook(`variable "size" {}`)
	first, err := elsewhere.Latest(ctx, q, "hook")
	require.NoError(t, err)
	names := func(ctx context.Context) map[string][]string {
		others, err := elsewhere.KnownNames(ctx, q, first)
		require.NoError(t, err)
		return others
	}
	barred, cancel := context.WithCancel(ctx)
	cancel()
	require.Empty(t, names(ctx))
	require.Empty(t, names(barred))

	files := st.Bundle("hook", `variable "tier" {}`)
	files["blueprint.yaml"] = []byte("name: hook\ninputs: {tier: {renamed_from: size}}")
	_, err = w.Catalog.Publish(ctx, st.Publisher, files, "", "")
	require.NoError(t, err)
	_, err = elsewhere.Latest(ctx, q, "hook")
	require.NoError(t, err)
	require.Equal(t, []string{"tier"}, names(ctx)["size"])
	require.Equal(t, []string{"tier"}, names(barred)["size"])
}

func TestAWorkersProcessKnowsTheRenamesOfAFolder(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	write := func(manifest, module string) {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, "hook", "module"), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "hook", "blueprint.yaml"), []byte(manifest), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "hook", "module", "main.tf"), []byte(module), 0o600))
	}
	write("name: hook", `variable "size" {}`)
	w := st.Staged(t, config.Environment{}, func(c *config.Config) { c.BlueprintDir = dir })
	first := w.Catalog.Own.Named("hook")
	start := func() *service.Service {
		svc, err := service.New(w.Config, w.Store, nil, awsprice.Meters)
		require.NoError(t, err)
		return svc
	}

	write("name: hook\ninputs: {tier: {renamed_from: size}}", `variable "tier" {}`)
	w.Service = start()
	require.NoError(t, w.Catalog.KeepBlueprints(ctx))
	_, err := w.Try(st.DevA, st.Hook("large", map[string]any{"tier": "large"}))
	require.NoError(t, err)

	w.Service = start()
	latest, err := w.Catalog.Latest(ctx, w.Store.Queries, "hook")
	require.NoError(t, err)
	require.Equal(t, resource.Renames{"size": "tier"}, first.RenamesTo(latest))
	w.Govern(func(c *config.Config) {
		c.Rules = []config.Rule{{
			Name: "large", Effect: config.EffectReview, Message: "It is large.",
			When: `has(resource.inputs.size) && resource.inputs.size == "large"`,
		}}
	})
	require.Contains(t, w.Ends(st.Completes, resource.RunWaiting).Approval.Reasons[0], "It is large.")
}
