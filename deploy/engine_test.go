package deploy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/process"
	"github.com/rigger/rigger/sandbox/sandboxtest"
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
	providers := regexp.MustCompile(`terraform-provider-(aws|random|tls)=(\S+)`).FindAllStringSubmatch(string(pins), -1)
	require.Len(t, providers, 3)
	for engine, c := range map[string]struct{ program, registry string }{
		"terraform": {"terraform", "registry.terraform.io"},
		"opentofu":  {"tofu", "registry.opentofu.org"},
	} {
		t.Run(engine, func(t *testing.T) {
			tools, home, target := sandboxtest.Tools(t), t.TempDir(), t.TempDir()
			release := func(name, version string) string {
				return filepath.Join("hashicorp", name, version, runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-"+name)
			}
			files := map[string]string{
				"bin/uname": "#!/bin/sh\necho Linux aarch64\n", "bin/micromamba": armInstaller,
				"settings": fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", home+"/registry"),
			}
			// A folder plays the registry, which has newer releases too.
			for _, pin := range providers {
				files["registry/"+c.registry+"/"+release(pin[1], pin[2])] = "pinned"
				files["registry/"+c.registry+"/"+release(pin[1], "99.0.0")] = "newer"
			}
			for name, text := range files {
				require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
				require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o700)) //nolint:gosec // Most are programs.
			}
			_, err := process.Output(t.Context(), process.Spec{Path: "../scripts/install-engine", Args: []string{target, engine}, Env: []string{
				"HOME=" + home, "PATH=" + home + "/bin:" + os.Getenv("PATH"), "TF_CLI_CONFIG_FILE=" + home + "/settings",
				"CHECKPOINT_DISABLE=1", "ENGINE=" + engine, "PROGRAM=" + tools.Bin(c.program),
			}})
			require.NoError(t, err)

			require.NoError(t, os.RemoveAll(home+"/registry"))
			for _, pin := range providers {
				provider, err := os.ReadFile(filepath.Join(target, "plugins/registry.terraform.io", release(pin[1], pin[2])))
				require.NoError(t, err)
				require.Equal(t, "pinned", string(provider))
			}
			require.FileExists(t, filepath.Join(target, "bin", c.program))
			require.FileExists(t, filepath.Join(target, "licenses", engine, "LICENSE"))
		})
	}
}
