package planfile

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestAPlanNamesTheOneRuleThatIsNew(t *testing.T) {
	rule := func(port float64) any {
		return map[string]any{"protocol": "tcp", "from_port": port, "to_port": port, "cidr_blocks": []any{"10.0.0.0/8"}}
	}
	change := &tfjson.Change{
		Actions: tfjson.Actions{tfjson.ActionUpdate},
		Before:  map[string]any{"ingress": []any{rule(443)}}, After: map[string]any{"ingress": []any{rule(22), rule(443)}},
	}
	planned := func() resource.Change {
		return Summarize(aws, []*tfjson.ResourceChange{{Mode: tfjson.ManagedResourceMode, Type: "aws_security_group", Change: change}}).Changes[0]
	}
	rules, others := planned().Rules()
	require.Equal(t, []resource.RuleChange{{Path: "ingress", Added: true, Text: "TCP port 22 from 10.0.0.0/8"}}, rules)
	require.Empty(t, others)

	change.AfterSensitive = map[string]any{"ingress": []any{map[string]any{"cidr_blocks": true}, map[string]any{}}}
	require.Empty(t, planned().RuleLists)
}
