package source

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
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
		"bin/old.tfstate.backup", "{}", ".github/workflows/ci.yml", "x", ".idea/x", "x", "._main.tf", "\x00",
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

// scattered is a module's surroundings, of which only app/settings.json is kept unless the code asks for more.
var scattered = []string{
	"app/settings.json", "{}", "other/settings.json", "{}", "other/main.tf", "", "tests/t.json", "{}",
	"examples/x/main.tf", "", "examples/x/e.json", "{}", "examples/x/terraform.tfvars", "", ".config/c.json", "{}",
	".env", "KEY=1", "terraform.tfstate", "{}",
}

func TestAFilesetKeepsWhatItMatchesOrSaysWhatItMisses(t *testing.T) {
	const everyJSON = ".config/c.json examples/x/e.json other/settings.json tests/t.json"
	for _, c := range []struct{ call, more, said string }{
		{call: `fileset(path.module, "app/*")`},
		{call: `fileset(path.module, "*/settings.json")`, more: "other/settings.json"},
		{call: `fileset(".", "{oth,x}er/*.json")`, more: "other/settings.json"},
		{call: `fileset(path.module, "**/*.json")`, more: everyJSON},
		{
			call: `fileset(abspath(local.here), var.in == "" ? "*/t.json" : "*/*/e.json")`,
			more: "examples/x/e.json tests/t.json",
		},
		{call: `fileset(path.module, "${var.in}.json")`, more: everyJSON},
		{
			call: `fileset(path.module, var.in)`,
			more: ".config/c.json examples/x/e.json examples/x/main.tf other/main.tf other/settings.json tests/t.json",
			said: "leaves out: .env, examples/x/terraform.tfvars, terraform.tfstate.",
		},
		{call: `fileset(var.in, "settings.json")`, said: "leaves out: other/settings.json."},
		{call: `file("${path.module}/${var.in}/settings.json")`, said: "leaves out: other/settings.json."},
		{call: `fileset(local.here, "../*.json")`, said: "looks outside the module's folder"},
		{call: `fileset(path.module, "*.tf")`, said: "may find rigger_provider.tf, which Rigger writes"},
	} {
		code := "variable \"in\" {}\nlocals {\nhere = path.module\nfound = " + c.call + "\n}"
		dir := tree(t, append([]string{"main.tf", code}, scattered...)...)
		resolved, err := Resolve(t.Context(), dir, Options{Name: "any"})
		require.NoError(t, err, c.call)
		want := append(strings.Fields(c.more), "main.tf", "app/settings.json")
		require.ElementsMatch(t, want, slices.Collect(maps.Keys(resolved.Files)), c.call)
		findings := resolved.Check()
		require.NoError(t, findings.Err(), c.call)
		if c.said == "" {
			require.Empty(t, findings, c.call)
		} else {
			require.NotEmpty(t, findings, c.call)
			require.Contains(t, findings[0].Message, c.said, c.call)
		}
	}
}

func TestAFilesetThatMatchesWhatCannotBeKeptIsRefused(t *testing.T) {
	for pattern, want := range map[string]string{
		"*.tfstate":   "line 1: This fileset matches terraform.tfstate, which a blueprint cannot keep: states",
		".e*":         "matches .env, which a blueprint cannot keep: it may be private",
		"**/*.tfvars": "matches examples/x/terraform.tfvars",
	} {
		code := `locals { found = fileset(path.module, "` + pattern + `") }`
		_, err := Resolve(t.Context(), tree(t, append([]string{"main.tf", code}, scattered...)...), Options{Name: "any"})
		require.ErrorContains(t, err, want)
	}
}

func TestFilesetsAreFollowedIntoCalledModulesAndInAFolderOfBlueprints(t *testing.T) {
	const lists = "variable \"in\" {}\nlocals {\n" +
		"own = fileset(path.module, \"*/own.json\")\ngiven = fileset(var.in, \"*/given.json\")\n}"
	files := []string{
		"blueprint.yaml", "name: any", "module/main.tf", "module \"c\" {\nsource = \"./c\"\nin = path.module\n}",
		"module/c/main.tf", lists, "module/c/tests/own.json", "{}", "module/tests/given.json", "{}",
		"module/tests/own.json", "{}",
	}
	dir := tree(t, files...)
	resolved, err := Resolve(t.Context(), dir, Options{})
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"main.tf", "c/main.tf", "c/tests/own.json", "tests/given.json"},
		slices.Collect(maps.Keys(resolved.Files)))
	loaded, err := blueprint.Load(os.DirFS(dir))
	require.NoError(t, err)
	require.Equal(t, resolved.Digest, loaded.Digest)

	address := repository(t, "a/main.tf", lists, "a/tests/own.json", "{}")
	resolved, err = Resolve(t.Context(), tree(t, "main.tf", call("a", address+"//a")), Options{})
	require.NoError(t, err)
	require.Len(t, resolved.Files, 3)
}
