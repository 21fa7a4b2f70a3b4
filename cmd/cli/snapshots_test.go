package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestTheSnapshotsOfAStackAreThoseOfItsMembers(t *testing.T) {
	s := newScript(t)
	s.answer("GET /v1/resources/orders", client.Resource{
		Name: "orders", Status: client.Destroyed, Members: []client.Member{{Name: "orders-network"}, {Name: "orders-db"}},
	})
	for _, command := range []string{"snapshots", "restore"} {
		out := piped(t, command, "orders")
		require.NotZero(t, out.code)
		require.Contains(t, out.stderr, "Name one of them: orders-network, orders-db.")
	}
}
