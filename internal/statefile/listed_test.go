package statefile

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
)

func TestAnEmptyIDMatchesNothing(t *testing.T) {
	require.False(t, cloud.Existing{Attributes: map[string]any{"id": "a", "description": ""}}.Mentions(""))
	require.False(t, Object{Type: "aws_a"}.Is(cloud.Object{Type: "aws_a"}))
	require.True(t, Object{Type: "aws_a", ID: "a"}.Is(cloud.Object{Type: "aws_a", ID: "a"}))
}

func TestOnlyIDsInAWSAreKeptBesideAState(t *testing.T) {
	state, err := Read([]byte(`{"version": 4, "resources": [
		{"mode": "managed", "type": "random_string", "name": "a", "instances": [{"attributes": {"id": "hunter2"}}]},
		{"mode": "managed", "type": "aws_instance", "name": "a", "instances": [{"attributes": {"id": "i-1", "arn": "arn:1"}}]}]}`))
	require.NoError(t, err)
	require.Equal(t, []string{"i-1", "arn:1"}, state.CloudIDs())
}
