package cli

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABlueprintIsScaffoldedCheckedAndGivenItsForm(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("RIGGER_URL", "")
	require.Zero(t, piped(t, "blueprint", "new", "queue").code)
	require.Equal(t, exitConflict, piped(t, "blueprint", "new", "queue").code)
	require.Regexp(t, `^queue: warning: By default Rigger's role cannot manage .*sns.*\nqueue: queue \(\w+\) can run.\n$`, piped(t, "blueprint", "check", "queue").stdout)

	require.NoError(t, os.WriteFile("queue/module/more.tf", []byte("variable \"colour\" {\n  type = string\n}\n"), 0o600))
	require.Contains(t, piped(t, "blueprint", "check", "queue").stdout, "template.yaml is not the form")
	require.Zero(t, piped(t, "blueprint", "template", "--write", "queue").code)
	require.NotContains(t, piped(t, "blueprint", "check", "queue").stdout, "template.yaml")

	require.NoError(t, os.WriteFile("queue/module/run.tf", []byte(`data "external" "x" {}`), 0o600))
	got := piped(t, "blueprint", "check", "queue")
	require.Equal(t, exitFailed, got.code)
	require.Contains(t, got.stdout, "run.tf")
}
