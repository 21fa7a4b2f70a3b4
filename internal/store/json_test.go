package store_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/store"
)

func TestAnyOutputCanBeStored(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	run := b.queue("web-1", teamA)
	outputs := map[string]any{"serial": json.Number("12345678901234567890.123456789"), "escape": `\u0000`, "nul": "a\\\x00"}
	b.inTx(func(tx *store.Tx) error {
		res := must(tx.LockResource(ctx, run.ResourceID))
		res.Outputs = outputs
		return tx.SaveResource(ctx, res)
	})
	outputs["nul"] = `a\␀`
	require.Equal(t, outputs, must(b.Resource(ctx, "web-1")).Outputs)
}
