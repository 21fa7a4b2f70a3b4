package repo

import (
	"html"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	_ "github.com/rigger/rigger/internal/seeded"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func example(t *testing.T) (*resource.Resource, resource.Spec, *blueprint.Blueprint) {
	t.Helper()
	bp, err := blueprint.Load(os.DirFS("testdata/note"))
	require.NoError(t, err)
	res := &resource.Resource{
		ID: testID, Name: "1e3", Region: "us-east-1", AccountID: "123456789012", Blueprint: bp.Name,
		Repo: resource.Repo{Owner: "infra", Name: "web-1"},
	}
	return res, resource.Spec{
		Owner: "group:default/team-a", Description: "A <b>server</b>\nfor: #1", Tags: []string{"cost-center", "no"},
		Inputs: map[string]any{"text": "Hello", "password": "hunter2"}, SensitiveInputs: []string{"password"},
		References: map[string]string{"a": "db.host", "b": "db.port", "c": "bucket.name"},
	}, bp
}

func TestRender(t *testing.T) {
	res, spec, bp := example(t)
	files := Render(res, spec, bp, "https://portal.example.test/", nil, nil)
	require.Equal(t, `apiVersion: backstage.io/v1alpha1
kind: Resource
metadata:
  name: "1e3"
  description: "A <b>server</b>\nfor: #1"
  annotations:
    github.com/project-slug: "infra/web-1"
    rigger/id: "0b6f2c1e-first"
  tags:
    - "cost-center"
    - "no"
  links:
    - url: "https://portal.example.test/catalog/default/resource/1e3"
      title: Status and runs
      icon: dashboard
    - url: "https://portal.example.test/rigger"
      title: All resources
      icon: catalog
spec:
  type: "memo"
  owner: "group:default/team-a"
  dependsOn:
    - "resource:default/bucket"
    - "resource:default/db"
`, string(files[catalogFile]))
	require.Equal(t, "README.md\ncatalog-info.yaml\nmain.tf\nrigger_backend.tf\nrigger_provider.tf\nterraform.tfvars\n", string(files[listingFile]))
	require.Equal(t, bp.Files["main.tf"], files["main.tf"])
	require.Regexp(t, `"rigger:id" += "0b6f2c1e-first"`, string(files[blueprint.ProviderFile]))
	require.Contains(t, string(files[readmeFile]), "- [Status and runs](<https://portal.example.test/catalog/default/resource/1e3>)\n")
	require.Contains(t, string(files[readmeFile]), "- `password`\n")
	for path, content := range files {
		require.NotContains(t, string(content), "hunter2", path)
	}

	res.Status, res.Settled, res.Outputs, res.Revision = resource.Ready, resource.Ready, map[string]any{"id": "i-1"}, 2
	require.Equal(t, files, Render(res, spec, bp, "https://portal.example.test", nil, nil), "a run changes no file")
	require.NotContains(t, string(Render(res, spec, bp, "", nil, nil)[catalogFile]), "links")
}

func TestRenderReleased(t *testing.T) {
	res, spec, bp := example(t)
	res.Settled = resource.Released
	files := Render(res, spec, bp, "https://portal.example.test", nil, nil)
	require.Equal(t, []string{".gitignore", readmeFile, "main.tf", blueprint.ProviderFile, ValuesFile}, slices.Sorted(maps.Keys(files)))
	require.NotContains(t, string(files[blueprint.ProviderFile]), "rigger:")
	require.Contains(t, string(files[".gitignore"]), "*.tfstate\n")
	require.Contains(t, string(files[readmeFile]), "rigger state pull "+testID)
}

func TestTextStaysText(t *testing.T) {
	res, spec, bp := example(t)
	spec.Description = "x"
	plain := strings.Split(string(Render(res, spec, bp, "", nil, nil)[readmeFile]), "\n")
	rapid.Check(t, func(t *rapid.T) {
		text := "." + awkwardText().Draw(t, "text")
		// Terraform itself puts strings in this form.
		spec.Description, spec.Inputs = text, map[string]any{"text": norm.NFC.String(text)}
		files := Render(res, spec, bp, "", nil, nil)
		require.Equal(t, files, Render(res, spec, bp, "", nil, nil))

		var catalog struct{ Metadata struct{ Description string } }
		require.NoError(t, yaml.Unmarshal(files[catalogFile], &catalog))
		require.Equal(t, text, catalog.Metadata.Description)

		inputs, _, err := blueprint.ParseTFVars(files[ValuesFile])
		require.NoError(t, err)
		require.Equal(t, spec.Inputs, inputs)

		lines := strings.Split(string(files[readmeFile]), "\n")
		require.Equal(t, plain[3:], lines[3:], "the description takes one line")
		inner := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(lines[2], "<p>"), "</p>"), "<br>", "\n")
		require.False(t, strings.ContainsAny(inner, "<\r"))
		require.Equal(t, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), html.UnescapeString(inner))
	})
}

func TestForgeShowsTheDescriptionAsText(t *testing.T) {
	t.Parallel()
	res, spec, bp := example(t)
	spec.Description = "**bold** [link](x)\n\n# Heading\n<b>tag</b> `code` ${{ y }}"
	page := newBench(t).markdown(string(Render(res, spec, bp, "", nil, nil)[readmeFile]))
	require.Contains(t, page, "**bold** [link](x)<br><br># Heading<br>&lt;b&gt;tag&lt;/b&gt; `code` ${{ y }}</p>")
}

func TestOnlyAReleasedRepositoryInitialises(t *testing.T) {
	t.Parallel()
	tools := sandboxtest.Tools(t)
	res, spec, bp := example(t)
	terraform := func(args ...string) (string, error) {
		dir := t.TempDir()
		for path, content := range Render(res, spec, bp, "", nil, nil) {
			require.NoError(t, os.WriteFile(filepath.Join(dir, path), content, 0o600))
		}
		cmd := exec.CommandContext(t.Context(), tools.Bin("terraform"), append(args, "-no-color")...)
		cmd.Dir, cmd.Env = dir, tools.Env(dir, "CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true")
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	initialise := []string{"init", "-input=false", "-plugin-dir=" + tools.Hurried().Plugins()}

	out, err := terraform("fmt", "-check", "-diff")
	require.NoError(t, err, out)
	out, err = terraform(initialise...)
	require.Error(t, err)
	require.Contains(t, out, "must be HTTP or HTTPS")

	res.Settled = resource.Released
	out, err = terraform(initialise...)
	require.NoError(t, err, out)
}

func TestAReleaseLeavesTheFilesThatTheModuleReads(t *testing.T) {
	res, spec, _ := example(t)
	res.Settled = resource.Released
	for code, own := range map[string]bool{
		`output "a" { value = file("${path.module}/README.md") }`: true,
		`output "a" { value = fileset(path.module, "*.md") }`:     true,
		`output "a" { value = "README.md" }`:                      false,
	} {
		bp, err := blueprint.FromFiles(map[string][]byte{
			"blueprint.yaml": []byte("name: note"), "module/main.tf": []byte(code),
			"module/README.md": []byte("Own"), "module/catalog-info.yaml": []byte("Own"),
		})
		require.NoError(t, err)
		files := Render(res, spec, bp, "", nil, nil)
		require.Equal(t, "Own", string(files[catalogFile]))
		require.Equal(t, own, string(files[readmeFile]) == "Own", code)
		require.Equal(t, own, files[notesFile] != nil, code)
		require.Equal(t, own, len(bp.Check()) == 1, "publishing says so")
	}
}
