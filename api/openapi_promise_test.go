package api

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func readDocument(t *testing.T, path string) (document node) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &document))
	return document
}

// make freeze adds a released document.
func TestOpenAPIBreaksNoReleasedClient(t *testing.T) {
	released, err := filepath.Glob("testdata/released/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, released)
	for _, path := range released {
		require.Empty(t, breakingChanges(readDocument(t, path), readDocument(t, "openapi.json")), "against %s", path)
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

		{"paths|/v1/requests", `null`, "POST /v1/requests: is gone"},
		{submit + "responses|202", `null`, "no longer answers 202"},
		{submit + "parameters", `[]`, "loses header:Idempotency-Key"},
		{"paths|/v1/me|get|parameters", `[{"in": "query", "name": "more", "required": true}]`, "whether query:more is required"},
		{request + "required", `["action", "name", "owner"]`, "whether owner is required"},
		{request + "properties|ttl", `null`, "loses ttl"},
		{request + "properties|name|maxLength", `5`, "name: tightens maxLength"},
		{request + "properties|revision|minimum", `1`, "revision: tightens minimum"},
		{request + "properties|region|enum", `["us-east-1"]`, "region: loses values"},
		{request + "properties|tags|items|type", `"integer"`, "tags[]: changes type"},
		{run + "properties|status", `null`, "loses status"},
		{run + "properties|status|enum", `["queued"]`, "status: loses values"},
		{run + "properties|id|type", `["string", "null"]`, "id: changes type"},
		{run + "required", `[]`, "whether id is required"},
	} {
		changed, keys := readDocument(t, "openapi.json"), strings.Split(test.path, "|")
		var value any
		require.NoError(t, json.Unmarshal([]byte(test.value), &value))
		changed.at(keys[:len(keys)-1]...)[keys[len(keys)-1]] = value
		breaks := breakingChanges(readDocument(t, "openapi.json"), changed)
		if test.broken == "" {
			require.Empty(t, breaks, test.path)
		} else {
			require.Contains(t, strings.Join(breaks, "\n"), test.broken, test.path)
		}
	}
}
