package api

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The OpenAPI file promises a list wherever there may be one, and the portal relies on it.
func TestAnEmptyListIsNeverNull(t *testing.T) {
	d := newDoor(t)
	admin := d.memberOf("group:default/auditors").Secret
	d.service.Policy.Config().Administrators = []string{"group:default/auditors"}
	file, err := os.ReadFile("openapi.json")
	require.NoError(t, err)
	var described struct{ Paths map[string]map[string]any }
	require.NoError(t, json.Unmarshal(file, &described))

	var asked []string
	for path, item := range described.Paths {
		if item["get"] == nil || strings.Contains(path, "{") {
			continue
		}
		if reply := d.ask(http.MethodGet, path, admin, ""); reply.Code == http.StatusOK {
			asked = append(asked, path)
			assert.NotContains(t, reply.Body.String(), ":null", path)
		}
	}
	require.Subset(t, asked, []string{"/v1/compliance", "/v1/webhooks", "/v1/pools", "/v1/audit"})
}
