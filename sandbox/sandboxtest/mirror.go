package sandboxtest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// Mirror returns a copy of the usual provider mirror, which a test may change.
func Mirror(t testing.TB) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(Tools(t).Hurried().Plugins())))
	return dir
}

// Release is the folder in a mirror of one version of one of HashiCorp's providers.
func Release(mirror, name, version string) string {
	return filepath.Join(mirror, "registry.terraform.io", "hashicorp", name, version)
}

// AddOlder puts one of the versions in deploy/older into a mirror, with a launcher as those of the usual ones.
func AddOlder(t testing.TB, mirror, name, version string) {
	installed := filepath.Join(string(Tools(t)), "older", name+"-"+version)
	platform, program := runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-"+name
	// The packages of old versions have no mirror's layout.
	loose, _ := filepath.Glob(filepath.Join(installed, "bin", program+"*"))
	laidOut, _ := filepath.Glob(filepath.Join(Release(filepath.Join(installed, "plugins"), name, version), platform, "*"))
	found := append(laidOut, loose...)
	require.NotEmpty(t, found, "%s %s is not installed: run make older-tools", name, version)

	folder := filepath.Join(Release(mirror, name, version), platform)
	launcher := "#!/bin/sh\nGOGC=400 GOMEMLIMIT=1GiB VCR_MODE=REPLAY_ONLY VCR_PATH=unused exec '" + found[0] + "' \"$@\"\n"
	require.NoError(t, os.MkdirAll(folder, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(folder, program), []byte(launcher), 0o755))
}
