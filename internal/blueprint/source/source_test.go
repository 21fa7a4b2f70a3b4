package source

import (
	"fmt"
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

// tree writes files, given as names and contents in turn. A content that starts with -> makes a link.
func tree(t *testing.T, files ...string) string {
	dir := filepath.Join(t.TempDir(), "modules")
	for pair := range slices.Chunk(files, 2) {
		name := filepath.Join(dir, pair[0])
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if target, link := strings.CutPrefix(pair[1], "->"); link {
			require.NoError(t, os.Symlink(target, name))
		} else {
			require.NoError(t, os.WriteFile(name, []byte(pair[1]), 0o644))
		}
	}
	return dir
}

// repository returns the address of a git repository that has files at the tag v1.2.0.
func repository(t *testing.T, files ...string) string {
	dir := tree(t, files...)
	cmd := exec.Command("sh", "-ec", "git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm first; git tag v1.2.0")
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	return "git::file://" + dir
}

func call(name, source string) string {
	return fmt.Sprintf("module %q {\n  source = %q\n}\n", name, source)
}

func addresses(b *blueprint.Blueprint) (all []string) {
	for _, r := range b.Resources {
		all = append(all, r.Address)
	}
	return all
}

func TestASubfolderComesWithWhatItCallsAndNothingElse(t *testing.T) {
	labels := repository(t, "main.tf", `resource "random_id" "this" {}`)
	address := repository(t,
		"main.tf", `resource "aws_security_group" "this" {}`,
		"modules/http/main.tf", call("group", "../../")+call("labels", labels+"?ref=v1.2.0")+call("part", "./part"),
		"modules/http/part/main.tf", "",
		"modules/http/files/policy.json", "{}",
		"modules/http/versions.tf", "->../../shared.txt",
		"shared.txt", "terraform {}",
		"modules/http/examples/broken/main.tf", "resource {",
		"modules/unused/main.tf", `provider "aws" { profile = "root" }`)

	resolved, err := Resolve(t.Context(), " "+address+"//modules/http?ref=v1.2.0\n", Options{})
	require.NoError(t, err)
	require.NoError(t, resolved.Check().Err())
	require.Equal(t, []string{"http", "v1.2.0"}, []string{resolved.Name, resolved.Label})
	require.Equal(t, []string{"module.group.aws_security_group.this", "module.labels.random_id.this"}, addresses(resolved.Blueprint))
	names := strings.Join(slices.Collect(maps.Keys(resolved.Files)), " ")
	require.Contains(t, names, "files/policy.json")
	require.NotRegexp(t, "examples|unused|\\.git", names)
	require.Contains(t, string(resolved.Files["main.tf"]), `"./part"`)
	require.Equal(t, "terraform {}", string(resolved.Files["versions.tf"]))

	again, err := Resolve(t.Context(), address+"//modules/http?ref=v1.2.0", Options{})
	require.NoError(t, err)
	require.Equal(t, resolved.Digest, again.Digest)
}

func TestAFolderHasOneDigestWhereverItIsAndHoweverItsManifestIsSaved(t *testing.T) {
	digest := func(lineEnd, mark string) string {
		dir := tree(t, "queue/blueprint.yaml", mark+"name: queue"+lineEnd,
			"queue/module/main.tf", call("shared", "../../shared"), "shared/main.tf", `resource "aws_sqs_queue" "this" {}`)
		resolved, err := Resolve(t.Context(), filepath.Join(dir, "queue"), Options{})
		require.NoError(t, err)
		require.Equal(t, []string{"module.shared.aws_sqs_queue.this"}, addresses(resolved.Blueprint))
		return resolved.Digest
	}
	require.Equal(t, digest("\n", ""), digest("\r\n", "\uFEFF"))
}

func TestWhatCannotBeOneBundleIsRefused(t *testing.T) {
	outside := tree(t, "secret.txt", "not for a blueprint", "main.tf", "")
	for want, address := range map[string]string{
		"is a link to":         tree(t, "main.tf", "", "key.txt", "->"+filepath.Join(outside, "secret.txt")),
		"leaves the module":    repository(t, "main.tf", "", "files", "->../.."),
		"lies outside it":      repository(t, "main.tf", call("a", outside)),
		"could not be fetched": repository(t, "main.tf", call("a", "file::"+outside)),
		"has no folder vpc":    repository(t, "main.tf", "") + "//vpc",
		"holds a password":     "git::https://user:hunter2@127.0.0.1/modules.git",
		"16 MiB":               tree(t, "main.tf", "", "large.bin", strings.Repeat("a", blueprint.MaxBytes+1)),
		"calls itself":         tree(t, "main.tf", call("a", "./")),
		"goes in a circle":     tree(t, "main.tf", "", "files/again", "->."),
		"folders deep":         tree(t, "main.tf", "", strings.Repeat("a/", maxDepth+1)+"file", ""),
		"is not a folder":      "./nowhere",
	} {
		_, err := Resolve(t.Context(), address, Options{})
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestARegistryGivesTheNewestReleaseThatFits(t *testing.T) {
	location := repository(t, "vpc/main.tf", "", "vpc/modules/endpoints/main.tf", `resource "aws_vpc_endpoint" "this" {}`) + "//vpc?ref=v1.2.0"
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/.well-known/terraform.json":
			fmt.Fprint(w, `{"modules.v1": "/api/modules/"}`)
		case r.Header.Get("Authorization") != "Bearer letmein":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/api/modules/acme/vpc/aws/versions":
			fmt.Fprint(w, `{"modules": [{"versions": [{"version": "1.10.0"}, {"version": "1.2.0"}, {"version": "1.11.0-rc1"}, {"version": "2.0.0"}]}]}`)
		case r.URL.Path == "/api/modules/acme/vpc/aws/1.10.0/download":
			w.Header().Set("X-Terraform-Get", location)
			w.WriteHeader(http.StatusNoContent)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer server.Close()
	registryClient = server.Client()
	address := strings.TrimPrefix(server.URL, "https://") + "/acme/vpc/aws"

	_, err := Resolve(t.Context(), address, Options{Version: "~> 1.2"})
	require.ErrorContains(t, err, "401")
	t.Setenv("TF_TOKEN_127_0_0_1", "letmein")
	_, err = Resolve(t.Context(), address, Options{Version: "3.0.0"})
	require.ErrorContains(t, err, "no release")

	resolved, err := Resolve(t.Context(), tree(t, "blueprint.yaml", "name: endpoints\nversion: ~> 1.2\nsource: "+address+"//modules/endpoints"), Options{})
	require.NoError(t, err)
	require.Equal(t, "1.10.0", resolved.Label)
	require.Equal(t, []string{"aws_vpc_endpoint.this"}, addresses(resolved.Blueprint))
}
