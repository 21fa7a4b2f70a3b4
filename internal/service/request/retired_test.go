package request_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestARunThatWaitedDoesNotReachARetiredVersion(t *testing.T) {
	w := stocked(t, "")
	w.Do(st.DevA, hook("one"))
	first := w.Get("one").BlueprintDigest
	w.PublishHook(needing(">= 2") + `variable "bad" { default = "" }`)
	w.Govern(func(c *config.Config) { c.Defaults.ReviewEveryChange = new(true) })
	waiting := []*resource.Run{w.Hold(st.DevA, upgrade), w.Hold(st.DevA, hook("two"))}
	require.Equal(t, []string{"Change its blueprint from v1 to v2."}, waiting[0].Asks)
	_, err := w.Catalog.Retire(t.Context(), st.Publisher, "hook", "v2")
	require.NoError(t, err)
	for _, run := range waiting {
		require.NoError(t, w.Approve(st.Admin, run))
		require.Equal(t, "version_retired", w.Ends(st.Completes, resource.RunFailed).Error.Code)
	}
	require.Equal(t, first, w.Get("one").BlueprintDigest)
}
