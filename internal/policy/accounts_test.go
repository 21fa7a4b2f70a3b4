package policy_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
)

func TestAnOwnerHasAnAccountInEachCloud(t *testing.T) {
	settings := config.Policy{
		Accounts:     map[string]config.Account{"dev": {ID: "1"}, "prod": {ID: "2"}, "shop": {ID: "shop-dev", Cloud: "gcp"}},
		Defaults:     config.Guardrails{Account: "dev"},
		Owners:       map[string]config.Guardrails{"a": {Accounts: []string{"shop"}}},
		Environments: map[string]config.Environment{"prod": {Guardrails: config.Guardrails{Account: "prod"}}, "test": {}},
	}
	account := func(owner, environment, cloud string) string {
		p, err := policy.New(settings, "org")
		require.NoError(t, err)
		found, err := p.Account(resource.Scope{Owner: owner, Environment: environment}, resource.VendorNamed(cloud))
		if err != nil {
			return resource.MessageOf(err)
		}
		return found.ID
	}
	require.Equal(t, []string{"1", "shop-dev", "shop-dev"}, []string{account("a", "", "aws"), account("a", "", "gcp"), account("a", "test", "gcp")})
	require.Equal(t, "The environment prod has no Google Cloud project.", account("a", "prod", "gcp"))
	require.Equal(t, "b has no Google Cloud project.", account("b", "", "gcp"))
	settings.Owners = nil
	require.Equal(t, "shop-dev", account("b", "", "gcp"), "a sole project that nobody names serves all")
}
