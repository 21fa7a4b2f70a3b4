package resource

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADeliveryStaysInItsOwnersFolder(t *testing.T) {
	for _, typed := range []string{"../team-b/db", "a/../../team-b", "a//b", "/", ".", "a/.", "%2e%2e/x", `a\b`, "a b", "a?b", "a#b", "*", strings.Repeat("a", 201)} {
		_, err := (&Deliver{VaultPath: typed}).normalize()
		require.Equal(t, CodeInvalid, CodeOf(err), typed)
	}
	clean, err := (&Deliver{VaultPath: " /Orders/DB/ "}).normalize()
	require.NoError(t, err)
	for owner, want := range map[string]string{
		"group:default/team-a": "team-a", "group:other/team-a": "_group/other/team-a", "user:default/team-a": "_user/default/team-a",
	} {
		require.Equal(t, path.Join("rigger/apps", want, "orders/db"), Spec{Owner: owner, Deliver: clean}.SecretPath())
	}
}
