package statefile

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRead(t *testing.T) {
	state, err := Read([]byte(`{"version": 4, "serial": 7, "lineage": "l", "resources": [
		{"mode": "data", "type": "aws_ami", "name": "this", "instances": [{"attributes": {"id": "ami-1"}}]},
		{"mode": "managed", "type": "terraform_data", "name": "pin", "instances": [{"attributes": {"id": "x"}}]},
		{"mode": "managed", "type": "aws_instance", "name": "this", "instances": [
			{"index_key": 0, "status": "tainted", "attributes": {"id": "i-2", "arn": "arn:2"}},
			{"index_key": 0, "deposed": "00000001", "attributes": {"id": "i-1"}}]},
		{"module": "module.net", "mode": "managed", "type": "aws_subnet", "name": "this", "instances": [{"index_key": "a\"b"}]}]}`))
	require.NoError(t, err)
	require.Equal(t, &State{
		Serial: 7, Lineage: "l", Types: []string{"aws_ami", "terraform_data", "aws_instance", "aws_subnet"},
		Reads: []Object{{Address: "aws_ami.this", Type: "aws_ami", ID: "ami-1", Attributes: map[string]any{"id": "ami-1"}}},
		Objects: []Object{
			{
				Address: "aws_instance.this[0]", Type: "aws_instance", ID: "i-2", ARN: "arn:2", Tainted: true,
				Attributes: map[string]any{"id": "i-2", "arn": "arn:2"},
			},
			{Address: "aws_instance.this[0]", Type: "aws_instance", ID: "i-1", Deposed: true, Attributes: map[string]any{"id": "i-1"}},
			{Address: `module.net.aws_subnet.this["a\"b"]`, Type: "aws_subnet"},
		},
	}, state)
}

func TestDamagedStateIsNotAnEmptyOne(t *testing.T) {
	for _, damaged := range []string{"", "null", "{}", `{"version": 3}`, `{"version": 4, "resources": [`} {
		_, err := Read([]byte(damaged))
		require.Error(t, err, damaged)
	}
}

func TestProvidersOfOneTypeAreToldApart(t *testing.T) {
	state, err := Read([]byte(`{"version": 4, "resources": [
		{"type": "google_storage_bucket", "provider": "provider[\"hashicorp/google\"]"},
		{"type": "google_storage_bucket", "provider": "provider[\"hashicorp/google\"].europe"},
		{"type": "google_storage_bucket", "provider": "module.logs.provider[\"hashicorp/google-beta\"]"}]}`))
	require.NoError(t, err)
	require.Equal(t, []string{"hashicorp/google", "hashicorp/google-beta"}, state.Providers)
}
