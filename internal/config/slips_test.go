package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARuleAboutAnEnvironmentThatDoesNotExistIsPointedOut(t *testing.T) {
	for when, slips := range map[string]int{
		`resource.environment=="prd"`:                        1,
		`before.environment != 'Prod'`:                       1,
		`resource.environment in ["prod", "stag", 'dv']`:     2,
		`resource.environment == "prod"`:                     0,
		`resource.environment == "" && resource.name == "x"`: 0,
		`resource.inputs.environment == "blue"`:              0,
	} {
		p := Policy{Environments: map[string]Environment{"prod": {}}, Rules: []Rule{{Name: "freeze", When: when}}}
		require.Len(t, p.Slips(), slips, when)
	}
}
