package blueprint_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
)

func TestAManifestMayNotLoseTheSpellingOfText(t *testing.T) {
	const module = `
variable "tags" { type = map(string) }
variable "on" { type = bool }`
	check := func(tag string) error {
		return load(t, "name: x\ninputs:\n  on: {fixed: True}\n  tags: {fixed: {Backup: "+tag+"}}", module).Check().Err()
	}
	require.ErrorContains(t, check("True"), "Put them in quotes")
	require.NoError(t, check(`"True"`))
	require.NoError(t, check("true"))
}

func TestAPullRequestKeepsTheDigitsOfText(t *testing.T) {
	parsed, _, err := blueprint.ParseTFVars([]byte("text = 1.10\ncount_of = - 012.50\nlabels = { account = 012345678901 }"))
	require.NoError(t, err)
	clean, err := everyType(t).Validate(parsed)
	require.NoError(t, err)
	require.Equal(t, fromJSON(t, `{"text": "1.10", "count_of": -12.5, "labels": {"account": "012345678901"}}`), clean)
}

func TestAVariableWithoutATypeIsToldFromAny(t *testing.T) {
	b := load(t, "name: x", "variable \"bare\" {}\nvariable \"anything\" { type = any }")
	require.True(t, b.Variable("bare").Untyped)
	require.False(t, b.Variable("anything").Untyped)
}
