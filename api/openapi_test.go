package api

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite openapi.json")

func TestOpenAPIFileIsCurrent(t *testing.T) {
	_, api := new(server).router()
	served, err := json.MarshalIndent(api.OpenAPI(), "", "  ")
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile("openapi.json", append(served, '\n'), 0o600))
	}
	committed, err := os.ReadFile("openapi.json")
	require.NoError(t, err)
	require.JSONEq(t, string(served), string(committed), "run: go test ./api -run OpenAPIFile -update")
}
