package terraform

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/worker/internal/provider"
)

// Version runs the program and returns what it calls itself, such as "Terraform v1.15.5".
func (e *Engine) Version(ctx context.Context) (string, error) {
	cmd := e.Confinement().Command(ctx, map[string]string{"CHECKPOINT_DISABLE": "1"}, e.program, "version")
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("running %s, the program at engine.path, which must find all that it needs in the "+
			"system's folders or engine.readable_paths: %w: %.300s", e.program, err, strings.TrimSpace(complaint.String()))
	}
	name, _, _ := strings.Cut(string(out), "\n")
	return name, nil
}

// Lack is a provider that the mirror cannot supply.
type Lack struct {
	// Name is the last part of the provider's source.
	Name            string
	Problem, Remedy string
}

// CheckMirror returns the providers that a module asks for and the mirror lacks.
func (e *Engine) CheckMirror(files map[string][]byte, dialect *cloud.Dialect) (lacks []Lack, _ error) {
	mod, err := e.read(files, dialect)
	if err != nil {
		return nil, err
	}
	mirror, err := e.Mirror()
	if err != nil {
		return nil, err
	}
	needs := mod.Needs(dialect.Provider(), e.registry)
	for _, source := range slices.Sorted(maps.Keys(needs)) {
		need := needs[source]
		if need.Best(mirror[source]) != "" {
			continue
		}
		problem := "the mirror has no " + source
		if len(mirror[source]) > 0 {
			problem = fmt.Sprintf("the mirror has no release of %s that meets %q", source, need)
		}
		lacks = append(lacks, Lack{path.Base(source), problem, fmt.Sprintf(
			"Unpack the provider into %s/VERSION/%s under engine.plugin_dir on every worker, "+
				"or run %s providers mirror with that folder.", source, provider.Platform, filepath.Base(e.program))})
	}
	return lacks, nil
}
