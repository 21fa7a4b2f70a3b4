package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestAnIdleTransactionIsLimitedInAnySession(t *testing.T) {
	ctx := t.Context()
	s, err := Open(ctx, sandboxtest.Database(t))
	require.NoError(t, err)
	defer s.Close()
	limit := func(q Queries) string {
		value, err := scalar[string](ctx, q, `SHOW idle_in_transaction_session_timeout`)
		require.NoError(t, err)
		return value
	}
	require.Equal(t, "20s", limit(s.Queries))

	// A pooler may hand over a session that was never prepared.
	require.NoError(t, s.exec(ctx, `RESET ALL`))
	require.Equal(t, "0", limit(s.Queries))
	require.NoError(t, s.InTx(ctx, func(tx *Tx) error {
		require.Equal(t, "20s", limit(tx.Queries))
		return nil
	}))
}
