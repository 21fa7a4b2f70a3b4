package blueprint

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Limits on a number. Terraform keeps 153 digits of one, and writing out 1e999999999 would take minutes.
const (
	maxNumberLength = 1000
	maxExponent     = 1024 // Of two, so about 1e308.
)

var decimal = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

// storedNumber returns a decimal as Terraform writes it, without an exponent or needless zeros. It reports false for
// one past the limits.
func storedNumber(text string) (json.Number, bool) {
	if len(text) > maxNumberLength {
		return "", false
	}
	value, err := cty.ParseNumberVal(text)
	if err != nil || !inRange(value) {
		return "", false
	}
	number := value.AsBigFloat()
	if number.Sign() == 0 {
		// Minus zero is zero. A number that is too small to hold is not.
		digits, _, _ := strings.Cut(strings.ToLower(text), "e")
		return "0", !strings.ContainsAny(digits, "123456789")
	}
	return json.Number(number.Text('f', -1)), true
}

func inRange(value cty.Value) bool {
	number := value.AsBigFloat()
	exponent := number.MantExp(nil)
	return !number.IsInf() && -maxExponent <= exponent && exponent <= maxExponent
}
