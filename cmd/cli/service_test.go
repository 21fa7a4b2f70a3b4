package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestSiblingsShowTheDefaultOfEachOnesVersion(t *testing.T) {
	api := newScript(t)
	sibling := func(name, digest string, inputs map[string]any) client.Resource {
		return client.Resource{Name: name, Blueprint: "db", Spec: client.Spec{BlueprintDigest: digest, Inputs: inputs}}
	}
	api.answer("GET /v1/resources/dev/siblings", page(
		sibling("dev", "new", nil), sibling("test", "old", nil), sibling("prod", "old", map[string]any{"size": "huge"})))
	for digest, size := range map[string]string{"old": "small", "new": "tiny"} {
		info := client.BlueprintInfo{Variables: []client.Variable{{Name: "size", Default: size}}}
		api.answer("GET /v1/blueprints/db/versions/"+digest, info)
	}
	require.Regexp(t, `size +tiny \(default\) +small \(default\) +huge`, piped(t, "siblings", "dev").stdout)
}
