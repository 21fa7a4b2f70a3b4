package blueprint_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestFunctionsAnswerAsTerraformsDo(t *testing.T) {
	calls := []string{
		`length("café")`, `length({a = 1})`, `length([1, "a"])`, `length(toset(["a", "a"]))`, `length(1)`, `length(null)`,
		`coalesce(null, "", "a")`, `coalesce("", null)`, `coalesce(null, 0)`, `coalesce(1, "a")`,
		`alltrue([])`, `alltrue([true, "true"])`, `alltrue([true, null])`, `alltrue(["x"])`,
		`anytrue([])`, `anytrue([false, true])`, `anytrue([null])`,
		`cidrhost("10.1.2.3/16", 258)`, `cidrhost("10.0.0.0/24", -1)`, `cidrhost("10.0.0.0/24", 256)`,
		`cidrhost("10.0.0.1", 0)`, `cidrhost("0.0.0.0/0", 0)`, `cidrhost("fd00::/64", 17)`, `cidrhost("10.0.0.0/8", 0.5)`,
		`startswith("ab", "a")`, `endswith("ab", "a")`, `strcontains("abc", "b")`,
		`contains(["1"], 1)`, `contains([], "a")`, `regex("^(?i)a(.)", "Ab")`, `regex("a", null)`, `substr("abcdef", -2, 2)`,
		`tonumber("1e3")`, `tonumber("x")`, `keys({b = 1, a = 2})`, `flatten([[1], [[2]]])`, `split(",", "")`,
		`base64encode("café")`, `replace("a.b", ".", "$0")`, `replace("a/b", "/", "")`, `replace("a b", "/(.) /", "$1$1")`, `replace("a", "/(/", "")`,
		`cidrhost("2001:DB8:0::1/128", 0)`, `cidrhost("::/0", 0)`, `cidrhost("203.0.113.91/29", 0)`,
	}
	for i, call := range calls {
		calls[i] = fmt.Sprintf(`jsonencode(try(%s, "fails"))`, call)
	}
	tools, dir := sandboxtest.Tools(t), t.TempDir()
	console := exec.CommandContext(t.Context(), tools.Bin("terraform"), "console")
	console.Dir, console.Env = dir, tools.Env(dir, "CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true")
	console.Stdin = strings.NewReader("jsonencode([" + strings.Join(calls, ", ") + "])\n")
	output, err := console.Output()
	require.NoError(t, err)
	var encoded string
	var answers []string
	require.NoError(t, json.Unmarshal(output, &encoded))
	require.NoError(t, json.Unmarshal([]byte(encoded), &answers))
	require.Len(t, answers, len(calls))

	for i, call := range calls {
		b := load(t, smallManifest, fmt.Sprintf(`variable "answer" {
  validation {
    condition     = var.answer == %[1]s
    error_message = "Go says ${%[1]s}."
  }
}`, call))
		require.Empty(t, b.Check(), call)
		_, err := b.Validate(inputs{"answer": answers[i]})
		require.NoError(t, err, call)
	}
}
