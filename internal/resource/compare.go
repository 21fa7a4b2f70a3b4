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

// ChangedValues names, in order, the keys whose values differ.
func ChangedValues(before, after map[string]any) []string {
	var names []string
	for _, values := range []map[string]any{before, after} {
		for name := range values {
			was, had := before[name]
			is, has := after[name]
			if had != has || !SameJSON(was, is) {
				names = append(names, name)
			}
		}
	}
	return Distinct(names)
}

// ChangedInputs names, in order, the inputs that differ. If any secret does, all of them count.
func ChangedInputs(before, after Spec) []string {
	names := ChangedValues(before.Inputs, after.Inputs)
	if string(before.Secrets) == string(after.Secrets) {
		return names
	}
	return Distinct(slices.Concat(names, before.SensitiveInputs, after.SensitiveInputs))
}

// Distinct returns some names in order, each of them once.
func Distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
