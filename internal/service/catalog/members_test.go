package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
)

func TestAStackIsPublishedAndOpensInAnotherProcess(t *testing.T) {
	t.Parallel()
	svc := servicetest.New(t, servicetest.WithPublishers)
	version := servicetest.PublishStack(t, svc, servicetest.ServiceStack)

	stored, err := svc.Store.StoredBlueprint(t.Context(), version.Digest)
	require.NoError(t, err)
	bp, err := blueprint.FromArchive(stored.Archive)
	require.NoError(t, err)
	require.Equal(t, version.Digest, bp.Digest)
	members, err := bp.Expand(blueprint.Reserved{Name: "shop"}, nil)
	require.NoError(t, err)
	require.Len(t, members, 2)
	require.Equal(t, blueprint.Member{
		Key: "db", Name: "shop-db", Blueprint: "aws-rds-postgres", Line: 6, After: []string{"network"},
		Digest:     svc.Catalog.Own.Named("aws-rds-postgres").Digest,
		Inputs:     map[string]any{"instance_class": "db.t4g.micro"},
		Reads:      map[string][]string{"instance_class": {"size"}},
		References: map[string]blueprint.Source{"subnet_ids": {Member: "network", Output: "private_subnet_ids"}},
	}, members[1])
}

const hookStack = "name: hooks\nmembers:\n  latest: {blueprint: hook}\n  first: {blueprint: hook, version: V1}\n"

func pinsOf(version *resource.BlueprintVersion) (labels []string) {
	for _, member := range version.Members {
		labels = append(labels, member.Version)
	}
	return labels
}

func TestAStackKeepsItsPinsUntilItIsPublishedAgain(t *testing.T) {
	w, ctx := servicetest.Staged(t, config.Environment{}, servicetest.WithPublishers), t.Context()
	w.PublishHook(`resource "terraform_data" "kept" {}`)
	first := servicetest.PublishStack(t, w.Service, hookStack)
	require.Equal(t, []string{"v1", "v1"}, pinsOf(first))

	w.PublishHook(`resource "terraform_data" "other" {}`)
	current, err := w.Catalog.Offered(ctx, w.Store.Queries, "hooks")
	require.NoError(t, err)
	require.Equal(t, first.Members, current.Info().Members)

	second := servicetest.PublishStack(t, w.Service, hookStack)
	require.Equal(t, "v2", second.Label)
	require.Equal(t, []string{"v2", "v1"}, pinsOf(second))
	require.Len(t, second.Comparison.Changes, 1)
	require.Equal(t, "latest", second.Comparison.Changes[0].Name)
	require.Regexp(t, `^In the member latest: .*terraform_data\.kept`, second.Comparison.Warnings[0])
	require.Equal(t, "v2", servicetest.PublishStack(t, w.Service, hookStack).Label, "the same again")

	templates, err := w.Catalog.Templates(ctx)
	require.NoError(t, err)
	require.Contains(t, string(templates[1]), `"blueprint":"hooks"`)
}

func TestAStackThatPinsARetiredVersionTakesNothingNew(t *testing.T) {
	w, ctx := servicetest.Staged(t, config.Environment{}, servicetest.WithPublishers), t.Context()
	const manifest = "name: hooks\nmembers: {only: {blueprint: hook}}"
	w.PublishHook("# first")
	w.PublishHook("# faulty")
	servicetest.PublishStack(t, w.Service, manifest)

	retired, err := w.Catalog.Retire(ctx, servicetest.Publisher, "hook", "v2")
	require.NoError(t, err)
	require.Contains(t, retired.Warnings[0], "The stack hooks pins it")
	_, err = w.Catalog.Offered(ctx, w.Store.Queries, "hooks")
	require.ErrorContains(t, err, "hook v2, which is retired")
	_, err = w.Catalog.Publish(ctx, servicetest.Publisher,
		servicetest.StackBundle("name: hooks\nmembers:\n  only: {blueprint: hook, version: v2}"), "", "")
	require.ErrorContains(t, err, "line 3: The version v2 of hook is retired")

	require.Equal(t, []string{"v1"}, pinsOf(servicetest.PublishStack(t, w.Service, manifest)))
	_, err = w.Catalog.Offered(ctx, w.Store.Queries, "hooks")
	require.NoError(t, err)
}

func TestAStacksFirstVersionWarnsOfAnInputThatNoMemberUses(t *testing.T) {
	w := servicetest.Staged(t, config.Environment{}, servicetest.WithPublishers)
	version := servicetest.PublishStack(t, w.Service, "name: idle\ninputs: {size: {}}\nmembers: {a: {blueprint: aws-vpc}}")
	require.Len(t, version.Warnings, 1)
	require.Contains(t, version.Warnings[0], "No member uses the input size.")
}

func TestABlueprintStaysAStackOrAModule(t *testing.T) {
	w, ctx := servicetest.Staged(t, config.Environment{}, servicetest.WithPublishers), t.Context()
	w.PublishHook("# first")
	servicetest.PublishStack(t, w.Service, hookStack)
	for _, files := range []map[string][]byte{
		servicetest.Bundle("hooks", "# a module"), servicetest.StackBundle("name: hook\nmembers: {a: {blueprint: aws-vpc}}"),
	} {
		_, err := w.Catalog.Publish(ctx, servicetest.Publisher, files, "", "")
		require.ErrorContains(t, err, "only some are stacks")
	}
}
