package blueprint_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/bounded/boundedtest"
	"github.com/rigger/rigger/internal/resource"
)

const anyVariable = "variable \"x\" {\n default = null\n}\n"

func upload(manifest, module string) map[string][]byte {
	return map[string][]byte{"blueprint.yaml": []byte("name: thing\n" + manifest), "module/main.tf": []byte(module)}
}

func withDefault(expr string) map[string][]byte {
	return upload("", "variable \"x\" {\n default = "+expr+"\n}\n")
}

func validated(kind, condition string) map[string][]byte {
	const module = "variable \"x\" {\n type = %s\n validation {\n condition = %s\n error_message = \"No.\"\n }\n}\n"
	return upload("", fmt.Sprintf(module, kind, condition))
}

func nested(open, inner, end string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
}

// diamond has modules that each call the next twice.
func diamond(levels int) map[string][]byte {
	files := upload("", `module "a" { source = "./m0" }`)
	for level := range levels {
		const calls = "module \"a\" { source = \"../m%d\" }\nmodule \"b\" { source = \"../m%[1]d\" }\n"
		files[fmt.Sprintf("module/m%d/main.tf", level)] = fmt.Appendf(nil, calls, level+1)
	}
	files[fmt.Sprintf("module/m%d/main.tf", levels)] = []byte(`resource "aws_sns_topic" "this" {}`)
	return files
}

func TestABlueprintPastALimitIsRefusedCheaply(t *testing.T) {
	const work = "too much work"
	loops := nested("[for i in [0,1,2,3,4,5,6,7,8,9] : ", "i", "]", 9)
	preset := func(value string) map[string][]byte {
		return upload("inputs:\n  x:\n    default: "+value, anyVariable)
	}
	rule := func(condition string) map[string][]byte {
		return upload("rules:\n- {input: x, error_message: No., condition: '"+condition+"'}", anyVariable)
	}
	for name, c := range map[string]struct {
		files  map[string][]byte
		reason string
	}{
		"an alias in itself":  {preset("&a [*a]"), "blueprint.yaml: line 4: the value of &a contains itself"},
		"aliases of aliases":  {preset(boundedtest.Aliases(9)), "more than 200000 values"},
		"a long manifest":     {preset(strings.Repeat("x", 5<<20)), "larger than 4 MiB"},
		"brackets in a rule":  {rule(nested("(", "true", ")", 100_000)), "nested at most 64 deep"},
		"loops in a rule":     {rule("length(" + loops + ") > 0"), work},
		"brackets":            {withDefault(nested("[", "", "]", 100_000)), "main.tf, line 2: This is past a limit"},
		"millions of them":    {withDefault(strings.Repeat("[", 15<<20)), "at most 400000 words"},
		"templates":           {withDefault(nested(`"${`, "1", `}"`, 10_000)), "nested at most 64 deep"},
		"directives":          {withDefault(`"` + nested("%{if true}", "", "%{endif}", 10_000) + `"`), "1000 operators"},
		"blocks":              {upload("", nested("a {\n", "", "}\n", 50_000)), "nested at most 64 deep"},
		"negations":           {withDefault(strings.Repeat("!", 300_000) + "true"), "1000 operators"},
		"conditions":          {withDefault(strings.Repeat("true ? 1 : ", 50_000) + "2"), "1000 operators"},
		"open comments":       {upload("", strings.Repeat("/* ", 150_000)), "too many /*"},
		"lines of a text":     {withDefault("<<E\n" + strings.Repeat("x\n", 150_000) + "E"), "too many lines"},
		"digits":              {withDefault(strings.Repeat("9", 8<<20)), "1000 digits"},
		"an exponent":         {withDefault("1e99999999"), work},
		"an exponent as text": {upload("", "variable \"x\" {\n type = number\n default = \"1e99999999\"\n}"), work},
		"a sum":               {withDefault(`"1e99999999" + 1`), work},
		"loops":               {withDefault(loops), work},
		"doubling":            {withDefault(`[for a in ["x"] : ` + nested(`[for a in ["${a}${a}"] : `, "a", "]", 50) + "]"), work},
		"loops in a type":     {validated("object({a = optional(any, "+loops+")})", "true"), work},
		"loops in a source":   {upload("", `module "m" { source = `+loops+` }`), work},
		"loops in a check":    {validated("string", "can("+loops+")"), work},
		"padding":             {validated("string", `format("%999999999s", "x") != ""`), work},
		"calls":               {diamond(30), "at most 20000 blocks"},
	} {
		t.Run(name, func(t *testing.T) {
			boundedtest.Cheap(t, func() {
				_, err := blueprint.FromFiles(c.files)
				require.ErrorContains(t, err, c.reason)
				require.Equal(t, blueprint.CodeInvalid, resource.CodeOf(err))
			})
		})
	}
}

func TestLargeButPlainBlueprintsAreAccepted(t *testing.T) {
	comments := upload("", strings.Repeat("# a line of notes, and some more.\n", 150_000))
	for _, files := range []map[string][]byte{comments, diamond(8), withDefault("[" + strings.Repeat("-1,", 3000) + "]")} {
		_, err := blueprint.FromFiles(files)
		require.NoError(t, err)
	}
}

func TestAStoredBlueprintOpensPastTheLimits(t *testing.T) {
	for _, files := range []map[string][]byte{
		withDefault(nested("[", "", "]", 80)),
		upload("description: "+strings.Repeat("x", 5<<20), anyVariable),
	} {
		_, err := blueprint.FromFiles(files)
		require.Regexp(t, "past a limit|larger than 4 MiB", err)
		archive, err := json.Marshal(map[string]any{"format": 1, "files": files})
		require.NoError(t, err)
		stored, err := blueprint.FromArchive(archive)
		require.NoError(t, err)
		_, err = stored.Validate(nil)
		require.NoError(t, err)
	}
}

func TestAValidationThatAnInputMakesCostlyIsLeftToThePlan(t *testing.T) {
	many := strings.Split(strings.Repeat("x", 1000), "")
	long := strings.Repeat("x,", 100_000)
	for _, c := range []struct {
		kind, condition string
		cheap, costly   any
	}{
		{"list(string)", "length([for a in var.x : [for b in var.x : [for c in var.x : c]]]) == 0", []any{"x"}, many},
		{"string", `length(distinct(split(",", var.x))) == 0`, "x", long},
		{"string", `replace(var.x, "x", var.x) == ""`, "x", long},
		{"string", `join(var.x, split(",", var.x)) == ""`, "x", long},
		{"string", `format(var.x, 1) == ""`, "%d", "%999999999d"},
		{"string", `floor(var.x) == 0`, "1", "1e99999999"},
		{"string", `tostring(tonumber(var.x)) == ""`, "1", "1e-99999999"},
		{"string", `!can(jsondecode(var.x))`, "[]", nested("[", "", "]", 9000)},
		{"string", `length(toset(jsondecode(var.x))) == 0`, "[1]", "[" + strings.Repeat("1,", 100_000) + "1]"},
	} {
		t.Run(c.condition, func(t *testing.T) {
			b, err := blueprint.FromFiles(validated(c.kind, c.condition))
			require.NoError(t, err)
			_, err = b.Validate(map[string]any{"x": c.cheap})
			require.ErrorContains(t, err, "is not valid. No.")
			boundedtest.Cheap(t, func() {
				_, err = b.Validate(map[string]any{"x": c.costly})
				require.NoError(t, err)
			})
		})
	}
}

func TestAManifestsRuleIsNotPassedByBeingCostly(t *testing.T) {
	const manifest = `rules:
- {input: x, error_message: No., condition: 'length([for a in var.x : [for b in var.x : b]]) < 5'}`
	b, err := blueprint.FromFiles(upload(manifest, `variable "x" { type = list(string) }`))
	require.NoError(t, err)
	many := map[string]any{"x": strings.Split(strings.Repeat("x", 1000), "")}
	_, err = b.Revise(nil, many, blueprint.Change{Name: "one"})
	require.ErrorContains(t, err, "too large to check")

	held := blueprint.Change{Name: "one", Applied: true, Held: blueprint.Version{Blueprint: b, Inputs: many}}
	_, err = b.Revise(many, nil, held)
	require.NoError(t, err, "what a resource has already is never held against it")
}

func TestATFVarsFilePastALimitIsRefusedCheaply(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("[", 500_000), strings.Repeat("/* ", 170_000), "x = " + strings.Repeat("9", 500_000),
		`x = "` + strings.Repeat("$a", 150_000) + `"`, "x = " + strings.Repeat("1+", 150_000) + "1",
	} {
		boundedtest.Cheap(t, func() {
			_, _, err := blueprint.ParseTFVars([]byte(text))
			require.ErrorContains(t, err, "past a limit")
		})
	}
}
