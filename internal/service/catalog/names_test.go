package catalog_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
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
