package repo

import (
	"strings"
	"unicode"
)

// oneLine replaces each run of spaces and control characters, which GitHub refuses in most fields, with one space.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
}

// narrow replaces the characters that take four bytes, such as most emoji, which GitHub refuses in a commit status.
func narrow(text string) string {
	return strings.Map(func(r rune) rune {
		if r > 0xFFFF {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// shorten cuts text to at most limit characters, and shows that it did.
func shorten(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit-1]) + "…"
}
