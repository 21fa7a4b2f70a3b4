package statefile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/bounded/boundedtest"
	"github.com/rigger/rigger/internal/statefile"
)

func TestABroughtStatePastALimitIsRefusedCheaply(t *testing.T) {
	for reason, outputs := range map[string]string{
		"has more than 2000000 values": "[" + strings.Repeat("{},", 10_000_000) + "{}]",
		"is nested more than 200 deep": strings.Repeat("[", 300) + strings.Repeat("]", 300),
	} {
		data := []byte(`{"version": 4, "outputs": {"x": {"value": ` + outputs + `}}}`)
		boundedtest.Cheap(t, func() {
			_, _, err := statefile.Adopt(data, nil, "")
			require.ErrorContains(t, err, reason)
		})
	}
}

func FuzzState(f *testing.F) {
	const topic = `"mode": "managed", "type": "aws_sns_topic", "name": "this",
		"provider": "provider[\"registry.terraform.io/hashicorp/aws\"]"`
	for _, resources := range []string{
		`{` + topic + `, "instances": [{"attributes": {"id": "a", "arn": "arn:aws:sns:us-east-1:1:a"}}]}`,
		`{"module": "module.a[\"x\"]", ` + topic + `, "instances": [{"index_key": 0, "deposed": "1"}, {"index_key": "k"}]}`,
		`{` + topic + `, "instances": [null, {"status": "tainted"}]}, {"mode": "data"}`,
		`null`,
	} {
		f.Add([]byte(`{"version": 4, "serial": 1, "outputs": {"o": {"value": 1}}, "resources": [` + resources + `]}`))
	}
	f.Add([]byte(`{"version": 3}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		adopted, _, err := statefile.Adopt(data, module(t, `resource "aws_sns_topic" "this" {}`), "")
		if err == nil {
			_, err = statefile.Read(adopted)
			require.NoError(t, err)
		}
		state, err := statefile.Read(data)
		if err != nil {
			return
		}
		_ = state.CloudIDs()
		for _, object := range state.Objects {
			rest, _, err := statefile.Without(data, object.Address)
			if err == nil {
				_, err = statefile.Read(rest)
				require.NoError(t, err)
			}
		}
	})
}
