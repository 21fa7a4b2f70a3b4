package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

var shellFence = regexp.MustCompile("(?ms)^ *```(?:sh|bash)\n(.*?)^ *```$")

// shellBlocks returns the shell examples of a page, by its path in the checkout.
func shellBlocks(t *testing.T, page string) (blocks []string) {
	text, err := os.ReadFile(filepath.Join("../..", page))
	require.NoError(t, err)
	for _, match := range shellFence.FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// commandsOf splits a block where a shell would stop asking for more lines.
func commandsOf(t *testing.T, block string) (commands []string) {
	var command string
	for line := range strings.Lines(block) {
		command += line
		complaint, _ := exec.CommandContext(t.Context(), "bash", "-n", "-c", command).CombinedOutput()
		if len(complaint) == 0 && !strings.HasSuffix(line, "\\\n") {
			commands, command = append(commands, strings.TrimSpace(command)), ""
		}
	}
	require.Empty(t, command, "this is not valid in a shell")
	return commands
}

// terminal keeps its variables and its folder from one command to the next. It starts in a stand-in for a checkout,
// with the sandbox in place of every service.
type terminal struct {
	t           *testing.T
	home, state string
}

func (s *stack) terminal(user *client.Client) *terminal {
	term := &terminal{t: s.t, home: s.t.TempDir(), state: filepath.Join(s.t.TempDir(), "state")}
	write := func(path string, text []byte) {
		require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(s.t, os.WriteFile(path, text, 0o600))
	}
	info := servers.Info
	info.APIURL, info.DatabaseURL = s.url, s.config.Database.URL
	info.Tokens = map[string]string{"admin": s.tokens[s.admin], "team-a": s.tokens[s.a], "team-b": s.tokens[s.b]}
	text, err := json.Marshal(info)
	require.NoError(s.t, err)
	write(filepath.Join(term.home, ".sandbox", "sandbox.json"), text)
	write(filepath.Join(term.home, ".terraformrc"), []byte(`provider_installation { filesystem_mirror { path = "`+servers.Engines.Plugins()+`" } }`))
	write(term.state, nil)
	writeConfig(s.t, term.home, s.config)

	checkout, err := filepath.Abs("../..")
	require.NoError(s.t, err)
	for name, target := range map[string]string{
		"bin": filepath.Dir(program), ".tools": string(servers.Tools), "deploy": checkout + "/deploy", "scripts": checkout + "/scripts",
	} {
		require.NoError(s.t, os.Symlink(target, filepath.Join(term.home, name)))
	}
	term.export(map[string]string{
		"RIGGER_URL": s.url, "RIGGER_TOKEN": s.tokens[user], "DATABASE_URL": info.DatabaseURL,
		"VAULT_ADDR": info.VaultAddr, "VAULT_TOKEN": info.VaultToken, "DBUS_SESSION_BUS_ADDRESS": "disabled:",
		"AWS_ENDPOINT_URL": info.AWSEndpoint, "AWS_ACCESS_KEY_ID": info.AWSAccessKeyID, "AWS_SECRET_ACCESS_KEY": info.AWSSecretAccessKey,
		"AWS_EC2_METADATA_DISABLED": "true", "CHECKPOINT_DISABLE": "1",
		"PATH": filepath.Dir(program) + ":$PATH:" + string(servers.Tools) + "/deploy/bin",
	})
	return term
}

func (term *terminal) export(variables map[string]string) {
	command := "export"
	for name, value := range variables {
		command += " " + name + `="` + value + `"`
	}
	term.run(command)
}

// try runs a command and returns what it printed and its exit code.
func (term *terminal) try(command string) (string, int) {
	const session = `set -a -o pipefail; source "$0"; trap '{ export -p; printf "cd %q\n" "$PWD"; } >"$0"' EXIT; set -eu` + "\n"
	cmd := exec.CommandContext(term.t.Context(), "bash", "-c", session+command, term.state)
	cmd.Dir, cmd.Env = term.home, servers.Tools.Env(term.home)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		require.NoError(term.t, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func (term *terminal) run(command string) string {
	term.t.Helper()
	out, code := term.try(command)
	require.Zero(term.t, code, "%s\n%s", command, out)
	return out
}
