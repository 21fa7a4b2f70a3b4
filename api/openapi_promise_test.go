package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/sandboxtest"
)

// breaks returns what oasdiff holds against a document, for clients of an older one.
func breaks(t *testing.T, older, newer string) (found []string) {
	out, err := exec.CommandContext(t.Context(), sandboxtest.DeployTool(t, "oasdiff"),
		"breaking", older, newer, "--format", "json", "--severity-levels", "testdata/oasdiff-levels.txt").Output()
	require.NoError(t, err, string(out))
	var changes []struct{ ID, Operation, Path, Text string }
	require.NoError(t, json.Unmarshal(out, &changes), string(out))
	for _, c := range changes {
		found = append(found, fmt.Sprintf("%s %s %s: %s", c.ID, c.Operation, c.Path, c.Text))
	}
	return found
}

// changed writes the document with another value at a path, or without it for null.
func changed(t *testing.T, path []string, text string) string {
	var document, value any
	whole, err := os.ReadFile("openapi.json")
	require.NoError(t, errors.Join(err, json.Unmarshal(whole, &document), json.Unmarshal([]byte(text), &value)))
	node, last := document.(map[string]any), path[len(path)-1]
	for _, key := range path[:len(path)-1] {
		node = node[key].(map[string]any)
	}
	if node[last] = value; value == nil {
		delete(node, last)
	}
	file := filepath.Join(t.TempDir(), "openapi.json")
	whole, err = json.Marshal(document)
	require.NoError(t, errors.Join(err, os.WriteFile(file, whole, 0o600)))
	return file
}

// make freeze adds a released document.
func TestOpenAPIBreaksNoReleasedClient(t *testing.T) {
	released, err := filepath.Glob("testdata/released/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, released)
	for _, path := range released {
		require.Empty(t, breaks(t, path, "openapi.json"), "against %s", path)
	}
}

func TestOpenAPIComparisonTellsBreaksFromAdditions(t *testing.T) {
	const (
		submit  = "paths|/v1/requests|post|"
		request = "components|schemas|Request|"
		run     = "components|schemas|Run|"
	)
	for _, test := range []struct{ path, value, broken string }{
		{"paths|/v1/more", `{"get": {}}`, ""},
		{request + "properties|more", `{"type": "string"}`, ""},
		{request + "required", `["name"]`, ""},
		{request + "properties|revision|minimum", `-1`, ""},
		{run + "properties|more", `{"type": "string"}`, ""},
		{run + "properties|status|description", `"Reworded."`, ""},

		{"paths|/v1/requests", `null`, "api-path-removed-without-deprecation"},
		{submit + "responses|202", `null`, "response-success-status-removed"},
		{submit + "parameters", `[]`, "request-parameter-removed"},
		{"paths|/v1/me|get|parameters", `[{"in": "query", "name": "more", "required": true}]`, "new-required-request-parameter"},
		{request + "required", `["action", "name", "owner"]`, "request-property-became-required"},
		{request + "properties|ttl", `null`, "request-property-removed"},
		{request + "properties|name|maxLength", `5`, "request-property-max-length-set"},
		{request + "properties|revision|minimum", `1`, "request-property-min-increased"},
		{request + "properties|region|enum", `["us-east-1"]`, "request-property-became-enum"},
		{request + "properties|tags|items|type", `"integer"`, "request-property-type-changed"},
		{run + "properties|status", `null`, "response-required-property-removed"},
		{run + "properties|status|enum", `["queued"]`, "response-property-enum-value-removed"},
		{run + "properties|id|type", `["string", "null"]`, "response-property-became-nullable"},
		{run + "required", `[]`, "response-property-became-optional"},
	} {
		breaks := breaks(t, "openapi.json", changed(t, strings.Split(test.path, "|"), test.value))
		if test.broken == "" {
			require.Empty(t, breaks, test.path)
		} else {
			require.Contains(t, strings.Join(breaks, "\n"), test.broken, test.path)
		}
	}
}
