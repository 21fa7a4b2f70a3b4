package worker

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

func TestAStopShowsTheGateEveryObjectOfTheState(t *testing.T) {
	held, err := statefile.Judged([]byte(`{"version": 4, "resources": [
		{"mode": "data", "type": "aws_ami", "name": "this", "instances": [{"attributes": {"id": "ami-1"}}]},
		{"mode": "managed", "type": "aws_instance", "name": "this", "instances": [
			{"index_key": 0, "attributes": {"id": "i-1", "instance_type": "t3.nano", "ami": "ami-1"}}]},
		{"mode": "managed", "module": "module.db", "type": "random_password", "name": "this", "instances": [
			{"attributes": {"length": 8, "result": "hunter2"}, "sensitive_attributes": [[{"type": "get_attr", "value": "result"}]]}]}
	]}`), &resource.Resource{})
	require.NoError(t, err)
	live := map[string]any{"id": "i-1", "instance_type": "m5.large"}
	shown := map[string]any{}
	for _, object := range withHeld([]resource.Object{{Address: "i-1", Type: "aws_instance", Before: live, After: live}}, held) {
		shown[object.Address] = resource.Unmasked(object.After, object.Sensitive)
	}
	require.Equal(t, map[string]any{
		"aws_instance.this[0]":           map[string]any{"id": "i-1", "instance_type": "m5.large", "ami": "ami-1"},
		"module.db.random_password.this": map[string]any{"length": json.Number("8")},
	}, shown)
}
