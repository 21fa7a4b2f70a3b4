package cli

import (
	"encoding/csv"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/client"
	_ "github.com/rigger/rigger/internal/seeded"
)

var awkward = rapid.StringOf(rapid.RuneFrom([]rune("a1 =+-@;,\"[m\\\t\r\n\x1b\a\x7f\u009b\u202e\u00a0é")))

func TestOnlyTheScreensOwnStylesAreEscapes(t *testing.T) {
	styles := regexp.MustCompile("\x1b\\[(00|0)m")
	rapid.Check(t, func(t *rapid.T) {
		text := awkward.Draw(t, "text")
		var shown, encoded strings.Builder
		s := &screen{w: &shown, colour: true}
		s.say(plain, "%s", text)
		s.table([][]cell{{{text, plain}, {text, plain}}})
		(&screen{w: &encoded}).json(text, "")
		require.False(t, strings.ContainsAny(styles.ReplaceAllString(shown.String(), "")+encoded.String(), "\x1b\a\r\x7f\u009b\u202e"))

		var decoded string
		require.NoError(t, json.Unmarshal([]byte(encoded.String()), &decoded))
		require.Equal(t, text, decoded)
	})
}

func TestNoCellOfAnExportStartsAFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, piece := range regexp.MustCompile("[;\t\n]").Split(inert(awkward.Draw(t, "text")), -1) {
			require.NotRegexp(t, "^[ \u00a0\"]*[=+@-]", piece)
		}
	})
}

func TestAnExportHoldsEveryEntry(t *testing.T) {
	entries := make([]client.AuditEntry, 60)
	entries[0].Detail = "=1+1, \"two\"\nlines"
	newScript(t).answer("GET /v1/audit", page(entries...))
	rows, err := csv.NewReader(strings.NewReader(piped(t, "audit", "--csv").stdout)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 61)
	require.Equal(t, "'"+entries[0].Detail, rows[1][7])
	require.Contains(t, piped(t, "audit").stderr, "more than 50")
}
