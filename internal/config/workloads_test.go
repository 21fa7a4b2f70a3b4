package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
)

func TestAMappingMustBindARepositoryOrASubject(t *testing.T) {
	for claims, binds := range map[string]bool{
		`{repository: acme/orders}`: true, `{project_id: "41"}`: true, `{sub: "repo:acme/orders:*"}`: true, `{sub: "system:serviceaccount:team-a:*"}`: true,
		`{}`: false, `{ref: refs/heads/main}`: false, `{repository_owner: acme}`: false, `{repository: "acme/*"}`: false, `{repository: [acme/orders, "*"]}`: false,
		`{sub: "*"}`: false, `{sub: "repo:acme/orders*"}`: false, `{sub: "repo:*:ref:refs/heads/main"}`: false, `{sub: "system:serviceaccount:*"}`: false,
	} {
		path := filepath.Join(t.TempDir(), "rigger.yaml")
		require.NoError(t, os.WriteFile(path, []byte("oidc:\n- {name: ci, issuer: 'https://ci.example.com', audience: rigger, owner: team-a, claims: "+claims+"}"), 0o600))
		if _, err := config.Load(path); binds {
			require.NoError(t, err, claims)
		} else {
			require.ErrorContains(t, err, "other people's jobs", claims)
		}
	}
}
