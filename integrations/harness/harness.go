// Package harness runs the built program's sandbox for the tests of the integrations, which see it only from outside.
package harness

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

// Patience bounds every wait. It is no measure of speed.
const Patience = 5 * time.Minute

// Sandbox is a running sandbox.
type Sandbox struct {
	URL       string            `json:"api_url"`
	Tokens    map[string]string `json:"tokens"`
	Endpoint  string            `json:"aws_endpoint"`
	KeyID     string            `json:"aws_access_key_id"`
	SecretKey string            `json:"aws_secret_access_key"`
	// Admin is an administrator, and Team a member of team-a.
	Admin, Team *client.Client `json:"-"`
}

// Root returns a path in the checkout, for a test in a folder of integrations.
func Root(path string) string {
	abs, _ := filepath.Abs(filepath.Join("../..", path))
	return abs
}

// Tool returns a path in the folder that make tools fills.
func Tool(path string) string { return filepath.Join(os.Getenv("RIGGER_TOOLS"), path) }

// Start starts a sandbox, with some lines added to its rigger.yaml and further flags. It ends with the test.
func Start(t *testing.T, settings string, flags ...string) *Sandbox {
	dir, s := t.TempDir(), &Sandbox{}
	Daemon(t, exec.Command(Root("bin/rigger"), append([]string{"sandbox", "--services-only", "--dir", dir}, flags...)...))
	Eventually(t, func(c *assert.CollectT) {
		text, err := os.ReadFile(filepath.Join(dir, "sandbox.json"))
		require.NoError(c, err)
		require.NoError(c, json.Unmarshal(text, s))
	})
	config := filepath.Join(dir, "rigger.yaml")
	Write(t, config, Read(t, config)+settings)
	Daemon(t, exec.Command(Root("bin/rigger"), "serve", "--config", config))
	Eventually(t, func(c *assert.CollectT) {
		reply, err := http.Get(s.URL + "/readyz")
		require.NoError(c, err)
		require.NoError(c, reply.Body.Close())
	})
	s.Admin, s.Team = client.New(s.URL, s.Tokens["admin"]), client.New(s.URL, s.Tokens["team-a"])
	return s
}

// Daemon starts a process that ends with the test. The end of its output is shown if the test fails.
func Daemon(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(20*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_, _ = cmd.Wait(), log.Close()
		if text := Read(t, log.Name()); t.Failed() {
			t.Log(cmd.Args[:2], text[max(0, len(text)-2000):])
		}
	})
	return cmd
}

// Output runs a command that must succeed, and returns its standard output.
func Output(t require.TestingT, cmd *exec.Cmd) string {
	var said strings.Builder
	cmd.Stderr = &said
	out, err := cmd.Output()
	require.NoError(t, err, "%s%s", out, &said)
	return string(out)
}

// Instances asks AWS for the type and state of each instance that was ever launched for a resource.
func (s *Sandbox) Instances(t require.TestingT, res *client.Resource) string {
	cmd := exec.Command(Tool("bin/python"), "-c", `
import boto3, sys
for found in boto3.resource("ec2").instances.filter(Filters=[{"Name": "tag:rigger:id", "Values": sys.argv[1:]}]):
    print(found.instance_type, found.state["Name"])`, res.ID)
	cmd.Env = []string{
		"AWS_ENDPOINT_URL=" + s.Endpoint, "AWS_ACCESS_KEY_ID=" + s.KeyID,
		"AWS_SECRET_ACCESS_KEY=" + s.SecretKey, "AWS_DEFAULT_REGION=" + res.Region,
		"AWS_EC2_METADATA_DISABLED=true",
	}
	return strings.TrimSpace(Output(t, cmd))
}

// PublishNote publishes the blueprint note, which has a secret and is applied at once.
func (s *Sandbox) PublishNote(t *testing.T) {
	_, err := s.Admin.Publish(t.Context(),
		client.Publication{Files: map[string][]byte{"blueprint.yaml": []byte("name: note"), "module/main.tf": []byte(`
		variable "text" { default = "" }
		variable "password" {
		  default   = ""
		  sensitive = true
		}
		output "text" { value = var.text }
		output "login" {
		  value     = "user:${var.password}"
		  sensitive = true
		}`)}})
	require.NoError(t, err)
}

// PublishPair publishes the stack pair. Its member app takes the secret of keys, which the operation rotate changes.
// Call PublishNote first.
func (s *Sandbox) PublishPair(t *testing.T) {
	for _, files := range []map[string][]byte{
		{"blueprint.yaml": []byte(keysManifest), "module/main.tf": []byte(keysModule)},
		{"blueprint.yaml": []byte(pairManifest)},
	} {
		_, err := s.Admin.Publish(t.Context(), client.Publication{Files: files})
		require.NoError(t, err)
	}
}

const (
	keysManifest = `name: keys
operations:
  rotate: {title: Rotate, replace: [terraform_data.this]}`
	keysModule = `
		resource "terraform_data" "this" {}
		output "key" {
		  value     = sha256(terraform_data.this.id)
		  sensitive = true
		}`
	pairManifest = `name: pair
inputs:
  text: {default: ""}
members:
  keys: {blueprint: keys}
  app:
    blueprint: note
    inputs: {text: "${inputs.text}"}
    references: {password: keys.key}
outputs: {key: keys.key, text: app.text}`
)

// Get returns a resource.
func (s *Sandbox) Get(t *testing.T, name string) *client.Resource {
	res, err := s.Admin.Resource(t.Context(), name)
	require.NoError(t, err)
	return res
}

// Do has a member of team-a make a request by hand, and waits for its success.
func (s *Sandbox) Do(t *testing.T, request client.Request) {
	accepted, err := s.Team.Submit(t.Context(), request)
	require.NoError(t, err)
	run, err := s.Team.Wait(t.Context(), accepted.Run.ID)
	require.NoError(t, err)
	require.Equal(t, client.RunSucceeded, run.Status, run.Standing())
}

// Approve waits until a resource's run awaits a review, and gives it.
func (s *Sandbox) Approve(t *testing.T, name string) {
	Eventually(t, func(c *assert.CollectT) {
		res, err := s.Admin.Resource(t.Context(), name)
		require.NoError(c, err)
		require.Equal(c, client.Waiting, res.Status)
		_, err = s.Admin.Approve(t.Context(), res.ActiveRunID, client.Decision{})
		require.NoError(c, err)
	})
}

// Example returns a file of the checkout, which the manual must show as it is.
func Example(t *testing.T, path string) string {
	text := Read(t, Root(path))
	require.Contains(t, Read(t, Root("docs/developers/as-code.md")), text)
	return text
}

// Eventually repeats a check until it holds.
func Eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, Patience, 250*time.Millisecond)
}

// Read returns a file's text.
func Read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// Write writes a file, and returns its path.
func Write(t *testing.T, path, text string) string {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
