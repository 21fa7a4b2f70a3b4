package blueprint

import (
	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
)

// Typed returns what a value that a person typed means to an input. As in Terraform, text is parsed for the type any,
// and is literal for a variable that has no type, unless its default shows it to be a list or a map.
func Typed(variable resource.Variable, value any) any {
	text, isText := value.(string)
	_, isList := variable.Default.([]any)
	_, isMap := variable.Default.(map[string]any)
	if !isText || variable.Type != "any" || variable.Untyped && !isList && !isMap {
		return value
	}
	return AsJSON(text)
}

// AsJSON returns what text says as JSON, or else the text itself.
func AsJSON(text string) any {
	var value any
	if exact.Unmarshal([]byte(text), &value) != nil || value == nil {
		return text
	}
	return value
}
