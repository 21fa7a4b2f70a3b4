package resource_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestPlansThatChangeNoObjectAreToldApart(t *testing.T) {
	digestFor := func(value, secret string) string {
		plan := resource.Plan{Digest: "of no changes"}
		plan.Identify(resource.Spec{Inputs: map[string]any{"x": value}, Secrets: []byte(secret)})
		return plan.Digest
	}
	require.Equal(t, digestFor("harmless", "a"), digestFor("harmless", "a"))
	require.NotEqual(t, digestFor("harmless", "a"), digestFor("other", "a"))
	require.NotEqual(t, digestFor("harmless", "a"), digestFor("harmless", "b"))
}
