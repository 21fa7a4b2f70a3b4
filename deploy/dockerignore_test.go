package deploy_test

import (
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheImagesContextHasEverySourceOfTheProgram(t *testing.T) {
	const module = "github.com/rigger/rigger"
	rules, err := os.ReadFile("Dockerfile.dockerignore")
	require.NoError(t, err)
	admitted := func(file string) bool {
		return slices.ContainsFunc(strings.Fields(string(rules)), func(rule string) bool {
			pattern, admits := strings.CutPrefix(rule, "!")
			matches, _ := path.Match(pattern, file)
			return admits && (matches || strings.HasPrefix(file, pattern+"/"))
		})
	}
	const sources = `{{range .GoFiles}}{{$.ImportPath}}/{{.}} {{end}}{{range .EmbedFiles}}{{$.ImportPath}}/{{.}} {{end}}`
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", sources, module).Output()
	require.NoError(t, err)
	require.Contains(t, string(listed), module+"/main.go")
	for source := range strings.FieldsSeq(string(listed)) {
		file, ours := strings.CutPrefix(source, module+"/")
		require.True(t, !ours || admitted(file), "Dockerfile.dockerignore leaves out %s", file)
	}
}
