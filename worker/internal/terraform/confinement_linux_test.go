package terraform

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/sandbox/sandboxtest"
	"github.com/rigger/rigger/worker/internal/provider"
)

// provision makes the module one provisioner.
func (f *fixture) provision(script string) {
	f.options.Files["main.tf"] = fmt.Appendf(nil, `
variable "name" {}
resource "terraform_data" "script" {
  provisioner "local-exec" { command = %q }
}`, script)
}

func TestARunReachesOnlyWhatIsItsOwn(t *testing.T) {
	eachPath(t, "group", func(t *testing.T, f *fixture) {
		shared := t.TempDir()
		settings, bundle := filepath.Join(shared, "rigger.yaml"), filepath.Join(shared, "ca.pem")
		writeFile(t, settings, []byte("the worker's"))
		writeFile(t, bundle, []byte("everybody's"))
		f.settings.ReadablePaths = append(f.settings.ReadablePaths, shared, f.settings.DataDir)
		engine := f.engine()
		engine.private = []string{settings}
		neighbour, err := engine.Open(t.Context(), f.configured())
		require.NoError(t, err)
		defer func() { require.NoError(t, neighbour.Close()) }()
		variables := filepath.Join(neighbour.dir.module(), blueprint.TFVarsFile)

		allowed := []string{"cat " + bundle, "touch a $HOME/a $TMPDIR/a", "mv a $HOME/b"}
		refused := []string{
			"cat " + settings, "cat " + variables, fmt.Sprintf("cat /proc/%d/environ", os.Getpid()),
			"cat /proc/$PPID/environ", "ls " + neighbour.dir.sockets(), "echo another >../label", "mv ../module ../moved",
			"touch " + f.settings.DataDir + "/links/a", "touch " + engine.mirror + "/a", "touch " + bundle + ".new",
		}
		var script strings.Builder
		for i, command := range append(allowed, refused...) {
			fmt.Fprintf(&script, "(%s) >/dev/null 2>&1 && echo allowed %d. || echo refused %d.\n", command, i, i)
		}
		f.provision(script.String())
		f.options.Files["outputs.tf"] = fmt.Appendf(nil,
			`output "read" { value = [for path in [%q, %q, %q] : try(file(path), "nothing")] }`, bundle, settings, variables)
		w, err := engine.Open(t.Context(), f.configured())
		require.NoError(t, err)
		defer func() { require.NoError(t, w.Close()) }()
		w.UseCredentials(fixed(f.keys))

		require.Equal(t, []any{"everybody's", "nothing", "nothing"}, f.plan(w, PlanOptions{}).Raw.OutputChanges["read"].After)
		require.NoError(t, w.Apply(t.Context()), f.log())
		for i, command := range allowed {
			require.Contains(t, f.log(), fmt.Sprintf("(local-exec): allowed %d.", i), command)
		}
		for i, command := range refused {
			require.Contains(t, f.log(), fmt.Sprintf("(local-exec): refused %d.", len(allowed)+i), command)
		}
	})
}

func TestTheWorkerFollowsNoLinkThatARunLeaves(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	outside := filepath.Join(t.TempDir(), "rigger.yaml")
	writeFile(t, outside, []byte("the worker's"))
	var script strings.Builder
	for _, name := range []string{erroredState, planFile, importsFile, overrideFile, blueprint.SecretsFile} {
		fmt.Fprintf(&script, "ln -sf %s %s\n", outside, name)
	}
	fmt.Fprintf(&script, "ln -s %s folder; mkdir -p closed/a; chmod 0 closed", filepath.Dir(outside))
	f.provision(script.String())
	w := f.open()
	f.plan(w, PlanOptions{})
	require.NoError(t, w.Apply(t.Context()), f.log())

	state, err := w.ErroredState()
	require.NoError(t, err)
	require.Nil(t, state)
	_, err = w.priorState()
	require.ErrorContains(t, err, "not a plain file")
	require.NoError(t, w.Ignore("terraform_data.script", "input"))
	require.NoError(t, w.markOutputs([]string{"any"}))
	require.NoError(t, w.dir.remove(blueprint.SecretsFile))
	_, err = w.Plan(t.Context(), PlanOptions{})
	require.Error(t, err, "Terraform cannot save its plan through the link either")

	require.NoError(t, w.DiscardErroredState())
	require.NoError(t, syscall.Mkfifo(filepath.Join(w.dir.module(), erroredState), 0o600))
	state, err = w.ErroredState()
	require.NoError(t, err)
	require.Nil(t, state, "a pipe holds up nobody")

	require.NoError(t, w.Close())
	require.NoDirExists(t, string(w.dir))
	content, err := os.ReadFile(outside)
	require.NoError(t, err)
	require.Equal(t, "the worker's", string(content))
}

func TestAProviderRunsFromOutsideTheRunsReachHoweverTheMirrorHasIt(t *testing.T) {
	t.Parallel()
	const source = "registry.terraform.io/hashicorp/random"
	for name, stock := range map[string]func(t *testing.T, release string){
		"packed": func(t *testing.T, release string) {
			var packed bytes.Buffer
			archive := zip.NewWriter(&packed)
			require.NoError(t, archive.AddFS(os.DirFS(filepath.Join(release, provider.Platform))))
			require.NoError(t, archive.Close())
			require.NoError(t, os.RemoveAll(release))
			writeFile(t, filepath.Dir(release)+"/terraform-provider-random_3.9.0_"+provider.Platform+".zip", packed.Bytes())
		},
		"linked": func(t *testing.T, release string) {
			elsewhere := filepath.Join(t.TempDir(), "release")
			require.NoError(t, os.Rename(release, elsewhere))
			require.NoError(t, os.Symlink(elsewhere, release))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "group")
			f.settings.PluginDir = sandboxtest.Mirror(t)
			stock(t, sandboxtest.Release(f.settings.PluginDir, "random", "3.9.0"))
			f.options.Files["main.tf"] = []byte("variable \"name\" {}\nresource \"random_id\" \"this\" { byte_length = 2 }")
			w := f.open()
			require.Equal(t, 1, f.plan(w, PlanOptions{}).Plan.Add)
			require.NotContains(t, w.providers[source].program, string(w.dir))
		})
	}
}
