package deploy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/sandbox/process"
	"github.com/rigger/rigger/internal/sandbox/sandboxtest"
)

// armInstaller stands in for micromamba on arm64, where it has the engines and no provider.
const armInstaller = `#!/bin/sh
case "$*" in *terraform-provider-aws*) echo "nothing provides terraform-provider-aws" >&2 && exit 1 ;; esac
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" "$2/conda-meta" "$2/package/info/licenses"
echo licence >"$2/package/info/licenses/LICENSE"
echo "\"extracted_package_dir\": \"$2/package\"" >"$2/conda-meta/$ENGINE-1.json"
ln -s "$PROGRAM" "$2/bin/"
`

func TestOnArmTheEngineFetchesTheProvider(t *testing.T) {
	pins, err := os.ReadFile("environment.yml")
	require.NoError(t, err)
	version := string(regexp.MustCompile(`terraform-provider-aws=(\S+)`).FindSubmatch(pins)[1])
	for engine, c := range map[string]struct{ program, registry string }{
		"terraform": {"terraform", "registry.terraform.io"},
		"opentofu":  {"tofu", "registry.opentofu.org"},
	} {
		t.Run(engine, func(t *testing.T) {
			tools, home, target := sandboxtest.Tools(t), t.TempDir(), t.TempDir()
			release := func(version string) string {
				return filepath.Join("hashicorp/aws", version, runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-aws")
			}
			// A folder plays the registry, which has a newer release too.
			for name, text := range map[string]string{
				"bin/uname": "#!/bin/sh\necho Linux aarch64\n", "bin/micromamba": armInstaller,
				"registry/" + c.registry + "/" + release(version): "pinned", "registry/" + c.registry + "/" + release("6.999.0"): "newer",
				"settings": fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", home+"/registry"),
			} {
				require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
				require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o700)) //nolint:gosec // Most are programs.
			}
			_, err := process.Output(t.Context(), process.Spec{Path: "../scripts/install-engine", Args: []string{target, engine}, Env: []string{
				"HOME=" + home, "PATH=" + home + "/bin:" + os.Getenv("PATH"), "TF_CLI_CONFIG_FILE=" + home + "/settings",
				"CHECKPOINT_DISABLE=1", "ENGINE=" + engine, "PROGRAM=" + tools.Bin(c.program),
			}})
			require.NoError(t, err)

			require.NoError(t, os.RemoveAll(home+"/registry"))
			provider, err := os.ReadFile(filepath.Join(target, "plugins/registry.terraform.io", release(version)))
			require.NoError(t, err)
			require.Equal(t, "pinned", string(provider))
			require.FileExists(t, filepath.Join(target, "bin", c.program))
			require.FileExists(t, filepath.Join(target, "licenses", engine, "LICENSE"))
		})
	}
}
