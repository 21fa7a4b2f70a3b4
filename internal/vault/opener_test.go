package vault_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestADamagedEnvelopeDoesNotFailItsBatch(t *testing.T) {
	server := sandboxtest.SharedVault(t)
	client := connect(t, server.Address, server.APIAuth)
	intact, err := client.Seal(t.Context(), []byte("text"), "state/1")
	require.NoError(t, err)
	damaged := [][]byte{
		bytes.Replace(intact, []byte("vault:v1:"), []byte("vault:v1:AAAA"), 1),
		bytes.Replace(intact, []byte(`"key":"rigger"`), []byte(`"key":"other"`), 1),
		[]byte("no envelope"),
	}

	for _, batch := range [][][]byte{damaged, append(damaged, intact)} {
		opener, err := client.NewOpener(t.Context(), batch)
		require.NoError(t, err)
		for _, sealed := range damaged {
			_, err = opener.Open(sealed, "state/1")
			require.Equal(t, vault.CodeUnreadable, resource.CodeOf(err))
		}
		if len(batch) > len(damaged) {
			opened, err := opener.Open(intact, "state/1")
			require.NoError(t, err)
			require.Equal(t, "text", string(opened))
		}
	}
}
