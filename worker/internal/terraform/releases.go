package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/provider"
)

// Mirror lists the providers that the engine has at this moment.
func (e *Engine) Mirror() (pins.Mirror, error) {
	releases, err := provider.ReadMirror(e.mirror)
	return releases.Versions(), err
}

// Missing is the error for a mirror that lacks a version of a provider or, given none, any that meets a need.
func Missing(source, version string, need pins.Need) *resource.Error {
	name := resource.ProviderName(source)
	lack := resource.Errorf(CodeProviderMissing, "The provider mirror lacks %s.", name)
	if version != "" {
		lack = resource.Errorf(CodeProviderMissing,
			"The provider mirror lacks %s %s, which this run must use.", name, version)
	} else if len(need.Constraints) > 0 {
		lack = resource.Errorf(CodeProviderMissing, "The provider mirror has no version of %s that meets %q.", name, need)
	}
	return lack.WithHint("Ask an administrator to put it into %s/%s/%s under engine.plugin_dir, on every worker.",
		source, cmp.Or(version, "VERSION"), provider.Platform)
}

// selected is the release that a workspace uses of one provider.
type selected struct {
	provider.Release
	// excluded is set if the module's constraints would have the engine refuse it.
	excluded bool
}

// selectReleases settles on those of Options.Versions, and on the best of any other provider that the module needs.
// It leaves out one that has no suitable release, for the engine to refuse.
func (w *Workspace) selectReleases() (err error) {
	w.mirror, err = provider.ReadMirror(w.engine.mirror)
	if err != nil {
		return fmt.Errorf("reading engine.plugin_dir: %w", err)
	}
	w.selected = map[string]selected{}
	available := w.mirror.Versions()
	needs := w.module.Needs(w.options.Provider.Provider(), w.engine.registry).Including(w.options.StateProviders)
	for source, need := range needs {
		version := cmp.Or(w.options.Versions[resource.ProviderName(source)], need.Best(available[source]))
		release, has := w.mirror[source][version]
		if has {
			w.selected[source] = selected{Release: release, excluded: !need.Allows(version)}
		} else if version != "" {
			return Missing(source, version, need)
		}
	}
	return nil
}

// attachExcluded has the workspace run the releases that the engine would refuse to install. It checks none that it
// attaches to.
func (w *Workspace) attachExcluded() {
	for source, release := range w.selected {
		if release.excluded && release.Program != "" && w.providers[source] == nil {
			w.providers[source] = &proxied{program: release.Program}
		}
	}
}

// attachInstalled has the workspace run the releases that init chose. It takes each from the mirror, and never from
// the module's folder, which the run can change.
func (w *Workspace) attachInstalled(ctx context.Context) (err error) {
	for source, versions := range provider.Installed(w.dir.module()) {
		for _, version := range versions {
			release, known := w.mirror[source][version]
			if !known || w.providers[source] != nil {
				continue
			}
			if chosen, isSelected := w.selected[source]; isSelected {
				release = chosen.Release
			}
			if release.Program == "" {
				release.Program, err = w.engine.cache.Unpack(ctx, filepath.Join(w.engine.mirror, release.Path))
			}
			if err != nil {
				return err
			}
			w.providers[source] = &proxied{program: release.Program}
		}
	}
	return nil
}

// linkMirror gives the engine a mirror of its own, in which a selected release is the only one of its provider.
func (w *Workspace) linkMirror() (dir string, _ error) {
	dir = w.dir.path("mirror")
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return "", err
	}
	for source, versions := range w.mirror {
		for _, release := range versions {
			only, isSelected := w.selected[source]
			if isSelected && only.Release != release {
				continue
			}
			link := filepath.Join(dir, release.Path)
			err := os.MkdirAll(filepath.Dir(link), 0o700)
			if err = errors.Join(err, os.Symlink(filepath.Join(w.engine.mirror, release.Path), link)); err != nil {
				return "", err
			}
		}
	}
	return dir, nil
}

// ownProgram returns the source and the program of the cloud's provider.
func (w *Workspace) ownProgram() (source, program string, _ error) {
	source = w.module.Source(w.options.Provider.Provider(), w.engine.registry)
	program = w.selected[source].Program
	if program == "" {
		return "", "", fmt.Errorf("the mirror has no unpacked release of %s that suits", source)
	}
	return source, program, nil
}

// SchemaVersions returns, for each resource type of a provider, the newest layout in a state that it can read.
func (w *Workspace) SchemaVersions(ctx context.Context, source string) (versions map[string]uint64, err error) {
	err = w.run(ctx, "init", func(ctx context.Context, _ io.Writer) error {
		running := w.providers[source]
		if running == nil {
			return nil
		}
		schema, err := w.engine.cache.Whole(ctx, w.launch(running.program))
		versions = schema.Versions()
		return err
	})
	return versions, err
}
