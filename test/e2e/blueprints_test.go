package e2e

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

const (
	tableBlueprint = "aws-dynamodb-table"
	signingKey     = "correct-horse-battery-staple"
)

// blueprintDir returns a folder, named templates, with a copy of the table's blueprint.
func blueprintDir(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "templates")
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/blueprints")))
	return dir
}

func TestABlueprintAddedByFilesRunsFromItsGeneratedForm(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	s := &stack{t: t}
	dir := blueprintDir(t)
	for _, command := range [][]string{{"check"}, {"template", "--write"}} {
		_, stderr, code := s.cli(nil, append(append([]string{"blueprint"}, command...), filepath.Join(dir, tableBlueprint))...)
		require.Zero(t, code, stderr)
	}
	// The portal takes its templates from beside its code.
	portal, err := filepath.Abs("../../backstage-module")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(portal, filepath.Join(dir, "..", "backstage-module")))
	box, err := sandbox.Start(ctx, sandbox.Options{
		Dir: t.TempDir(), Tools: string(servers.Tools), Executable: program, Portal: filepath.Dir(dir), Out: t.Output(),
		Hurry: true,
		Configure: func(_ *sandbox.Sandbox, c *config.Config) {
			s.aws = sandboxtest.Proxy(t, c.AWS.Endpoint)
			c.BlueprintDir, c.Engine.DataDir = dir, servers.Config.Engine.DataDir
			c.AWS.Endpoint, c.AWS.HTTPProxy = s.aws.URL, s.aws.URL
		},
	})
	require.NoError(t, err)
	defer box.Close()
	s.admin = client.New(box.APIURL, box.Tokens["admin"])

	created := s.aws.Inject(faultproxy.Action("CreateTable"), faultproxy.HoldReply(), 1)
	form := map[string]any{
		"name": "orders", "action": "apply", "owner": teamA, "region": region, "hashKey": map[string]any{"name": "id"},
		"keepDays": 7, "backedUp": true, "readers": []string{"shop", "billing"}, "tags": map[string]any{"Team": "a"},
	}
	task := make(chan error, 1)
	go func() {
		task <- box.RunTemplate(ctx, tableBlueprint, form, map[string]string{"signingKey": signingKey})
	}()
	select {
	case <-created.Hit():
	case err := <-task:
		require.FailNow(t, "the task ended before the table was created", "%v", err)
	}
	box.Worker.Kill()
	_, err = box.StartWorker(nil)
	require.NoError(t, err)
	require.NoError(t, <-task)
	require.NoError(t, box.AwaitEntity(ctx, "orders", "ready"))

	res := s.get("orders")
	require.Equal(t, map[string]any{"settings": "7 true shop+billing"}, res.Outputs)
	require.Equal(t, []string{"signing_key"}, res.SensitiveInputs)
	require.Contains(t, s.log(&client.Run{ID: res.LastRunID}), "Recovered aws_dynamodb_table.this (orders)")
	require.Len(t, s.aws.Calls(faultproxy.Action("CreateTable")), 1)

	require.NoError(t, box.RunTemplate(ctx, tableBlueprint, map[string]any{"name": "orders", "action": "destroy", "owner": teamA, "region": region}, nil))
	require.Len(t, s.aws.Calls(faultproxy.Action("DeleteTable")), 1)
	require.Equal(t, client.Destroyed, s.get("orders").Status)
}

func TestSensitiveValuesStayHiddenThroughAnUpgrade(t *testing.T) {
	dir := blueprintDir(t)
	s := newStack(t, func(c *config.Config) { c.BlueprintDir = dir })
	s.do(client.Request{
		Action: client.Apply, Name: "upgraded", Owner: teamA, Region: region, Blueprint: tableBlueprint,
		Inputs: map[string]any{"hash_key": map[string]any{"name": "id"}, "signing_key": signingKey},
	})
	before := s.get("upgraded")

	module := filepath.Join(dir, tableBlueprint, "module", "main.tf")
	text, err := os.ReadFile(module)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(module, []byte(strings.Replace(string(text), "= 30", "= 60", 1)), 0o600))
	firstAPI := s.api
	s.api.Kill()
	s.api = s.startAPI()
	unchanged := s.do(change("upgraded", "signing_key", signingKey))
	require.True(t, unchanged.Plan.Empty(), "a resource stays on its digest")
	require.Equal(t, 1, unchanged.Revision)

	stdout, stderr, code := s.cli(s.a, "upgrade")
	require.Zero(t, code, stderr)
	after := s.get("upgraded")
	require.NotEqual(t, before.BlueprintDigest, after.BlueprintDigest)
	require.Contains(t, after.Outputs["settings"], "60 ")

	places := s.traces("upgraded")
	firstLog, err := os.ReadFile(firstAPI.Log)
	require.NoError(t, err)
	places["elsewhere"] = stdout + stderr + string(firstLog)
	for place, content := range places {
		require.False(t, strings.Contains(content, signingKey), "%s holds the secret", place)
	}
	const secrets = "/v1/resources/upgraded/secrets"
	require.JSONEq(t, `{"connection": "upgraded:`+signingKey+`"}`, s.call(s.tokens[s.a], http.MethodGet, secrets, "").body)
	require.Equal(t, http.StatusForbidden, s.call(s.tokens[s.b], http.MethodGet, secrets, "").status)
}
