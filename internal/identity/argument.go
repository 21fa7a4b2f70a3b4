package identity

import "strings"

// Argument returns what an object has at a path such as metadata.name, or nil. The path leads through objects and
// through blocks of which there is one.
func Argument(object any, path string) any {
	value := object
	for name := range strings.SplitSeq(path, ".") {
		blocks, _ := value.([]any)
		if len(blocks) == 1 {
			value = blocks[0]
		}
		attributes, _ := value.(map[string]any)
		value = attributes[name]
		if IsDynamic(value) {
			value = value.(map[string]any)["value"]
		}
	}
	return value
}

// IsDynamic reports whether a value is of no fixed type, as a provider or a state spells it: beside its type.
func IsDynamic(value any) bool {
	pair, _ := value.(map[string]any)
	_, hasValue := pair["value"]
	return len(pair) == 2 && hasValue && pair["type"] != nil
}
