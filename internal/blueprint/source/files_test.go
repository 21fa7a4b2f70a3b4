package source

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
)

func TestFilesArriveByteForByteFromEverySource(t *testing.T) {
	kept := []string{
		"main.tf", "\uFEFFlocals {\r\n  a = fileset(\"${path.module}/site\", \"**\")\r\n" +
			"  b = file(\"${path.module}/.config/app.json\")\r\n  c = file(\"${path.module}/tests/seed.sql\")\r\n" +
			"  d = templatefile(\"${path.module}/templates/${local.b}\", {})\r\n" +
			"  excludes = [\".env\", \".idea\"]\r\n  e = file(\"${path.module}/.npmrc\")\r\n}\r\n",
		"site/.well-known/security.txt", "Contact: us\n", "site/start.bat", "@echo off\r\n", "site/bom.csv", "\uFEFFa,b\r\n",
		"site/utf16.txt", "\xff\xfea\x00\r\x00\n\x00", "site/logo.png", "\x89PNG\r\n\x00\xff", "site/.nojekyll", "",
		"site/.gitignore", "*.log\n", "site/old.html~", "old", ".htaccess", "Deny\r\n", ".config/app.json", "{}",
		".npmrc", "fund=false", "tests/seed.sql", "SELECT 1", "templates/backend.tf", "# ${name}",
		"bin/run.sh", "#!/bin/sh\n",
	}
	leftOut := []string{
		".env", "KEY=1", ".terraform/plugin", "x", ".terraform.lock.hcl", "x", "terraform.tfstate", "{}", "main.tf~", "x",
		"site/old.tfstate.backup", "{}", ".github/workflows/ci.yml", "x", ".idea/x", "x", "._main.tf", "\x00",
		"examples/main.tf", "resource {",
	}
	dir := tree(t, slices.Concat(kept, leftOut)...)
	require.NoError(t, os.Chmod(filepath.Join(dir, "bin/run.sh"), 0o755))
	pack := exec.Command("sh", "-ec", `tar czf ../module.tar.gz .; git init -q; git add -f .
		git -c user.name=test -c user.email=test@example.com commit -qm first; git archive -o ../module.zip HEAD`)
	pack.Dir = dir
	out, err := pack.CombinedOutput()
	require.NoError(t, err, string(out))
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(dir))))
	defer server.Close()

	want := map[string][]byte{}
	for pair := range slices.Chunk(kept, 2) {
		want[pair[0]] = []byte(pair[1])
	}
	addresses := []string{dir, "git::file://" + dir, server.URL + "/module.tar.gz", server.URL + "/module.zip"}
	for _, address := range addresses {
		resolved, err := Resolve(t.Context(), address, Options{Name: "site"})
		require.NoError(t, err, address)
		require.NoError(t, resolved.Check().Err(), address)
		uploaded, err := blueprint.FromFiles(resolved.Bundle, resolved.ExecutableInFolder()...)
		require.NoError(t, err)
		stored, err := blueprint.FromArchive(uploaded.Archive())
		require.NoError(t, err)
		require.Equal(t, want, stored.Files, address)
		require.Equal(t, []string{"bin/run.sh"}, stored.Executable, address)
		require.Equal(t, resolved.Digest, stored.Digest)
	}
}

func TestWhatAModuleReadsBesideItsFolderComesAlongOrIsRefused(t *testing.T) {
	const reads = `locals { policy = file("${path.module}/../shared/policy.json") }`
	address := repository(t, "a/main.tf", reads, "shared/policy.json", "{}", "shared/other.json", "{}")
	resolved, err := Resolve(t.Context(), tree(t, "main.tf", call("a", address+"//a")), Options{})
	require.NoError(t, err)
	require.Len(t, resolved.Files, 3)

	const writes = `locals { out = "${path.module}/../build/code.zip" }`
	_, err = Resolve(t.Context(), tree(t, "main.tf", writes), Options{})
	require.NoError(t, err)

	const sweeps = `locals { all = fileset(path.module, "../shared/*.json") }`
	for address, want := range map[string]string{
		address + "//a": "reads ../shared/policy.json, which lies outside",
		filepath.Join(tree(t, "a/main.tf", sweeps, "shared/a.json", ""), "a"):         "reads ../shared, which lies outside",
		tree(t, "main.tf", `locals { a = file("net.tfstate") }`, "net.tfstate", "{}"): "which no blueprint can hold",
	} {
		_, err := Resolve(t.Context(), address, Options{Name: "any"})
		require.ErrorContains(t, err, want)
	}
}
