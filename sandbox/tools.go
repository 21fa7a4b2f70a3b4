package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Tools is the absolute path of the folder that `make tools` fills.
type Tools string

// FindTools checks dir. If dir is empty it tries $RIGGER_TOOLS, then .tools in the working directory and above.
func FindTools(dir string) (Tools, error) {
	if dir == "" {
		dir = os.Getenv("RIGGER_TOOLS")
	}
	if dir == "" {
		dir = nearestTools()
	}
	abs, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for _, program := range []string{"postgres", "vault", "moto_server", "gitea", "terraform"} {
		if _, err := os.Stat(Tools(abs).Bin(program)); err != nil {
			return "", fmt.Errorf("%s has no bin/%s: run `make tools`, or name its folder with --tools or RIGGER_TOOLS",
				abs, program)
		}
	}
	abs, err = filepath.EvalSymlinks(abs)
	return Tools(abs), err
}

func nearestTools() string {
	for dir, _ := filepath.Abs("."); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".tools")); err == nil {
			return filepath.Join(dir, ".tools")
		}
	}
	return ".tools"
}

// Bin is the path of a program.
func (t Tools) Bin(program string) string { return filepath.Join(string(t), "bin", program) }

// Plugins is the filesystem mirror of Terraform providers.
func (t Tools) Plugins() string { return filepath.Join(string(t), "plugins") }

// Hurried has the engines and the providers alone, as scripts/install-launchers sets them up for tests.
func (t Tools) Hurried() Tools { return Tools(filepath.Join(string(t), "hurried")) }

// Env is a child's environment. It has none of the user's AWS, Vault, Git or proxy settings.
func (t Tools) Env(home string, more ...string) []string {
	path := strings.Join([]string{t.Bin(""), "/usr/local/bin", "/usr/bin", "/bin"}, ":")
	return append([]string{"PATH=" + path, "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}, more...)
}
