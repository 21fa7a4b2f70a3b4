package yaml_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/bounded/boundedtest"
	"github.com/rigger/rigger/internal/yaml"
)

func TestTextPastALimitIsRefusedCheaply(t *testing.T) {
	var keys strings.Builder
	for i := range 60_000 {
		fmt.Fprintf(&keys, "k%d: 1\n", i)
	}
	long := "a: &a " + strings.Repeat("x", 100_000)
	for name, c := range map[string]struct{ text, reason string }{
		"a loop":          {"a: &a [*a]", "line 1: the value of &a contains itself"},
		"a loop by merge": {"a: &a\n  <<: *a", "line 2: the value of &a contains itself"},
		"aliases":         {boundedtest.Aliases(9), "more than 200000 values"},
		"a repeated text": {long + "\nb: [" + strings.Repeat("*a,", 100) + "]", "aliases make it larger than 4 MiB"},
		"size":            {strings.Repeat("x", yaml.MaxBytes+1), "larger than 4 MiB"},
		"values":          {"{" + strings.Repeat("a,", 2_000_000) + "}", "more than 250000 of the signs"},
		"fewer values":    {"{" + strings.Repeat("a,", 249_000) + "}", "more than 5000 keys"},
		"documents":       {strings.Repeat("---\n", 100_000), "of the signs"},
		"nesting":         {strings.Repeat("[", 70) + strings.Repeat("]", 70), "nested more than 64 deep"},
		"open brackets":   {strings.Repeat("[", 200_000), "depth"},
		"keys":            {keys.String(), "more than 5000 keys"},
		"one key":         {strings.Repeat("a: 1\n", 5000), `line 2: mapping key "a" already defined at line 1`},
	} {
		t.Run(name, func(t *testing.T) {
			boundedtest.Cheap(t, func() {
				_, err := yaml.Documents([]byte(c.text))
				require.ErrorContains(t, err, c.reason)
			})
		})
	}
}

func TestAliasesAndMergesWithinTheLimitsAreRead(t *testing.T) {
	documents, err := yaml.Documents([]byte("---\n# nothing\n---\na: &a {x: 1}\nb: {<<: *a, y: 2}\n---\n"))
	require.NoError(t, err)
	require.Len(t, documents, 1)
	var read map[string]map[string]int
	require.NoError(t, documents[0].Decode(&read))
	require.Equal(t, map[string]int{"x": 1, "y": 2}, read["b"])
}
