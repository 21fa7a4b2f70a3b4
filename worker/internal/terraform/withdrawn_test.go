package terraform

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"
)

func TestAnOutputIsWithdrawnWhenOthersCanNoLongerReadIt(t *testing.T) {
	planned := PlanResult{Raw: &tfjson.Plan{OutputChanges: map[string]*tfjson.Change{
		"changed": {Before: "a", After: "b"},
		"gone":    {Before: "a"},
		"hidden":  {Before: "a", After: "a", BeforeSensitive: true, AfterSensitive: true},
		"null":    {},
		"unknown": {Before: "a", AfterUnknown: true},
	}}}
	require.Equal(t, []string{"gone", "hidden"}, planned.WithdrawnOutputs())
}
