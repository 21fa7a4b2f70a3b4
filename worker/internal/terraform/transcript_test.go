package terraform

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnIDOutsideAWSReachesNoLog(t *testing.T) {
	var logged string
	out := &messageWriter{dialect: dialect, transcript: &transcript{sink: func(_, text string) { logged += text }}}
	_, err := out.Write([]byte(`{"@message": "random_string.key: Creation complete after 0s [id=hunter2]", "type": "apply_complete",
		"hook": {"resource": {"resource_type": "random_string"}, "id_value": "hunter2"}}`))
	require.NoError(t, err)
	require.Equal(t, "random_string.key: Creation complete after 0s", logged)
}
