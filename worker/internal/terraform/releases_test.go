package terraform

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/sandboxtest"
	"github.com/rigger/rigger/worker/internal/provider"
)

func writeFile(t *testing.T, path string, content []byte) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, content, 0o700))
}

// stock puts releases that no init runs into a mirror. 2.10.0 is packed.
func stock(t *testing.T, mirror, source string) {
	name := "terraform-provider-" + filepath.Base(source)
	for _, version := range []string{"0.9.0", "1.0.0", "2.0.0", "2.3.0", "2.3.1", "3.0.0-beta1", "3.1.0", "4.0.0-rc.1"} {
		writeFile(t, filepath.Join(mirror, source, version, provider.Platform, name), []byte(version))
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	_, err := archive.Create(name)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	writeFile(t, filepath.Join(mirror, source, name+"_2.10.0_"+provider.Platform+".zip"), packed.Bytes())
}

var lockEntry = regexp.MustCompile(`provider "([^"]+)" \{\s+version\s+= "([^"]+)"`)

// Each case is a provider of its own, so that one init of each engine judges them all.
func TestVersionsAreChosenAsTheEnginesChooseThem(t *testing.T) {
	t.Parallel()
	cases := []struct{ root, child, block, locked string }{
		{}, {root: "~> 2"}, {root: "~> 0"}, {root: "~> 2.0"}, {root: "~> 2.3.0"}, {root: "~>2.3"}, {root: "2"},
		{root: "= 2.3"}, {root: "> 2"}, {root: "< 3"}, {root: "<= 2.3"}, {root: "!= 3.1.0"}, {root: ">= 1, < 2.3.1"},
		{root: " >= 1 ,< 2.3 "}, {root: "3.0.0-beta1"}, {root: ">= 3.0.0-beta1"}, {root: "= 4.0.0-rc.1"},
		{root: "< 3.1.0, != 2.10.0"}, {child: "~> 1"}, {root: ">= 2", child: "< 2.3.1"}, {root: "~> 2", block: "< 2.1"},
		{root: "~> 2", locked: "2.3.0"}, {locked: "1.0.0"},
	}
	for engine, registry := range map[string]string{"terraform": resource.TerraformRegistry, "tofu": resource.OpenTofuRegistry} {
		mirror, dir := t.TempDir(), t.TempDir()
		var root, child, rest, lock strings.Builder
		for i, c := range cases {
			name := fmt.Sprintf("p%d", i)
			stock(t, mirror, registry+"/acme/"+name)
			entry := func(local, version string) string {
				if version == "" {
					return fmt.Sprintf("%s = { source = \"Acme/%s\" }\n", local, name)
				}
				return fmt.Sprintf("%s = { source = \"acme/%s\", version = %q }\n", local, name, version)
			}
			root.WriteString(entry(name, c.root))
			// The child knows each provider by the name that the root has for another.
			child.WriteString(entry(fmt.Sprintf("p%d", i+1), c.child))
			if c.block != "" {
				fmt.Fprintf(&rest, "provider %q {\n version = %q\n}\n", name, c.block)
			}
			if c.locked != "" {
				fmt.Fprintf(&lock, "provider \"%s/acme/%s\" {\n version = %q\n}\n", registry, name, c.locked)
			}
		}
		stock(t, mirror, registry+"/hashicorp/implied")
		const required = "terraform {\n required_providers {\n%s}\n}\n"
		files := map[string][]byte{
			"main.tf":          fmt.Appendf(nil, required+"%smodule \"child\" { source = \"./child\" }\n", &root, &rest),
			"child/main.tf":    fmt.Appendf(nil, required+"resource \"implied_thing\" \"this\" {}\n", &child),
			"example/main.tf":  fmt.Appendf(nil, required, `p0 = { source = "acme/p0", version = "1.0.0" }`+"\n"),
			blueprint.LockFile: []byte(lock.String()),
		}
		for name, content := range files {
			writeFile(t, filepath.Join(dir, name), content)
		}
		tools := sandboxtest.Tools(t)
		init := exec.CommandContext(t.Context(), tools.Bin(engine), "init", "-no-color", "-plugin-dir="+mirror)
		init.Dir, init.Env = dir, tools.Env(dir, "CHECKPOINT_DISABLE=1")
		out, err := init.CombinedOutput()
		require.NoError(t, err, "%s", out)
		written, err := os.ReadFile(filepath.Join(dir, blueprint.LockFile))
		require.NoError(t, err)
		theirs := resource.Providers{}
		for _, found := range lockEntry.FindAllStringSubmatch(string(written), -1) {
			theirs[resource.ProviderName(found[1])] = found[2]
		}
		require.Len(t, theirs, len(cases)+1)

		setup, err := blueprint.ReadSetup(files, "p0")
		require.NoError(t, err)
		releases, err := provider.ReadMirror(mirror)
		require.NoError(t, err)
		require.Equal(t, theirs, setup.Needs("p0", registry).Best(releases.Versions()), engine)
	}
}

func TestARepositorysLockFileHoldsEitherEngine(t *testing.T) {
	t.Parallel()
	const name = "acme/things"
	mirror, tools := t.TempDir(), sandboxtest.Tools(t)
	stock(t, mirror, resource.TerraformRegistry+"/"+name)
	stock(t, mirror, resource.OpenTofuRegistry+"/"+name)
	for engine, other := range map[string]string{"terraform": resource.OpenTofuRegistry, "tofu": resource.TerraformRegistry} {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, "main.tf"),
			[]byte("terraform {\n required_providers { things = { source = \"acme/things\" } }\n}\n"))
		writeFile(t, filepath.Join(dir, blueprint.LockFile),
			blueprint.Lock(pins.Needs{other + "/" + name: {}}, resource.Providers{name: "2.3.0"}))
		init := exec.CommandContext(t.Context(), tools.Bin(engine), "init", "-no-color", "-plugin-dir="+mirror)
		init.Dir, init.Env = dir, tools.Env(dir, "CHECKPOINT_DISABLE=1")
		out, err := init.CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.Contains(t, string(out), "Installed acme/things v2.3.0", engine)
	}
}

func TestAWorkspaceRunsTheVersionsThatItIsGiven(t *testing.T) {
	t.Parallel()
	const source = "registry.terraform.io/hashicorp/random"
	mirror := sandboxtest.Mirror(t)
	sandboxtest.AddOlder(t, mirror, "random", "2.3.0")
	for _, c := range []struct {
		name, constraint, held, want string
		tofu                         bool
	}{
		{name: "an older one", constraint: ">= 2", held: "2.3.0", want: "2.3.0"},
		{name: "with OpenTofu", constraint: ">= 2", held: "2.3.0", want: "2.3.0", tofu: true},
		{name: "one that the module excludes", constraint: "~> 2", held: "3.9.0", want: "3.9.0"},
		{name: "one that is gone", constraint: ">= 2", held: "3.0.0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "group")
			f.settings.PluginDir, f.options.Versions = mirror, resource.Providers{"hashicorp/random": c.held}
			if c.tofu {
				f.useOpenTofu()
			}
			f.options.Files = map[string][]byte{"main.tf": fmt.Appendf(nil, `
				terraform {
					required_providers {
						aws = { source = %q }
						random = { source = %q, version = %q }
					}
				}`, awsSource, source, c.constraint)}
			w := f.open()
			layouts, err := w.SchemaVersions(t.Context(), source)
			if c.want == "" {
				require.Equal(t, CodeProviderMissing, resource.CodeOf(err))
				require.ErrorContains(t, err, "hashicorp/random 3.0.0")
				return
			}
			require.NoError(t, err)
			require.Contains(t, w.providers[source].program, "/"+c.want+"/")
			require.Equal(t, c.want == "3.9.0", layouts["random_password"] > 0)
		})
	}
}
