package terraform

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/worker/internal/tfstate"
)

func TestOnlyAPlainFileOfADeadRunIsAnOrphan(t *testing.T) {
	engine, outside := &Engine{workDir: filepath.Join(t.TempDir(), "work")}, filepath.Join(t.TempDir(), "rigger.yaml")
	writeFile(t, outside, []byte("the worker's"))
	writeFile(t, filepath.Join(engine.workDir, "stray"), nil)
	for label, leave := range map[string]func(path string) error{
		"plain":  func(path string) error { return os.WriteFile(path, []byte("{}"), 0) },
		"link":   func(path string) error { return os.Symlink(outside, path) },
		"folder": func(path string) error { return os.Mkdir(path, 0) },
		"huge": func(path string) error {
			writeFile(t, path, nil)
			return os.Truncate(path, tfstate.MaxSize+1)
		},
	} {
		dir, unlock, err := engine.newDirectory()
		require.NoError(t, err)
		require.NoError(t, dir.sign(Options{Label: label}))
		writeFile(t, filepath.Join(dir.module(), "closed", planFile), nil)
		require.NoError(t, os.Chmod(filepath.Join(dir.module(), "closed"), 0))
		require.NoError(t, leave(filepath.Join(dir.module(), erroredState)))
		for _, path := range []string{dir.module(), dir.label(), string(dir)} {
			require.NoError(t, os.Chmod(path, 0))
		}
		unlock()
	}
	require.NoError(t, os.Chmod(engine.workDir, 0))

	orphans, err := engine.Orphans()
	require.NoError(t, err)
	require.Len(t, orphans, 1)
	require.Equal(t, "plain", orphans[0].Label)
	require.Equal(t, "{}", string(orphans[0].State))
	require.NoDirExists(t, filepath.Join(orphans[0].dir.module(), "closed"))
	require.FileExists(t, outside)
	info, err := os.Stat(string(orphans[0].dir))
	require.NoError(t, err)
	require.EqualValues(t, 0o700, info.Mode().Perm(), "a worker that is not root can get in")
}
