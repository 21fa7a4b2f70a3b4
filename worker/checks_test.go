package worker

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

func TestDoctorLooksAtEveryRegionThatAGuardrailNames(t *testing.T) {
	owners := map[string]config.Guardrails{"a": {Regions: []string{"af-south-1", "eu-west-1"}}, "b": {}}
	require.Equal(t, []string{"eu-west-1", "af-south-1"}, regionsOf(config.Guardrails{Regions: []string{"eu-west-1"}}, owners, resource.Vendors[0]))
	require.Equal(t, []string{"us-east-1", "af-south-1", "eu-west-1"}, regionsOf(config.Guardrails{}, owners, resource.Vendors[0]))
}
