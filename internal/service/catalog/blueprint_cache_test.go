package catalog_test

import (
	"bytes"
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestVersionsThatNothingUsesLeaveMemory(t *testing.T) {
	t.Parallel()
	svc := st.New(t, st.WithPublishers)
	publish := func(name string, filling byte, size int) (string, weak.Pointer[blueprint.Blueprint]) {
		files := st.Bundle(name, "")
		files["module/data.bin"] = bytes.Repeat([]byte{0xff, filling}, size/2)
		version, err := svc.Catalog.Publish(t.Context(), st.Publisher, files, "", "")
		require.NoError(t, err)
		bp, err := svc.Catalog.Blueprint(t.Context(), version.Digest)
		require.NoError(t, err)
		return version.Digest, weak.Make(bp)
	}
	_, offered := publish("topic", 0, 2)
	digest, superseded := publish("queue", 0, 5<<20)
	for filling := range byte(5) {
		publish("queue", 1+filling, 5<<20)
	}
	runtime.GC()
	require.Nil(t, superseded.Value())
	require.NotNil(t, offered.Value(), "what every list needs is not read again")

	again, err := svc.Catalog.Blueprint(t.Context(), digest)
	require.NoError(t, err)
	require.Len(t, again.Files["data.bin"], 5<<20)
}
