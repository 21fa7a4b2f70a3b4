// Package image tests the image that deploy/Dockerfile builds, in pods as the chart describes them.
//
// A real Kubernetes API server holds the chart's objects and signs the pods in to Vault. The tests play the kubelet,
// with runc. Their pods share this machine's network, so each gets a loopback address in place of the port 8080.
package image

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// image is what scripts/build-image leaves.
type image struct {
	rootfs string
	Config struct {
		User, WorkingDir string
		Env, Entrypoint  []string
	}
}

// buildImage builds one, unless $RIGGER_IMAGE names a folder that the script has filled.
func buildImage(t *testing.T) *image {
	dir := os.Getenv("RIGGER_IMAGE")
	if dir == "" {
		dir = t.TempDir()
		out, err := exec.CommandContext(t.Context(), "../../scripts/build-image", dir).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	text, err := os.ReadFile(filepath.Join(dir, "image.json"))
	require.NoError(t, err)
	built := &image{rootfs: filepath.Join(dir, "rootfs")}
	require.NoError(t, json.Unmarshal(text, &struct{ OCIv1 *image }{built}))
	return built
}

func (i *image) program() string { return filepath.Join(i.rootfs, "opt/rigger/bin/rigger") }
