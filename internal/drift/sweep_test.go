package drift

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestEveryAllowedRegionIsSweptOnce(t *testing.T) {
	const teamA, teamB = "group:default/team-a", "group:default/team-b"
	svc := servicetest.New(t, func(c *config.Config) {
		c.Accounts["lab"] = config.Account{ID: "210987654321", Role: "lab"}
		c.Defaults.Account, c.Defaults.Regions = "main", []string{"us-east-1", "eu-west-1"}
		c.Owners = map[string]config.Guardrails{teamA: {}, teamB: {Account: "lab", Regions: []string{"us-east-1"}}}
	})
	servicetest.Queue(t, svc, "web-1", teamA)
	idle, err := IdleSites(t.Context(), svc)
	require.NoError(t, err)
	require.Equal(t, map[string][]store.Site{
		"123456789012": {{AccountID: "123456789012", Region: "eu-west-1"}},
		"210987654321": {{AccountID: "210987654321", Region: "us-east-1", Scope: resource.Scope{Owner: teamB}}},
	}, idle)
}
