package sentry

import (
	"encoding/json"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"
)

func TestOnlyWhatIsLeftToTheInputIsForced(t *testing.T) {
	var config tfjson.Config
	require.NoError(t, json.Unmarshal([]byte(`{"root_module": {
		"resources": [
			{"address": "bucket.data", "expressions": {"force_destroy": {"references": ["var.force_destroy"]}}},
			{"address": "bucket.logs", "expressions": {"force_destroy": {"constant_value": false}}},
			{"address": "bucket.mixed", "expressions": {"force_destroy": {"references": ["var.force_destroy", "var.stage"]}}},
			{"address": "bucket.silent"}
		],
		"module_calls": {"inner": {"expressions": {"empty": {"references": ["var.force_destroy"]}}, "module": {"resources": [
			{"address": "bucket.passed", "expressions": {"force_destroy": {"references": ["var.empty"]}}},
			{"address": "bucket.own", "expressions": {"force_destroy": {"references": ["var.force_destroy"]}}}
		]}}}
	}}`), &config))

	for address, forced := range map[string]bool{
		"bucket.data": true, "bucket.data[0]": true, `module.inner["a.b]"].bucket.passed`: true,
		"bucket.logs": false, "bucket.mixed": false, "bucket.silent": false, "module.inner.bucket.own": false,
		"module.gone.bucket.data": false,
	} {
		require.Equal(t, forced, leftToInput(&config, address, "force_destroy"), address)
	}
}
