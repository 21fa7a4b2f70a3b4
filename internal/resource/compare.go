package resource

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// SameJSON reports whether two values are written alike.
func SameJSON(a, b any) bool {
	left, errLeft := json.Marshal(a)
	right, errRight := json.Marshal(b)
	return errLeft == nil && errRight == nil && string(left) == string(right)
}

// Wording returns a value as it reads in a sentence.
func Wording(value any) string {
	switch value := value.(type) {
	case string:
		if !strings.ContainsAny(value, " \n") {
			return ShortRef(value)
		}
	case []string:
		return strings.ReplaceAll(strings.Join(value, ", "), "group:default/", "")
	}
	return JSONText(value)
}

// JSONText returns a value as JSON, for people to read.
func JSONText(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON, so it encodes.
	return strings.TrimSpace(text.String())
}

// ShortRef leaves out what people leave out of a group's reference.
func ShortRef(ref string) string {
	return strings.TrimPrefix(ref, "group:default/")
}

// CodeReviewRequired means that the change needs a pull request or a review, and this request cannot carry one.
// Next step: send it as an apply of its own.
const CodeReviewRequired = "review_required"

// Now has the database's precision, so that a value reads back as it was written.
func Now() time.Time {
	return time.Now().UTC().Truncate(time.Microsecond)
}

// ChangedInputs names, in order, the inputs that differ. If any secret does, all of them count.
func ChangedInputs(before, after Spec) []string {
	var names []string
	for _, inputs := range []map[string]any{before.Inputs, after.Inputs} {
		for name := range inputs {
			was, had := before.Inputs[name]
			is, has := after.Inputs[name]
			if had != has || !SameJSON(was, is) {
				names = append(names, name)
			}
		}
	}
	if string(before.Secrets) != string(after.Secrets) {
		names = slices.Concat(names, before.SensitiveInputs, after.SensitiveInputs)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
