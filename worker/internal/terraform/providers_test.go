package terraform

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryProviderStopsWithTheLease(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.options.Files = map[string][]byte{"main.tf": []byte(`resource "random_pet" "this" {}`)}
	var lapsed atomic.Bool
	f.options.Permit = func() bool { return !lapsed.Load() }
	w := f.open()
	f.plan(w, PlanOptions{})
	lapsed.Store(true)
	require.ErrorContains(t, w.Apply(t.Context()), "Terraform or its provider stopped")
	require.Empty(t, f.state().Objects)

	lapsed.Store(false)
	f.converge(PlanOptions{})
	require.Len(t, f.state().Objects, 1)
	require.NotContains(t, f.log(), "without the fast path")

	// The module has dropped it, so only the state says which provider is needed.
	f.options.Files = map[string][]byte{"main.tf": nil}
	w = f.open()
	require.Equal(t, []string{"random_pet.this"}, f.plan(w, PlanOptions{}).Plan.Losses())
	require.Contains(t, w.providers, "registry.terraform.io/hashicorp/random")
}

func TestNoSettingRemovesTheProxy(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.settings.DisableFastPath, f.options.Permit = true, func() bool { return false }
	f.options.Files = map[string][]byte{"main.tf": []byte(`resource "random_pet" "this" {}`)}
	_, err := f.open().Plan(t.Context(), PlanOptions{})
	require.ErrorContains(t, err, "may no longer act")
}

func TestAliasesKeepTheirOwnConfigurations(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.options.Files = map[string][]byte{"main.tf": []byte(`
provider "aws" {
  alias  = "west"
  region = "eu-west-1"
}
data "aws_region" "home" { depends_on = [data.aws_region.west] }
data "aws_region" "west" { provider = aws.west }
data "aws_region" "later" {
  provider   = aws.west
  depends_on = [data.aws_region.home]
}
output "regions" { value = [data.aws_region.home.region, data.aws_region.west.region, data.aws_region.later.region] }
`)}
	w := f.open()
	require.Equal(t, []any{region, "eu-west-1", "eu-west-1"}, f.plan(w, PlanOptions{}).Raw.OutputChanges["regions"].After)
	require.Len(t, w.dir.group().Processes(), 2)
	require.NoError(t, w.Close())
	require.Empty(t, w.dir.group().Processes())
}
