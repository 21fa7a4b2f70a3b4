package terraform

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

const releasedProgram = "#!/bin/sh\n"

func archive(t *testing.T, program string) []byte {
	var data bytes.Buffer
	zipped := zip.NewWriter(&data)
	file, err := zipped.Create("terraform")
	require.NoError(t, err)
	_, err = file.Write([]byte(program))
	require.NoError(t, err)
	require.NoError(t, zipped.Close())
	return data.Bytes()
}

// serveRelease plays a mirror of HashiCorp's releases that signs releasedProgram with a key of its own, and delivers
// the given program.
func serveRelease(t *testing.T, delivered string) (server *httptest.Server, publicKey string) {
	signer, err := openpgp.NewEntity("Test releases", "", "", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	require.NoError(t, err)
	var key, signature bytes.Buffer
	armored, err := armor.Encode(&key, openpgp.PublicKeyType, nil)
	require.NoError(t, err)
	require.NoError(t, signer.Serialize(armored))
	require.NoError(t, armored.Close())
	sums := fmt.Sprintf("%x  terraform.zip\n", sha256.Sum256(archive(t, releasedProgram)))
	require.NoError(t, openpgp.DetachSign(&signature, signer, strings.NewReader(sums), nil))

	files := map[string][]byte{
		"terraform.zip": archive(t, delivered), "terraform_SHA256SUMS": []byte(sums), "terraform_SHA256SUMS.sig": signature.Bytes(),
		"index.json": fmt.Appendf(nil, `{"name": "terraform", "version": "1.15.5", "shasums": "terraform_SHA256SUMS",
			"shasums_signature": "terraform_SHA256SUMS.sig",
			"builds": [{"os": %q, "arch": %q, "filename": "terraform.zip", "url": "/terraform.zip"}]}`, runtime.GOOS, runtime.GOARCH),
	}
	server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path.Ext(r.URL.Path) == ".json" {
			w.Header().Set("Content-Type", "application/json")
		}
		_, _ = w.Write(files[path.Base(r.URL.Path)])
	}))
	t.Cleanup(server.Close)
	return server, key.String()
}

func TestInstallsTheSignedReleaseOnce(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	server, key := serveRelease(t, releasedProgram)
	settings, dir := config.Engine{Name: "terraform", Version: "1.15.5", ReleasesURL: server.URL + "/"}, t.TempDir()
	for range 2 {
		program, err := findProgram(t.Context(), settings, dir, key)
		require.NoError(t, err)
		require.Equal(t, filepath.Join(dir, "1.15.5", "terraform"), program)
		content, err := os.ReadFile(program)
		require.NoError(t, err)
		require.Equal(t, releasedProgram, string(content))
		server.Close()
	}
}

func TestRefusesAReleaseThatFailsVerification(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	refused := func(server *httptest.Server, key string) {
		dir := t.TempDir()
		_, err := findProgram(t.Context(), config.Engine{Version: "1.15.5", ReleasesURL: server.URL}, dir, key)
		require.Regexp(t, "checksum|sig", err)
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Empty(t, left)
	}
	server, key := serveRelease(t, releasedProgram+"# Changed.\n")
	refused(server, key)
	server, _ = serveRelease(t, releasedProgram)
	refused(server, hashiCorpKey)
}

func TestFindsEitherEngineOnPath(t *testing.T) {
	tools := sandboxtest.Tools(t)
	t.Setenv("PATH", tools.Bin(""))
	for name, want := range map[string]string{"terraform": "terraform", openTofu: "tofu"} {
		program, err := findProgram(t.Context(), config.Engine{Name: name}, t.TempDir(), hashiCorpKey)
		require.NoError(t, err)
		require.Equal(t, tools.Bin(want), program)
	}
	t.Setenv("PATH", t.TempDir())
	_, err := findProgram(t.Context(), config.Engine{Name: openTofu}, t.TempDir(), hashiCorpKey)
	require.ErrorContains(t, err, "engine.path")
}
