package cli

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/yaml"
)

func TestAFileIsReadAsItIsWritten(t *testing.T) {
	t.Setenv("SECRET", "s3")
	text, err := readText(strings.NewReader("\ufeff" + strings.ReplaceAll(`- &db {name: DB, references: {vpc: " Net.id"}, protected: False, inputs_from_env: {password: SECRET}}
- {<<: *db, name: app, references: {db: db.url}, description: 12, inputs: {version: 16.10, on: true, mode: 007}}
---
name: net
schedule: {start: 08:00}
---
`, "\n", "\r\n")))
	require.NoError(t, err)
	all, err := parseDeclarations(text)
	require.NoError(t, err)
	require.Equal(t, []string{"db", "app", "net"}, each(all, func(one *declaration) string { return one.Name }))
	require.NoError(t, all[1].readEnvironment())
	require.Equal(t, map[string]any{"version": json.Number("16.10"), "on": yaml.Truth("true"), "mode": "007", "password": "s3"}, all[1].Inputs)
	require.Equal(t, []any{"08:00", false, "12"}, []any{all[2].Schedule.Start, *all[0].Protected, *all[1].Description})
}

func TestAnInputFromTheEnvironmentIsASecretThatMustBeThere(t *testing.T) {
	all, err := parseDeclarations("name: a\ninputs_from_env: {password: DB_PASSWORD}")
	require.NoError(t, err)
	require.ErrorContains(t, all[0].readEnvironment(), "line 1: the input password cannot be read")
	for _, missing := range []string{"", " \r\n"} {
		t.Setenv("DB_PASSWORD", missing)
		require.ErrorContains(t, all[0].readEnvironment(), "DB_PASSWORD is empty")
		_, _, err = (&inputFlags{env: []string{"password=DB_PASSWORD"}}).read(t.Context(), nil)
		require.ErrorContains(t, err, "DB_PASSWORD is empty")
		_, _, err = (&inputFlags{file: []string{"password=-"}}).read(t.Context(), strings.NewReader(missing))
		require.ErrorContains(t, err, "password is empty")
	}
	t.Setenv("DB_PASSWORD", "s3")
	require.NoError(t, all[0].readEnvironment())
	require.Equal(t, []string{"password"}, all[0].SensitiveInputs)
}

func TestABadFileSaysWhereAndWhy(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "declares 0",
		"name: a\nregoin: x":    `line 1: there is no field "regoin". Did you mean "region"`,
		"name: a\n---\nname: A": "line 3: a is declared twice",
		"name:\u00a0a":          "ordinary space",
		"name: a\ntags: {a: b}": "tags cannot be a",
		"name: a\nname: b":      "already defined",
	} {
		_, err := parseDeclarations(text)
		require.ErrorContains(t, err, want)
	}
}

func fileOf(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "resources.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

const twoResources = "- {name: A, references: {x: b.y}}\n- {name: b, inputs_from_env: {password: DB_PASSWORD}}"

func TestAFileIsOneBatchThatNeedsNoWaiting(t *testing.T) {
	t.Setenv("DB_PASSWORD", "s3")
	api := newScript(t)
	api.playBatch(batchOf(client.BatchPlanning, client.ItemPlanning, client.ItemPending))
	got := piped(t, "apply", "-f", fileOf(t, twoResources), "--no-wait", "--allow-replace")
	require.Equal(t, []any{0, "b1\n"}, []any{got.code, got.stdout}, got.stderr)
	require.Equal(t, []string{`/v1/batches {"resources":[{"name":"a","references":{"x":"b.y"},"managed_by":"file"},` +
		`{"name":"b","inputs":{"password":"s3"},"sensitive_inputs":["password"],"managed_by":"file"}],"allow_replace":true}`,
	}, trimmed(api.sent()))
}

func TestDestroyingAFileAsksOnceAndNeedsNoSecret(t *testing.T) {
	for answer, want := range map[string]int{"y\n": 0, "\n": exitCancelled} {
		api := newScript(t)
		api.playBatch(asking(batchOf(client.BatchWaiting, client.ItemPlanned, client.ItemPlanned), client.Confirmation))
		got := typed(t, answer, "destroy", "-f", fileOf(t, twoResources))
		require.Equal(t, want, got.code, got.stderr)
		require.Equal(t, 1, strings.Count(got.stderr, "Destroy a, b?"), got.stderr)
		require.Equal(t, `/v1/batches {"destroy":["a","b"],"preview":true}`, trimmed(api.sent())[0])
		require.Contains(t, api.sent()[1], `"plan_digest":"all"`)
	}
}

func TestAFileTakesNoFlagThatSaysWhatIsWanted(t *testing.T) {
	api := newScript(t)
	for _, args := range [][]string{{"apply", "--ttl", "2h"}, {"apply", "web"}, {"destroy", "web"}} {
		require.Equal(t, exitInvalid, piped(t, append(args, "-f", fileOf(t, "name: a"))...).code)
	}
	require.Empty(t, api.sent())
}

func TestTheSameFileAgainWaitsForItsEarlierBatch(t *testing.T) {
	for requester, want := range map[string]int{"me": exitWaiting, "you": exitConflict} {
		api := newScript(t)
		earlier := asking(batchOf(client.BatchWaiting, client.ItemPlanned), client.Review)
		earlier.Requester = requester
		api.answer("GET /v1/me", client.Caller{User: "me"})
		api.answer("GET /v1/batches/b1", earlier)
		api.HandleFunc("POST /v1/batches", func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusConflict)
			_ = json.NewEncoder(w).Encode(map[string]string{"code": client.CodeConflict, "detail": "Busy.", "batch_id": "b1"})
		})
		got := piped(t, "apply", "-f", fileOf(t, "name: a"))
		require.Equal(t, want, got.code, got.stderr)
		require.Len(t, api.sent(), 1)
	}
}
