package mask

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestASecretIsHiddenWhenTrimmedOrEscaped(t *testing.T) {
	var m Mask
	m.Add("203.0.113.77/32\n", " ", "")
	require.Equal(t, `"[hidden]" is not a valid CIDR block`, m.Hide(`"203.0.113.77/32\n" is not a valid CIDR block`))
	require.Equal(t, "Value ([hidden]) is invalid", m.Hide("Value (203.0.113.77/32) is invalid"))
}

func TestNoQuotationOfASecretShowsAnyLineOfIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.StringMatching(`[ \t]?Zq[0-9]{4}["\\<&/é =]{0,3}Xk[0-9]{2}[ \r]?`)
		secret := strings.Join(rapid.SliceOfN(line, 1, 3).Draw(t, "lines"), "\n") + "\n"
		var m Mask
		m.Add(secret)
		encoded, _ := json.Marshal(secret)
		for _, quotation := range []string{
			secret, strings.TrimSpace(secret), fmt.Sprintf("%q", secret), fmt.Sprintf("%+q", secret), string(encoded),
			fmt.Sprintf("%q", fmt.Sprintf("%q", secret)), url.QueryEscape(secret), strings.ToLower(secret),
			strings.Join(strings.Fields(secret), " "), strings.ReplaceAll(secret, "\n", "\n  | "),
		} {
			require.NotRegexp(t, `(?i)zq|xk`, m.Hide(quotation))
		}
		require.Equal(t, Hidden, strings.TrimRight(m.Hide(base64.StdEncoding.EncodeToString([]byte(secret))), "="))
	})
}

func TestValuesAreFoundAtAnyDepth(t *testing.T) {
	value := map[string]any{"pin": json.Number("48151623"), "port": json.Number("22"), "on": true, "keys": []any{"one", map[string]any{"b": "two"}}}
	require.ElementsMatch(t, []string{"48151623", "one", "two"}, Values(value))
}
