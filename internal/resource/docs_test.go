package resource

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryErrorCodeIsInTheManual(t *testing.T) {
	declared := regexp.MustCompile(`(?:\b[cC]ode[A-Z]\w* += |resource\.Errorf\()"([a-z_]+)"`)
	root := os.DirFS("../..")
	manual, err := fs.ReadFile(root, "docs/errors.md")
	require.NoError(t, err)
	var found int
	for _, dir := range []string{"api", "worker", "internal/resource", "internal/service", "internal/blueprint", "internal/policy", "internal/vault", "internal/cloud", "internal/drift", "internal/adoption"} {
		require.NoError(t, fs.WalkDir(root, dir, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(root, name)
			for _, code := range declared.FindAllSubmatch(source, -1) {
				found++
				require.True(t, strings.Contains(string(manual), "`"+string(code[1])+"`"), "%s of %s", code[1], name)
			}
			return err
		}))
	}
	require.Greater(t, found, 50)
}
