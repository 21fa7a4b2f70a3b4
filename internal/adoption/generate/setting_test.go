package generate

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
)

func TestASwitchThatTheCloudTurnsOnIsWrittenWhenItIsOff(t *testing.T) {
	nothing := regexp.MustCompile(`^$`)
	conventions := &cloud.Conventions{
		Separate: nothing, Secret: nothing, OnByDefault: []string{"encrypted"},
		IsDefault: func(string, string, any) bool { return false },
	}
	fields := cloud.Fields{{Name: "encrypted", Optional: true, Computed: true}, {Name: "fifo", Optional: true}}
	settings := newBody(conventions, "nimbus_queue", fields, map[string]any{"encrypted": false, "fifo": false})
	require.Equal(t, map[string]any{"encrypted": false}, settings.config(false))
}

func TestZeroFalseAndEmptyAreNotNone(t *testing.T) {
	for _, value := range []any{0.0, false, "", []any{}} {
		require.Equal(t, 1, unsetIn(value, nil))
		require.Equal(t, 1, unsetIn([]any{map[string]any{"a": value}}, []any{map[string]any{"a": nil}}))
		require.Zero(t, unsetIn(value, value))
		require.Zero(t, unsetIn(nil, value))
		require.Zero(t, unsetIn(value, cloud.Unknown{}))
	}
}
