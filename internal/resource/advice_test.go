package resource_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	// requestSpeak is advice that only someone who writes a request by hand can follow.
	requestSpeak = regexp.MustCompile(`same request|request of (its|their) own|in the request that|Leave the %s out`)
	command      = regexp.MustCompile(`\brigger (apply|get|state|adopt|discover|upgrade|repo|retry|cancel|destroy)\b`)
	// onAPage is how advice that names a command also names the way in the portal.
	onAPage = regexp.MustCompile(`portal|page`)
)

// adviceIn returns the texts in a Go file, with the parts of each sum joined.
func adviceIn(t *testing.T, path string) (texts []string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	require.NoError(t, err)
	ast.Inspect(file, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok {
			// A run's log is a record for the command line's users too, and gives no advice.
			method, ok := call.Fun.(*ast.SelectorExpr)
			return !ok || method.Sel.Name != "Infof"
		}
		switch node.(type) {
		case *ast.BasicLit, *ast.BinaryExpr:
		default:
			return true
		}
		var text strings.Builder
		ast.Inspect(node, func(part ast.Node) bool {
			if literal, ok := part.(*ast.BasicLit); ok {
				text.WriteString(strings.Trim(literal.Value, `"`))
			}
			return true
		})
		texts = append(texts, text.String())
		return false
	})
	return texts
}

func TestAdviceCanBeFollowedInThePortal(t *testing.T) {
	var checked int
	for _, pattern := range []string{
		"*.go", "../service/*/*.go", "../drift/*.go", "../adoption/*.go", "../policy/*.go", "../gate/*.go",
		"../cloud/*/*.go", "../blueprint/change.go", "../blueprint/inputs.go",
		"../../worker/*.go", "../../worker/internal/*/*.go",
	} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			for _, text := range adviceIn(t, path) {
				checked++
				if requestSpeak.MatchString(text) || command.MatchString(text) && !onAPage.MatchString(text) {
					t.Errorf("%s: nobody can follow this on a page: %s", path, text)
				}
			}
		}
	}
	require.Greater(t, checked, 1000)

	manifests, err := filepath.Glob("../../templates/*/blueprint.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, manifests)
	for _, path := range manifests {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Empty(t, requestSpeak.Find(text), path)
	}
}
