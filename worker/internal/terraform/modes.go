package terraform

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// restoreModes gives the worker back its rights in the data directory. Landlock does not govern chmod, so a run could
// otherwise shut the worker out for good. What cannot be mended fails where it is used.
func (e *Engine) restoreModes() {
	dataDir := filepath.Dir(e.workDir)
	restoreMode(dataDir, 0o700)
	for _, name := range []string{"work", "links", "providers", "terraform"} {
		_ = filepath.WalkDir(filepath.Join(dataDir, name), func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil //nolint:nilerr // The other entries can still be mended.
			}
			if entry.IsDir() || strings.HasPrefix(entry.Name(), "terraform") {
				restoreMode(path, 0o700)
			} else {
				restoreMode(path, 0o600)
			}
			// What lies within a workspace's folders is its run's own affair.
			if entry.IsDir() && filepath.Dir(filepath.Dir(path)) == e.workDir {
				return fs.SkipDir
			}
			return nil
		})
	}
}

func restoreMode(path string, least fs.FileMode) {
	info, err := os.Lstat(path)
	if err == nil && info.Mode().Type() != fs.ModeSymlink && info.Mode()&least != least {
		_ = os.Chmod(path, info.Mode()|least)
	}
}
