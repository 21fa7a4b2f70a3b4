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
	"strings"
	"sync"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
)

// maxKnownCode bounds the modules that an engine remembers. Each resource that was adopted with a generated one has
// its own.
const maxKnownCode = 256

// code is what all runs of one module share. It holds no value of any run.
type code struct {
	*blueprint.Setup
	// inits has the files that init wrote, by Workspace.initKey.
	inits sync.Map
}

// read parses a module, unless the engine remembers it.
func (e *Engine) read(layout map[string][]byte, dialect *cloud.Dialect) (*code, error) {
	files, digest := blueprint.CodeOf(layout), sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, _ = fmt.Fprintf(digest, "%q %d %s", name, len(files[name]), files[name])
	}
	key := dialect.Provider() + string(digest.Sum(nil))
	if known, ok := e.known.Get(key); ok {
		return known, nil
	}
	setup, err := readSetup(files, dialect)
	if err != nil {
		return nil, err
	}
	parsed := &code{Setup: setup}
	e.known.Add(key, parsed)
	return parsed, nil
}

// Where a module needs no provider but the one that the workspace runs, init installs nothing. It notes the backend,
// whose address and password stay in the environment, and where the child modules are. So one init serves all runs of
// the same code.
var initFiles = []string{".terraform/terraform.tfstate", ".terraform/modules/modules.json"}

// initKey names the state's other providers, since a state can need one that the code has dropped.
func (w *Workspace) initKey() string {
	own := w.module.Source(w.options.Provider.Provider(), w.engine.registry)
	return strings.Join(slices.DeleteFunc(slices.Sorted(
		slices.Values(w.options.StateProviders),
	), func(source string) bool {
		return source == own || strings.HasSuffix(source, "/builtin/terraform")
	}), " ")
}

// rememberInit follows a workspace's first command, so nothing of the module's has run that could forge the files.
func (w *Workspace) rememberInit() {
	written := map[string][]byte{}
	for _, name := range initFiles {
		content, err := w.dir.read(name)
		if err == nil {
			written[name] = content
		} else if !errors.Is(err, fs.ErrNotExist) {
			return
		}
	}
	// A module that init has copied is not where the next workspace would look.
	if copies, _ := os.ReadDir(filepath.Join(w.dir.module(), ".terraform/modules")); len(copies) <= 1 {
		w.module.inits.Store(w.initKey(), written)
	}
}

// restoreInit reports whether the directory is now as init would leave it.
func (w *Workspace) restoreInit() bool {
	written, known := w.module.inits.Load(w.initKey())
	if !known {
		return false
	}
	for name, content := range written.(map[string][]byte) {
		if w.dir.write(name, content) != nil {
			return false
		}
	}
	return true
}
