package scan

import (
	"strings"
	"unicode"
)

// tame keeps a text from being taken for code. Trivy turns a plan back into Terraform's language. There a line end or
// a control character can leave it with nothing to read, and a word can pass for a comment that silences a rule.
func tame(text string) string {
	line := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
	return strings.ReplaceAll(line, ":ignore:", ": ignore:")
}

// tameKey keeps a map's key from opening a template there.
func tameKey(key string) string { return strings.ReplaceAll(key, "{", " {") }
