package terraform

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/worker/internal/provider"
)

// Version runs the program and returns what it calls itself, such as "Terraform v1.15.5".
func (e *Engine) Version(ctx context.Context) (string, error) {
	cmd := exec.CommandContext(ctx, e.program, "version")
	cmd.Env = []string{"CHECKPOINT_DISABLE=1"}
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("running %s, the program at engine.path: %w", e.program, err)
	}
	name, _, _ := strings.Cut(string(out), "\n")
	return name, nil
}

// CheckMirror confirms that the mirror has the cloud's provider that a module asks for.
func (e *Engine) CheckMirror(files map[string][]byte, dialect *cloud.Dialect) error {
	mod, err := readSetup(files, dialect)
	if err != nil {
		return err
	}
	source := mod.ProviderSource(e.registry)
	// Only the engine can read a packed release, so those are taken on trust.
	if packed, _ := filepath.Glob(filepath.Join(e.mirror, source, "*.zip")); len(packed) > 0 {
		return nil
	}
	_, err = provider.Find(e.mirror, source, mod.Constraints)
	return err
}
