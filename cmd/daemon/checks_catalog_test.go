package daemon

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/probe"
)

func TestTheCatalogCheckPassesOnWhatBackstageFinds(t *testing.T) {
	portal := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.RequestURI() {
		case "/api/rigger/obstacles?host=github.com&kind=github":
			_, _ = w.Write([]byte(`{"obstacles": [{"message": "It has catalog.readonly.", "hint": "Turn it off."}]}`))
		case "/api/rigger/obstacles?":
			_, _ = w.Write([]byte(`{"obstacles": []}`))
		default:
			http.NotFound(w, r)
		}
	}))
	defer portal.Close()
	c := config.Default()
	c.Backstage.URL = portal.URL
	_, err := checkCatalog(t.Context(), c)
	require.NoError(t, err, "a forge that is not configured is not asked about")

	c.Forge.Organization = "infra"
	_, err = checkCatalog(t.Context(), c)
	require.EqualError(t, err, "It has catalog.readonly. Turn it off.")

	c.Backstage.URL += "/older"
	_, err = checkCatalog(t.Context(), c)
	require.IsType(t, &probe.Warning{}, err)
}
