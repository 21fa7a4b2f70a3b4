package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFolderIsClearedOnlyOfWhatASandboxLeft(t *testing.T) {
	dir := t.TempDir()
	notes, settings := filepath.Join(dir, "notes.txt"), filepath.Join(dir, configFile)
	require.NoError(t, os.WriteFile(notes, nil, 0o600))
	first, err := claimFolder(dir)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(settings, nil, 0o600))

	_, err = claimFolder(dir)
	require.ErrorContains(t, err, "another sandbox is running")
	require.FileExists(t, settings)

	first.release()
	second, err := claimFolder(dir)
	require.NoError(t, err)
	second.release()
	require.NoFileExists(t, settings)
	require.FileExists(t, notes)
}

func TestSomeoneElsesFilesAreNeverReplaced(t *testing.T) {
	for _, name := range []string{configFile, infoFile, runFolder} {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, nil, 0o600))
		for range 2 {
			_, err := claimFolder(filepath.Dir(path))
			require.ErrorContains(t, err, "was not made by a sandbox")
		}
		require.FileExists(t, path)
	}
}
