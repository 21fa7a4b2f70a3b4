package resource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// longestWord bounds the comparisons, which take the product of both lengths.
const longestWord = 200

// stemLength is how many letters an abbreviation shares with the start of its word.
const stemLength = 3

// Nearest returns the candidate that is fewest edits from word, or "" if there are no candidates. If no candidate is
// close, it prefers one that begins as word does.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(word[:min(len(word), longestWord)])
	best, edits := fewestEdits(word, candidates)
	if len(word) < stemLength || edits <= len(word)/2 {
		return best
	}
	alike, _ := fewestEdits(word, slices.DeleteFunc(slices.Clone(candidates), func(candidate string) bool {
		return !strings.HasPrefix(strings.ToLower(candidate), word[:stemLength])
	}))
	return cmp.Or(alike, best)
}

func fewestEdits(word string, candidates []string) (string, int) {
	best, fewest := "", -1
	for _, candidate := range candidates {
		edits := levenshtein.Distance(word, strings.ToLower(candidate), nil)
		if fewest < 0 || edits < fewest || edits == fewest && candidate < best {
			best, fewest = candidate, edits
		}
	}
	return best, fewest
}
