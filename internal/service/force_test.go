package service_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

func TestAForceIsJudgedAsItsInputAndNeverStored(t *testing.T) {
	const module = `variable "force_destroy" { default = false }`
	w := staged(t, config.Environment{}, withPublishers)
	forced := func(name string) resource.Request {
		return resource.Request{Action: resource.Destroy, Name: name, Force: new(true)}
	}
	for name, manifest := range map[string]string{"free": "", "fixed": `inputs: {force_destroy: {fixed: false}}`} {
		w.offer(name, module, manifest)
		w.do(devB, made(name, nil))
	}
	w.refuses(devB, forced("fixed"), resource.CodeInvalid, "does not let a destroy be forced")

	applying := made("free", nil)
	applying.Force = new(true)
	w.refuses(devB, applying, resource.CodeInvalid, "goes with the action destroy")

	w.govern(func(c *config.Config) { c.Defaults.Inputs = map[string][]string{"force_destroy": {"false"}} })
	w.refuses(devB, forced("free"), resource.CodeDenied, "force_destroy")

	w.govern(func(c *config.Config) { c.Defaults.Inputs, c.Defaults.ReviewOnly = nil, new(true) })
	w.refuses(devB, forced("free"), "review_required", "only by pull request")

	w.govern(func(c *config.Config) { c.Defaults.ReviewOnly = new(false) })
	_, err := w.try(devB, forced("free"))
	require.NoError(t, err)
	stored, err := w.Store.Resource(t.Context(), "free")
	require.NoError(t, err)
	require.Empty(t, stored.Inputs)
}
