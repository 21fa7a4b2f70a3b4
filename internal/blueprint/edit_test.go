package blueprint_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

func TestReadEdit(t *testing.T) {
	b, current := everyType(t), map[string]any{"kept": "now"}
	read := func(before []byte, after string) (*resource.Edit, error) {
		return b.ReadEdit(before, []byte(after), current, blueprint.Reserved{Name: "web", Protected: true})
	}

	_, err := read(nil, "\uFEFF# A note.\r\n\r\npassword = \"hunter2\"\r\n")
	require.ErrorContains(t, err, "terraform.tfvars, line 3: The input password is sensitive")
	require.NotContains(t, err.Error(), "hunter2")

	_, err = read([]byte(`name = "web"`), "\nname = [\"db\"]")
	require.ErrorContains(t, err, "line 2: terraform.tfvars changes name")

	edit, err := read([]byte("protected = false\npassword = \"pushed\"\nsize = 1"), "protected = false\nsize = 2")
	require.NoError(t, err, "the branch is older than the protection")
	require.Equal(t, map[string]any{"size": json.Number("1")}, edit.Before)
	require.Equal(t, map[string]any{"size": json.Number("2")}, edit.Over(current))
	require.Equal(t, "terraform.tfvars, line 2: Too big.", edit.Locate(resource.Invalid("inputs.size[0].x", "Too big.")).Message)

	edit, err = read([]byte("not { values"), "size = 2")
	require.NoError(t, err)
	require.Equal(t, map[string]any{"size": json.Number("2"), "kept": nil}, edit.Over(current))
}
