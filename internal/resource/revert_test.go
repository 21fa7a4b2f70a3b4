package resource_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestWhatAPlanDoesBeyondTheListedDrift(t *testing.T) {
	ssh, web := map[string]any{"from_port": 22.0}, map[string]any{"from_port": 443.0}
	listed := resource.NewDrift([]resource.Change{
		{Address: "vm", Action: resource.Update, Attributes: []resource.AttributeChange{{Path: `tags["A"]`, After: "x"}}},
		{Address: "group", Action: resource.Update, Attributes: []resource.AttributeChange{{Path: "ingress", After: []any{ssh}}}},
		{Address: "gone", Action: resource.Delete},
	}, nil)
	update := func(attributes ...resource.AttributeChange) resource.Change {
		return resource.Change{Address: "vm", Action: resource.Update, Attributes: attributes}
	}
	closing := func(rules ...any) resource.Change {
		return resource.Change{
			Address: "group", Action: resource.Update, Attributes: []resource.AttributeChange{{Path: "ingress[0].from_port", Before: 22.0}},
			RuleLists: []resource.AttributeChange{{Path: "ingress", Before: rules}},
		}
	}
	tag := resource.AttributeChange{Path: `tags["A"]`, Before: "x"}
	for name, c := range map[string]struct {
		change resource.Change
		beyond []string
	}{
		"the listed tag":   {update(tag, resource.AttributeChange{Path: "public_ip", Unknown: true}), nil},
		"the listed rule":  {closing(ssh), nil},
		"the gone object":  {resource.Change{Address: "gone", Action: resource.Create}, nil},
		"a stop beside it": {update(tag, resource.AttributeChange{Path: resource.PowerPath, Before: "running"}), []string{"vm.instance_state"}},
		"another value":    {update(resource.AttributeChange{Path: tag.Path, Before: "y"}), []string{`vm.tags["A"]`}},
		"a further rule":   {closing(ssh, web), []string{"group.ingress[0].from_port"}},
		"gone since":       {resource.Change{Address: "vm", Action: resource.Create}, []string{"vm"}},
	} {
		require.Equal(t, c.beyond, listed.Unlisted(&resource.Plan{Changes: []resource.Change{c.change}}), name)
	}
}
