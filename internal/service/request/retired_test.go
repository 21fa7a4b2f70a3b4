package request_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestOnlyARollbackReachesARetiredVersion(t *testing.T) {
	w := stocked(t, "")
	retire := func(which string) {
		_, err := w.Catalog.Retire(t.Context(), st.Publisher, "hook", which)
		require.NoError(t, err)
	}
	w.Do(st.DevA, hook("one"))
	first := w.Get("one").BlueprintDigest
	w.PublishHook(needing(">= 2") + `variable "bad" { default = "" }`)
	w.Govern(func(c *config.Config) { c.Defaults.ReviewEveryChange = new(true) })
	waiting := []*resource.Run{w.Hold(st.DevA, upgrade), w.Hold(st.DevA, hook("two"))}
	retire(w.Get("two").BlueprintDigest)
	for _, run := range waiting {
		require.NoError(t, w.Approve(st.Admin, run))
		require.Equal(t, "version_retired", w.Ends(st.Completes, resource.RunFailed).Error.Code)
	}
	require.Equal(t, first, w.Get("one").BlueprintDigest)

	w.Govern(func(c *config.Config) { c.Defaults.ReviewEveryChange = nil })
	w.PublishHook(needing(">= 2") + `variable "good" { default = "" }`)
	w.Do(st.DevA, upgrade)
	retire(first)
	require.Contains(t, w.Do(st.DevA, rollback).Plan.Warnings[0].Message, "has been retired")
	require.Empty(t, w.Do(st.DevA, resource.Request{Name: "one"}).Plan.Warnings)
}
