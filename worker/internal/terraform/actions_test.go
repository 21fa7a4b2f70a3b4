package terraform

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"
)

func TestOpenTofuSaysThatItHasNoActions(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.useOpenTofu()
	f.options.Files["action.tf"] = []byte(`action "aws_ec2_stop_instance" "this" {}`)
	_, err := f.open().Plan(t.Context(), PlanOptions{Invoke: "action.aws_ec2_stop_instance.this"})
	require.Contains(t, requireCode(t, err, CodeNoActions).Message, "OpenTofu has no actions")
}

func TestTheDigestCoversWhatIsInvoked(t *testing.T) {
	digestOf := func(address, instance string) string {
		result := PlanResult{Raw: &tfjson.Plan{ActionInvocations: []*tfjson.ActionInvocation{
			{Address: address, ConfigValues: map[string]any{"instance_id": instance}},
		}}}
		result.Summarize(dialect, PlanOptions{Invoke: address})
		return result.Plan.Digest
	}
	shown := digestOf("action.a.stop", "i-1")
	require.Equal(t, shown, digestOf("action.a.stop", "i-1"))
	require.NotEqual(t, shown, digestOf("action.a.stop", "i-2"))
	require.NotEqual(t, shown, digestOf("action.a.start", "i-1"))
}
