package terraform

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/cloud"
	amazon "github.com/rigger/rigger/internal/cloud/aws"
)

func TestPrecedenceOfCauses(t *testing.T) {
	const (
		throttled = "api error RequestLimitExceeded: Request limit exceeded."
		denied    = "api error UnauthorizedOperation: No. Encoded authorization failure message: AAAA"
	)
	require.Equal(t, amazon.CodeDenied, explain(dialect, []string{throttled, denied}).Code)
	require.Equal(t, amazon.CodeThrottled, explain(dialect, []string{"something else", throttled}).Code)
	require.Equal(t, CodeInvalidInput, explain(dialect, []string{"Invalid value for variable: Throttling is not a size."}).Code)
	require.Equal(t, cloud.CodeObjectNotFound, explain(dialect, []string{"no matching EC2 Subnet found"}).Code)
	require.NotContains(t, explain(dialect, []string{denied}).Message, "AAAA")

	unknown := explain(dialect, []string{"something\n  else"})
	require.Equal(t, CodeFailed, unknown.Code)
	require.Equal(t, "Terraform failed: Something else.", unknown.Message)
	require.False(t, unknown.Temporary)
}

func TestLogLinesAreStorableAndHoldNoSecret(t *testing.T) {
	const secret = "wJalrXUtnFEMI/K7MDENG"
	rapid.Check(t, func(t *rapid.T) {
		j := &transcript{sink: func(_, line string) {
			require.True(t, utf8.ValidString(line))
			require.NotContains(t, line, "\x00")
			require.NotContains(t, line, "\n")
			require.NotContains(t, line, secret[:8], "not even the start of one that straddles the cut")
		}}
		j.hide(secret[10:], secret)
		padding := strings.Repeat("x", rapid.SampledFrom([]int{0, maxLine - 20, maxLine - 10}).Draw(t, "padding"))
		noise := string(rapid.SliceOfN(rapid.Byte(), 0, 20).Draw(t, "noise"))
		_, err := (&messageWriter{transcript: j, dialect: dialect}).Write([]byte(padding + noise + secret + noise))
		require.NoError(t, err)
	})
}
