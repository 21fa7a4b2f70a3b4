package config

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestTheRegionsOfTheDefaultsComeFirst(t *testing.T) {
	p := Policy{Owners: map[string]Guardrails{"a": {Regions: []string{"af-south-1", "eu-west-1"}}, "b": {}}}
	require.Equal(t, []string{"us-east-1", "af-south-1", "eu-west-1"}, p.RegionsNamed(resource.Vendors[0]))
	p.Defaults.Regions = []string{"eu-west-1"}
	require.Equal(t, []string{"eu-west-1", "af-south-1"}, p.RegionsNamed(resource.Vendors[0]))
}

func TestAWorkerUsesItsOwnRoleForAnAccount(t *testing.T) {
	p := Policy{Accounts: map[string]Account{
		"live": {ID: "1", Role: "live"}, "narrow": {ID: "2", Role: "narrow"}, "wide": {ID: "2", Role: "wide"}, "far": {ID: "3"},
	}}
	for named, role := range map[Account]string{
		{Name: "prod", ID: "1", Role: "the API's"}: "live",
		{Name: "narrow", ID: "2"}:                  "narrow",
		{Name: "third", ID: "2"}:                   "",
		{Name: "far", ID: "3"}:                     "",
		{Name: "live", ID: "4"}:                    "",
	} {
		own, err := p.Own(named)
		require.Equal(t, role, own.Role, named)
		require.Equal(t, role == "", err != nil, named)
	}
}

func TestAMisspeltEnvironmentInAPoolsFileIsRefused(t *testing.T) {
	c := &Config{Providers: map[string]Provider{"vault": {Environments: map[string]ProviderValues{"stagee": {}}}}}
	require.ErrorContains(t, c.CheckEnvironments("vault", []string{"stage"}), "providers.vault.environments.stagee")
	require.NoError(t, c.CheckEnvironments("vault", []string{"stagee"}))
	require.NoError(t, c.CheckEnvironments("postgresql", nil))
}
