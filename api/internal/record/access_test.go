package record

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
)

func TestWhoStandsForAnOwner(t *testing.T) {
	c := config.Default()
	c.Forge.Teams = map[string]string{"group:default/payments": "pay-devs", "group:default/locked": "", "group:emea/sales": "sales-emea"}
	c.ForgeUsers = map[string][]string{"octocat": {"user:default/alice", "group:emea/team-a"}, "alice-2": {"user:default/alice"}}
	for owner, want := range map[string][]string{
		"group:default/team-a":   {"team:team-a"},
		"group:default/payments": {"team:pay-devs"},
		"group:default/locked":   nil,
		"group:emea/sales":       {"team:sales-emea"},
		"group:emea/team-a":      nil,
		"user:default/alice":     {"user:alice-2", "user:octocat"},
		"user:default/octocat":   nil,
	} {
		require.Equal(t, want, granteesOf(c, owner), owner)
	}
}
