package blueprint_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/blueprint"
	_ "github.com/rigger/rigger/internal/seeded"
)

// awkwardText favours what means something to HCL.
var awkwardText = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.OneOf(
		rapid.SampledFrom([]string{"$", "%", "{", "}", "${", "%{", `"`, `\`, "\r\n", "\n", "#", "for", "null", "\ufeff", "\u0301", `\u0024`}),
		rapid.StringN(0, 3, -1),
	)
	return strings.ReplaceAll(strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "pieces"), ""), "\x00", "")
})

func TestInputsSurviveTFVars(t *testing.T) {
	b := everyType(t)
	reserved := blueprint.Reserved{Name: "web-1", ResourceID: "unused", Protected: true}
	rapid.Check(t, func(t *rapid.T) {
		valid, err := b.Validate(inputs{
			"text":     awkwardText.Draw(t, "text"),
			"count_of": rapid.Float64Range(-1e15, 1e15).Draw(t, "number"),
			"enabled":  rapid.Bool().Draw(t, "enabled"),
			"zones":    rapid.SliceOfN(awkwardText, 0, 4).Draw(t, "zones"),
			"labels":   rapid.MapOfN(awkwardText, awkwardText, 0, 4).Draw(t, "labels"),
			"anything": rapid.SliceOfN(rapid.MapOfN(awkwardText, rapid.Int32(), 0, 2), 0, 2).Draw(t, "anything"),
		})
		require.NoError(t, err)
		again, err := b.Validate(valid)
		require.NoError(t, err)
		require.Equal(t, valid, again)

		parsed, parsedReserved, err := blueprint.ParseTFVars(b.TFVars(valid, reserved))
		require.NoError(t, err)
		require.Equal(t, valid, parsed)
		require.Equal(t, inputs{"name": "web-1", "protected": true}, parsedReserved)
		require.NoError(t, reserved.Verify(parsedReserved))
	})
}

func TestTFVarsIsEasyToRead(t *testing.T) {
	got := everyType(t).TFVars(inputs{
		"text":   `${file("x")}`,
		"ports":  []any{80.0, 443.0},
		"labels": inputs{"cost center": "7", "team": "a"},
	}, blueprint.Reserved{Name: "web-1"})
	require.Equal(t, `# Set by Rigger. A pull request cannot change these.
name      = "web-1"
protected = false

# Inputs, described with the module's variables.
labels = {
  "cost center" = "7"
  team          = "a"
}
ports = [80, 443]
text  = "$${file(\"x\")}"
`, string(got))
}

func TestTFVarsAsPeopleSaveIt(t *testing.T) {
	const clean = "# Note\nname = \"a\"\nn = -1.5 // why\nm = { a: 1, 2 = null, \"b c\" = [true,] }\ns = <<-EOT\n  one\n  $${two}\n  EOT"
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n") + "\r\n", strings.ReplaceAll(clean, "\n", "\r")} {
		got, reserved, err := blueprint.ParseTFVars([]byte(text))
		require.NoError(t, err)
		require.Equal(t, fromJSON(t, `{"n": -1.5, "m": {"a": 1, "2": null, "b c": [true]}, "s": "one\n${two}\n"}`), got)
		require.NoError(t, blueprint.Reserved{Name: "a"}.Verify(reserved))
		requireInvalid(t, blueprint.Reserved{Name: "b"}.Verify(reserved), "name", `Put back name = "b".`)
	}
}

func TestTFVarsHoldsOnlyValues(t *testing.T) {
	for line, want := range map[string]string{
		`x = file("secret")`:                     "Only plain values",
		`x = "${var.y}"`:                         "Only plain values",
		`x = "%{ for a in [1] }b%{ endfor }"`:    "Only plain values",
		`x = t3.micro`:                           "Put text in double quotes",
		`x = [for a in [1] : a]`:                 "Only plain values",
		`x = 1 + 1`:                              "Only plain values",
		`x = { a.b = 1 }`:                        "Only plain values",
		`x = { a = 1, "a" = 2 }`:                 `The key "a" is set twice`,
		`x = 1e99999999`:                         "too large",
		`x = "caf` + "\xe9" + `"`:                "encoding",
		`first = 2`:                              "already set",
		`resource "a" "b" {}`:                    "Blocks are not allowed",
		`x = ` + strings.Repeat("[", 20):         "nested more than 16 deep",
		`x = ` + strings.Repeat("-", 1000) + "1": "Only plain values",
	} {
		_, _, err := blueprint.ParseTFVars([]byte("first = 1\n" + line + "\n"))
		require.ErrorContains(t, err, "terraform.tfvars, line 2: ")
		require.ErrorContains(t, err, want)
	}
	_, _, err := blueprint.ParseTFVars(make([]byte, 1<<20))
	require.ErrorContains(t, err, "the limit is 512")
}
