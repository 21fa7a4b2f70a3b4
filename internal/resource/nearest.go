package resource

import (
	"strings"

	"github.com/agext/levenshtein"
)

// longestWord bounds the comparisons, which take the product of both lengths.
const longestWord = 200

// Nearest returns the candidate that is fewest edits from word, or "" if there are no candidates.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(word[:min(len(word), longestWord)])
	best, fewest := "", -1
	for _, candidate := range candidates {
		edits := levenshtein.Distance(word, strings.ToLower(candidate), nil)
		if fewest < 0 || edits < fewest || edits == fewest && candidate < best {
			best, fewest = candidate, edits
		}
	}
	return best
}
