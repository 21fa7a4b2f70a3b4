package aws

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/cloud"
)

func TestADeletionTakesASnapshotUnlessItsModuleSaysOtherwise(t *testing.T) {
	type values = map[string]any
	const skip, named = "skip_final_snapshot", "final_snapshot_identifier"
	for name, c := range map[string]struct {
		object values
		insist bool
		want   string
	}{
		"adopted":         {values{"id": "db-X", "identifier": "shop", skip: true, named: nil}, true, "shop-final-r0123abcd"},
		"adopted cluster": {values{"id": "shop", skip: true, named: nil}, true, "shop-final-r0123abcd"},
		"named":           {values{"id": "db-X", skip: false, named: "shop-last"}, false, "shop-last-r0123abcd"},
		"nameless":        {values{"id": "shop", skip: false, named: nil}, false, "shop-final-r0123abcd"},
		"a second try":    {values{"id": "shop", skip: false, named: "shop-final-r99999999"}, false, "shop-final-r0123abcd"},
		"a cache":         {values{"id": "shop", "final_snapshot_name": "last"}, false, "last-r0123abcd"},
		"switched off":    {values{"id": "shop", skip: true, named: "shop-final"}, false, ""},
		"a replica":       {values{"id": "shop", skip: true, named: nil, "replicate_source_db": "main"}, true, ""},
		"broken":          {values{"id": "shop", skip: true, named: nil, "status": "failed"}, true, ""},
		"memcached":       {values{"id": "shop", named: nil}, true, ""},
		"a queue":         {values{"id": "shop"}, true, ""},
	} {
		mended, snapshot := new(Client).FinalCopy(cloud.Existing{Attributes: c.object}, c.insist, "0123abcd")
		require.Equal(t, c.want, snapshot, name)
		require.Equal(t, c.want == "", mended == nil, name)
		if c.want != "" && c.object[skip] != nil {
			require.Equal(t, values{skip: false, named: c.want}, mended, name)
		}
	}
}

func TestAnyNameGivesASnapshotThatRDSTakes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wanted := rapid.StringMatching(`[a-zA-Z0-9._-]{1,255}`).Draw(t, "name")
		object := cloud.Existing{Attributes: map[string]any{"final_snapshot_identifier": wanted}}
		_, name := new(Client).FinalCopy(object, false, "0123abcd")
		require.Regexp(t, `^[a-z](-?[a-z0-9])*$`, name)
		require.LessOrEqual(t, len(name), 63)
	})
}
