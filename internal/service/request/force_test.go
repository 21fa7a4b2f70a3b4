package request_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestAForceIsJudgedAsItsInputAndNeverStored(t *testing.T) {
	const module = `variable "force_destroy" { default = false }`
	w := st.Staged(t, config.Environment{}, st.WithPublishers)
	forced := func(name string) resource.Request {
		return resource.Request{Action: resource.Destroy, Name: name, Force: new(true)}
	}
	for name, manifest := range map[string]string{"free": "", "fixed": `inputs: {force_destroy: {fixed: false}}`} {
		w.Offer(name, module, manifest)
		w.Do(st.DevB, st.Made(name, nil))
	}
	w.Refuses(st.DevB, forced("fixed"), resource.CodeInvalid, "does not let a destroy be forced")

	applying := st.Made("free", nil)
	applying.Force = new(true)
	w.Refuses(st.DevB, applying, resource.CodeInvalid, "goes with the action destroy")

	w.Govern(func(c *config.Config) { c.Defaults.Inputs = map[string][]string{"force_destroy": {"false"}} })
	w.Refuses(st.DevB, forced("free"), resource.CodeDenied, "force_destroy")

	w.Govern(func(c *config.Config) { c.Defaults.Inputs, c.Defaults.ReviewOnly = nil, new(true) })
	w.Refuses(st.DevB, forced("free"), "review_required", "only by pull request")

	w.Govern(func(c *config.Config) { c.Defaults.ReviewOnly = new(false) })
	_, err := w.Try(st.DevB, forced("free"))
	require.NoError(t, err)
	stored, err := w.Store.Resource(t.Context(), "free")
	require.NoError(t, err)
	require.Empty(t, stored.Inputs)
}
