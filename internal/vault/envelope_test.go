package vault_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/resource"
	_ "github.com/rigger/rigger/internal/seeded"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestOnlyAnIntactEnvelopeOpens(t *testing.T) {
	server := sandboxtest.SharedVault(t)
	worker, api := connect(t, server.Address, server.WorkerAuth), connect(t, server.Address, server.APIAuth)
	rapid.Check(t, func(t *rapid.T) {
		plain, aad := rapid.SliceOf(rapid.Byte()).Draw(t, "plain"), rapid.String().Draw(t, "aad")
		sealed, err := worker.Seal(t.Context(), plain, aad)
		require.NoError(t, err)
		opened, err := api.Open(t.Context(), sealed, aad)
		require.NoError(t, err)
		require.Equal(t, string(plain), string(opened))

		_, err = api.Open(t.Context(), sealed, aad+"x")
		require.Equal(t, vault.CodeUnreadable, resource.CodeOf(err))
		at := rapid.IntRange(0, len(sealed)-1).Draw(t, "at")
		_, err = api.Open(t.Context(), sealed[:at], aad)
		require.True(t, resource.IsFinal(err), err)
		sealed[at] ^= rapid.ByteMin(1).Draw(t, "flip")
		_, err = api.Open(t.Context(), sealed, aad)
		require.True(t, resource.IsFinal(err), err)
	})
}

func TestEnvelopesOutlastASealAndARotation(t *testing.T) {
	t.Parallel()
	server := sandboxtest.NewVault(t)
	client, late := connect(t, server.Address, server.WorkerAuth), connect(t, server.Address, server.APIAuth)
	sealer, err := client.NewSealer(t.Context())
	require.NoError(t, err)

	require.NoError(t, server.Seal(t.Context()))
	state := bytes.Repeat([]byte(`{"id":"i-0123456789"}`), 1000)
	sealed, err := sealer.Seal(state, "state/1")
	require.NoError(t, err)
	require.Less(t, len(sealed), len(state)/10)
	require.NotContains(t, string(sealed), "i-0123456789")
	for _, c := range []*vault.Client{client, late} {
		_, err = c.Open(t.Context(), sealed, "state/1")
		require.ErrorContains(t, err, "Vault is sealed")
		require.False(t, resource.IsFinal(err))
	}

	require.NoError(t, server.Unseal(t.Context()))
	write(t, server, "transit/keys/rigger/rotate", nil)
	for _, c := range []*vault.Client{client, late} {
		opened, err := c.Open(t.Context(), sealed, "state/1")
		require.NoError(t, err)
		require.Equal(t, state, opened)
	}

	write(t, server, "transit/keys/rigger/config", fields{"min_decryption_version": 2})
	_, err = client.Open(t.Context(), sealed, "state/1")
	require.ErrorContains(t, err, "min_decryption_version")
	require.True(t, resource.IsFinal(err))
}

// The envelope was made by another implementation from the format's description, under a key that is not the
// configured one. Stored data depends on this test passing unchanged.
func TestTheFirstFormatStaysReadable(t *testing.T) {
	body, err := base64.StdEncoding.DecodeString("AQEBAQEBAQEBAQEBSGTwqnX9kOxHxZspXNlczTDTzVyX60aNciTxw3CjdZQCiIlwf1usEXbqtxmk3iAe")
	require.NoError(t, err)
	sealed := append([]byte(`{"format":"rigger-envelope-1","key":"old","data_key":"vault:v1:wrapped"}`+"\n"), body...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data := fields{}
		if r.URL.Path == "/v1/transit/decrypt/old" {
			data["plaintext"] = bytes.Repeat([]byte("k"), 32)
		}
		_ = json.NewEncoder(w).Encode(fields{"data": data})
	}))
	defer server.Close()

	opened, err := connect(t, server.URL, someToken).Open(t.Context(), sealed, "state/1")
	require.NoError(t, err)
	require.Equal(t, `{"serial":1}`, string(opened))
}
