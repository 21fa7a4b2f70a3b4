package repo

import (
	"strings"
	"unicode"
)

// oneLine replaces each run of spaces and control characters, which GitHub refuses in most fields, with one space.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// shorten cuts text to at most limit characters, and shows that it did.
func shorten(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit-1]) + "…"
}
