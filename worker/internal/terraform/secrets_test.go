package terraform

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Recovery imports into a state that may have the secret and not yet the output.
func TestAnImportMarksTheOutputsThatHoldASecret(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.options.Files = map[string][]byte{"main.tf": []byte(`
		resource "random_password" "this" { length = 12 }
		output "password" { value = random_password.this.result }`)}
	require.NoError(t, f.open().Import(t.Context(), "random_password.this", "correct-horse"))
	require.Len(t, f.state().Objects, 1)
	require.True(t, f.state().Outputs["password"].Sensitive)
}
