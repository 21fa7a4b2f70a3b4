package daemon

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
)

// checkCatalog asks the backend plugin what in Backstage's own setup keeps entities out of the catalog.
func checkCatalog(ctx context.Context, c *config.Config) (string, error) {
	if c.Backstage.URL == "" {
		return "backstage.url is not set, so there is no catalog to check", nil
	}
	query := url.Values{}
	// A worker's configuration may leave the forge out, and then has only its defaults.
	if forge, err := url.Parse(c.Forge.URL); err == nil && c.Forge.Organization != "" {
		query = url.Values{"kind": {c.Forge.Kind}, "host": {forge.Host}}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet,
		c.Backstage.URL+"/api/rigger/obstacles?"+query.Encode(), nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+c.Backstage.EventsToken)
	unknown := &probe.Warning{
		Message: "Backstage does not say whether its catalog takes Rigger's entities.",
		Hint:    "If the check of Backstage events passes, upgrade @rigger/backstage-plugin-backend.",
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", unknown
	}
	defer reply.Body.Close()
	var found struct {
		Obstacles []struct{ Message, Hint string }
	}
	if reply.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(reply.Body, 1<<20)).Decode(&found) != nil {
		return "", unknown
	}
	if len(found.Obstacles) == 0 {
		return "nothing in Backstage's configuration keeps entities out", nil
	}
	var messages, hints []string
	for _, obstacle := range found.Obstacles {
		messages, hints = append(messages, obstacle.Message), append(hints, obstacle.Hint)
	}
	return "", resource.Errorf(resource.CodeUnavailable, "%s", strings.Join(messages, "\n")).
		WithHint("%s", strings.Join(hints, "\n"))
}
