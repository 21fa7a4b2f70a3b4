package blueprint_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
)

func TestOneTextInputMayNameASnapshotOfAKnownType(t *testing.T) {
	const module = `
variable "a" { type = string }
variable "b" { default = 1 }
resource "aws_db_instance" "db" {}`
	with := func(inputs string) (*blueprint.Blueprint, error) {
		return blueprint.Load(fstest.MapFS{
			"blueprint.yaml": {Data: []byte("name: db\ninputs: " + inputs)}, "module/main.tf": {Data: []byte(module)},
		})
	}
	bp, err := with("{a: {snapshot_of: ' AWS_DB_Instance'}}")
	require.NoError(t, err)
	require.Equal(t, []string{"a", "aws_db_instance.db"}, []string{bp.SnapshotInput().Name, bp.RestoredAddress()})
	for inputs, refusal := range map[string]string{
		"{a: {snapshot_of: aws_vpc}}":                                            "none of aws_vpc",
		"{a: {}, b: {snapshot_of: aws_db_instance}}":                             "must be a string",
		"{a: {snapshot_of: aws_db_instance}, b: {snapshot_of: aws_rds_cluster}}": "Only one",
	} {
		_, err := with(inputs)
		require.ErrorContains(t, err, refusal)
	}
}
