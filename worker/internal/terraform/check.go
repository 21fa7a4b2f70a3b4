package terraform

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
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

// Lack is a provider that the mirror cannot supply.
type Lack struct {
	// Name is the provider's name in the module.
	Name            string
	Problem, Remedy string
}

// CheckMirror returns the providers that a module asks for and the mirror lacks.
func (e *Engine) CheckMirror(files map[string][]byte, dialect *cloud.Dialect) (lacks []Lack, _ error) {
	mod, err := e.read(files, dialect)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(mod.Providers)) {
		source := mod.Source(name, e.registry)
		// Only the engine can read a packed release, so those are taken on trust.
		if packed, _ := filepath.Glob(filepath.Join(e.mirror, source, "*.zip")); len(packed) > 0 {
			continue
		}
		if _, err := provider.Find(e.mirror, source, mod.Providers[name].Constraints); err != nil {
			lacks = append(lacks, Lack{name, err.Error(), fmt.Sprintf(
				"Unpack the provider into %s/VERSION/%s_%s under engine.plugin_dir on every worker, or run %s providers mirror with that folder.",
				source, runtime.GOOS, runtime.GOARCH, filepath.Base(e.program))})
		}
	}
	return lacks, nil
}
