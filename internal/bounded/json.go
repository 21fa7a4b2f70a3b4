// Package bounded holds JSON and Terraform's language against limits before a library parses or evaluates them. The
// libraries recurse and allocate as the text tells them to, and neither can be interrupted. Package yaml does the same
// for YAML.
package bounded

import "fmt"

// MaxJSONDepth leaves room for the deepest blocks that providers have, such as a firewall's statements.
const MaxJSONDepth = 200 // Limit: depth of a request's JSON.

// JSON refuses text that has too many values, or nests them too deep. It allocates nothing, and leaves bad syntax to
// the decoder. The error completes a sentence about the text.
func JSON(text []byte, maxValues int) error {
	depth, values := measureJSON(text)
	if depth > MaxJSONDepth {
		return fmt.Errorf("is nested more than %d deep", MaxJSONDepth)
	}
	if values > maxValues {
		return fmt.Errorf("has more than %d values", maxValues)
	}
	return nil
}

func measureJSON(text []byte) (deepest, values int) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case char == '\\':
			i++
		case char == '"':
			quoted = !quoted
		case quoted:
		case char == '[' || char == '{':
			depth++
			values++
			deepest = max(deepest, depth)
		case char == ']' || char == '}':
			depth--
		case char == ',':
			values++
		}
	}
	return deepest, values
}
