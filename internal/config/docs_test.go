package config_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func readDocs(t *testing.T) (text string) {
	t.Helper()
	for _, page := range []string{"operators/configuration", "platform/guardrails", "platform/scanners", "platform/tags"} {
		content, err := os.ReadFile("../../docs/" + page + ".md")
		require.NoError(t, err)
		text += string(content)
	}
	return text
}

func TestDocumentedExamplesLoad(t *testing.T) {
	for _, name := range []string{"DATABASE_URL", "VAULT_SECRET_ID", "GITHUB_TOKEN"} {
		t.Setenv(name, "set")
	}
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readDocs(t), -1)
	require.NotEmpty(t, examples)
	whole := mustLoad(t, examples[0][1])
	require.NoError(t, whole.CheckAPI())
	require.NoError(t, whole.CheckWorker())
	for _, example := range examples[1:] {
		mustLoad(t, example[1])
	}
}
