package statefile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/statefile"
)

func stateWith(addresses ...string) (data []byte) {
	for _, address := range addresses {
		data, _ = statefile.With(data, statefile.Made{Address: address, Provider: "registry.opentofu.org/hashicorp/aws", Attributes: []byte(`{"password": "hunter2"}`)}, false)
	}
	return data
}

func TestAStateIsMovedToTheModuleThatFits(t *testing.T) {
	blocks := []string{"aws_vpc.this", "module.inner.aws_vpc.this"}
	for _, c := range []struct{ has, asked, kept, outside, refusal string }{
		{has: "aws_vpc.this[0] module.inner.aws_vpc.this aws_eip.extra", kept: "aws_vpc.this[0] module.inner.aws_vpc.this aws_eip.extra"},
		{
			has:  `module.a["x.y"].module.net.aws_vpc.this module.a["x.y"].module.net.module.inner[0].aws_vpc.this module.a["x.y"].module.network.aws_eip.this`,
			kept: "aws_vpc.this module.inner[0].aws_vpc.this", outside: `module.a["x.y"].module.network.aws_eip.this`,
		},
		{has: "module.a.aws_vpc.this module.b.aws_vpc.this", refusal: "more than once: module.a, module.b"},
		{has: "module.a.aws_vpc.this module.b.aws_vpc.this", asked: " module.b ", kept: "aws_vpc.this", outside: "module.a.aws_vpc.this"},
		{has: "module.a.aws_vpc.this", asked: "root", refusal: "at module.a, not"},
		{has: "aws_s3_bucket.this", refusal: "No object in the state belongs"},
	} {
		data, outside, err := statefile.Adopt(stateWith(strings.Fields(c.has)...), blocks, c.asked)
		if c.refusal != "" {
			require.ErrorContains(t, err, c.refusal)
			continue
		}
		require.NoError(t, err)
		state, err := statefile.Read(data)
		require.NoError(t, err)
		var kept []string
		for _, object := range state.Objects {
			kept = append(kept, object.Address)
		}
		require.Equal(t, []string{c.kept, c.outside}, []string{strings.Join(kept, " "), strings.Join(outside, " ")})
		require.NotContains(t, string(data), "opentofu")
	}
}

func TestABrokenStateIsNamedAndNotQuoted(t *testing.T) {
	for text, want := range map[string]string{
		`"%s"`: "not a JSON object", `{"a": "%s"}`: "has no version", `{"version": 3, "a": "%s"}`: "format 3",
		`{"format_version": "1.0", "values": "%s"}`: "terraform show", `{"encrypted_data": "%s"}`: "encrypted",
		`{"version": 4, "resources": [{"instances": "%s"}]}`: "broken at resources.instances", `{"version": 4, "resources": [null], "a": "%s"}`: "No object",
	} {
		_, _, err := statefile.Adopt(fmt.Appendf(nil, text, "hunter2"), []string{"aws_vpc.this"}, "")
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
