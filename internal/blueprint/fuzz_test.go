package blueprint_test

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/bounded/boundedtest"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/templates"
)

// useWhole does with an accepted blueprint what the API goes on to do.
func useWhole(t *testing.T, files map[string][]byte) {
	b, err := blueprint.FromFiles(files)
	if err != nil {
		require.NotEmpty(t, resource.CodeOf(err), "%v", err)
		return
	}
	stored, err := blueprint.FromArchive(b.Archive())
	require.NoError(t, err)
	require.Equal(t, b.Digest, stored.Digest)
	_, _ = b.Entity()
	_ = b.Check()
	_, _ = b.Revise(nil, map[string]any{"x": "1"}, blueprint.Change{Name: "one"})
}

func FuzzManifest(f *testing.F) {
	shipped, err := fs.Glob(templates.FS, "*/"+blueprint.ManifestFile)
	require.NoError(f, err)
	for _, name := range shipped {
		text, err := fs.ReadFile(templates.FS, name)
		require.NoError(f, err)
		f.Add(text)
	}
	for _, rest := range []string{
		"inputs:\n  x: {default: &a [*a]}",
		"inputs:\n  x: {default: " + boundedtest.Aliases(9) + "}",
		"inputs:\n  x: &a {title: X, page: More}\n  size: {choices: [1, 2.5], default: 1}\n  tags: {fixed: {a: b}}",
		"inputs: &a\n  x: {<<: {required: true}, pick: aws-vpc.vpc_id}\ntrim: [x]\nattributes: {aws_sns_topic.this.name: x}",
		"rules:\n- {input: size, condition: 'var.size >= old.size', error_message: 'Not ${var.size}.'}",
		"replaces_if: {size: 'var.size < old.size'}\nrecover: {aws_sns_topic: {service: sns}}\n---\n",
	} {
		f.Add([]byte("name: thing\n" + rest))
	}
	const module = anyVariable + `
variable "size" {
  type    = number
  default = 1
}
variable "tags" {
  type    = map(string)
  default = {}
}
resource "aws_sns_topic" "this" {}`
	f.Fuzz(func(t *testing.T, manifest []byte) {
		useWhole(t, map[string][]byte{blueprint.ManifestFile: manifest, "module/main.tf": []byte(module)})
	})
}

func FuzzModule(f *testing.F) {
	for _, files := range []map[string][]byte{
		withDefault(`{for k, v in {a = [1, -2.5]} : "${k}" => v[*] if k != ""}`),
		withDefault(`"%{for a in [1, 2]}${a > 1 ? a : -a}%{endfor}"`),
		validated(`object({a = optional(list(number), [1])})`, `alltrue([for n in var.x.a : n > 0])`),
		validated("string", `contains(["1", "b"], var.x)`),
		validated("any", `can(regex("^a", format("%05s", join(",", distinct(split("", var.x))))))`),
		upload("", "terraform {\n required_providers {\n aws = { source = \"hashicorp/aws\", version = \"6\" }\n}\n}"),
	} {
		f.Add(string(files["module/main.tf"]))
	}
	f.Fuzz(func(t *testing.T, module string) { useWhole(t, upload("", module)) })
}

func FuzzTFVars(f *testing.F) {
	for _, text := range []string{
		"name = \"web\"\r\nsize = -1.5e3 # large\r\nopen = true\r\n",
		"\uFEFFtags = { a = \"$${b}\", \"c d\" : null, 1 = [[], {}] }",
		"script = <<-E\n  one\n  two\n  E",
		"x = 1e999999999", "x = [[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]", "x = file(\"a\")", "/* x",
	} {
		f.Add([]byte(text))
	}
	b, err := blueprint.FromFiles(upload("", anyVariable))
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text []byte) {
		edit, err := b.ReadEdit(nil, text, nil, blueprint.Reserved{})
		if err != nil {
			require.NotEmpty(t, resource.CodeOf(err), "%v", err)
			return
		}
		clean, err := b.Validate(edit.After)
		if err != nil {
			return
		}
		again, _, err := blueprint.ParseTFVars(b.TFVars(clean, blueprint.Reserved{}))
		require.NoError(t, err)
		require.Equal(t, clean, again)
	})
}
