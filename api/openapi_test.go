package api

import (
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite openapi.json")

// The service's property test has a move for each route in the document, and for this one.
func TestOnlyTheWebhookAndTheWorkersChangeAnythingOutsideTheDocument(t *testing.T) {
	router, api := new(server).router()
	var outside []string
	require.NoError(t, chi.Walk(router.(chi.Routes), func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if method != http.MethodGet && path != "/metrics" && api.OpenAPI().Paths[path] == nil {
			outside = append(outside, method+" "+path)
		}
		return nil
	}))
	require.Equal(t, []string{"POST /v1/worker/{call}", "POST /webhooks/forge"}, outside)
}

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
