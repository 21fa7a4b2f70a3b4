package terraform

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
)

// Where a module needs no provider but the one that the workspace runs, init installs nothing. It notes the backend,
// whose address and password stay in the environment, and where the child modules are. So one init serves all runs of
// the same code.

// initKey digests all that init reads.
func (w *Workspace) initKey() string {
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(w.options.Files)) {
		if name != blueprint.TFVarsFile {
			_, _ = fmt.Fprintf(digest, "%q %d %s", name, len(w.options.Files[name]), w.options.Files[name])
		}
	}
	// A state can need a provider that the code has dropped.
	for _, objectType := range slices.Sorted(slices.Values(w.options.StateTypes)) {
		if !slices.Contains(w.module.Types, objectType) {
			_, _ = fmt.Fprintf(digest, "%q", objectType)
		}
	}
	return string(digest.Sum(nil))
}

var initFiles = []string{".terraform/terraform.tfstate", ".terraform/modules/modules.json"}

func (w *Workspace) rememberInit() {
	written := map[string][]byte{}
	for _, name := range initFiles {
		content, err := os.ReadFile(filepath.Join(w.dir.module(), name))
		if err == nil {
			written[name] = content
		} else if !errors.Is(err, fs.ErrNotExist) {
			return
		}
	}
	// A module that init has copied is not where the next workspace would look.
	if copies, _ := os.ReadDir(filepath.Join(w.dir.module(), ".terraform/modules")); len(copies) <= 1 {
		w.engine.inits.Store(w.initKey(), written)
	}
}

// restoreInit reports whether the directory is now as init would leave it.
func (w *Workspace) restoreInit() bool {
	written, known := w.engine.inits.Load(w.initKey())
	if !known {
		return false
	}
	for name, content := range written.(map[string][]byte) {
		path := filepath.Join(w.dir.module(), name)
		if errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)) != nil {
			return false
		}
	}
	return true
}
