package statefile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestLowerKeepsEveryObjectWithItsPresentValues(t *testing.T) {
	const source = "registry.terraform.io/acme/things"
	entry := func(mode, kind, name, provider string, layout int, attributes string) string {
		return fmt.Sprintf(`{"mode": %q, "type": %q, "name": %q, "provider": "provider[\"%s\"]", "instances": [
			{"schema_version": %d, "identity_schema_version": 0, "identity": {"id": "x"}, "attributes": {%s}}]}`,
			mode, kind, name, provider, layout, attributes)
	}
	state := func(entries ...string) []byte {
		return []byte(`{"version": 4, "serial": 7, "lineage": "l", "resources": [` + strings.Join(entries, ",") + `]}`)
	}
	earlier := state(
		entry("managed", "things_db", "old", source, 1, `"id": "orders", "arn": "a", "password": "first", "legacy": true, "port": "5432"`),
		entry("managed", "things_password", "this", source, 0, `"id": "none", "result": "first"`))
	current := state(
		entry("managed", "things_db", "moved", source, 2, `"id": "db-X", "arn": "a", "password": "second", "port": 5432`),
		entry("managed", "things_db", "added", source, 2, `"id": "db-Y", "arn": "b", "size": 12345678901234567890`),
		entry("managed", "things_password", "this", source, 3, `"id": "none", "result": "second"`),
		entry("data", "things_zone", "this", source, 0, `"id": "z"`),
		entry("managed", "other_thing", "this", "registry.terraform.io/acme/other", 9, `"id": "o"`))

	lowered, err := Lower(current, earlier, source, map[string]uint64{"things_db": 1, "things_password": 0})
	require.NoError(t, err)
	require.Empty(t, lowered.Unknown)
	require.Equal(t, map[string]string{"things_db.moved": "", "things_db.added": "", "things_password.this": ""}, lowered.Kept)
	for _, part := range []string{
		`{"attributes":{"arn":"a","id":"orders","legacy":true,"password":"second","port":"5432"},"schema_version":1}`,
		`{"attributes":{"arn":"b","id":"db-Y","size":12345678901234567890},"schema_version":1}`,
		`{"attributes":{"id":"none","result":"second"},"schema_version":0}`,
		`"identity_schema_version":0,"schema_version":9}`, `"serial":8`,
	} {
		require.Contains(t, string(lowered.Data), part)
	}
	require.NotContains(t, string(lowered.Data), "things_zone")

	lowered, err = Lower(current, nil, source, map[string]uint64{"things_db": 1})
	require.NoError(t, err)
	require.Equal(t, []string{"things_password.this"}, lowered.Unknown)
}

func TestLowerTakesFromTheSameObjectAloneAndKeepsItsSecrets(t *testing.T) {
	const source = "registry.terraform.io/acme/things"
	state := func(instances ...string) []byte {
		return fmt.Appendf(nil, `{"version": 4, "serial": 1, "resources": [{"mode": "managed", "type": "things_db",
			"name": "this", "provider": "provider[\"%s\"]", "instances": [%s]}]}`, source, strings.Join(instances, ","))
	}
	earlier := state(`{"index_key": 0, "attributes": {"id": "orders", "arn": "east", "token": "secret", "note": "old"},
		"sensitive_attributes": [[{"type": "get_attr", "value": "token"}], [{"type": "get_attr", "value": "note"}]]}`)
	current := state(
		`{"index_key": 0, "status": "tainted", "private": "e30=", "attributes": {"id": "orders", "arn": "east", "note": "new"}}`,
		`{"index_key": 1, "deposed": "00000001", "attributes": {"id": "orders", "arn": "west"}}`)

	lowered, err := Lower(current, earlier, source, map[string]uint64{"things_db": 0})
	require.NoError(t, err)
	objects, err := Judged(lowered.Data, &resource.Resource{})
	require.NoError(t, err)
	require.Equal(t, "secret", objects[0].Before["token"])
	require.Equal(t, map[string]any{"token": true}, objects[0].Sensitive)
	require.NotContains(t, objects[1].Before, "token", "it only has the same name")
	for _, part := range []string{`"status":"tainted"`, `"private":"e30="`, `"deposed":"00000001"`} {
		require.Contains(t, string(lowered.Data), part)
	}
}
