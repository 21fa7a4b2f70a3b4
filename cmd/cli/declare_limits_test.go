package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/bounded/boundedtest"
)

func TestAFilePastALimitIsRefusedBeforeItsEntriesAreRead(t *testing.T) {
	var entries strings.Builder
	for i := range 60_000 {
		fmt.Fprintf(&entries, "- name: r%d\n", i)
	}
	for text, reason := range map[string]string{
		entries.String() + "- no such field: 1":                "it declares 60001 resources, and must have 1 to 200",
		"name: a\ninputs: {x: &a [*a]}":                        "contains itself",
		"name: a\ninputs: {x: " + boundedtest.Aliases(9) + "}": "more than 200000 values",
	} {
		boundedtest.Cheap(t, func() {
			_, err := parseDeclarations(text)
			require.ErrorContains(t, err, reason)
		})
	}
}

func FuzzDeclarations(f *testing.F) {
	for _, text := range []string{
		"name: web\nblueprint: aws-ec2-instance\nowner: team-a\nprotected: TRUE\ninputs: {size: 1.10, tags: {a: b}}",
		"- &a {name: net, tags: [x]}\n- {<<: *a, name: db, references: {vpc_id: net.vpc_id}}\n---\nname: c\nttl: 2h",
		`[{"name": "a", "inputs_from_env": {"key": "PATH"}, "schedule": {"stop": "19:00"}}]`,
		"- {name: a, references: {x: b.y}}\n- {name: b, references: {x: a.y}}",
		"name: a\ninputs: {x: &a [*a]}",
		"name: a\ninputs: {x: " + boundedtest.Aliases(9) + "}",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		all, err := parseDeclarations(text)
		if err != nil {
			return
		}
		earlier := map[string]bool{}
		for _, one := range all {
			require.False(t, earlier[one.Name], "%s comes twice", one.Name)
			earlier[one.Name] = true
		}
		require.NotEmpty(t, all)
	})
}
