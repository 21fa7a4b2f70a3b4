package resource

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
)

// Edit is what a pull request does to a file of inputs. Only the difference between Before and After is ever applied,
// so a pull request neither reverts what changed while it was open nor brings along what someone pushed beside it.
type Edit struct {
	Before map[string]any `json:"before"`
	After  map[string]any `json:"after"`
	// File is the file's name, and Lines says where it sets each name after the edit.
	File  string         `json:"file"`
	Lines map[string]int `json:"lines"`
}

// Null is a change that makes an input null, where a nil would remove it. Only a file can ask for that.
type Null struct{}

// MarshalJSON writes null.
func (Null) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// Over returns the changes, as in Request.Inputs, that make the edit to the current inputs.
func (e *Edit) Over(current map[string]any) map[string]any {
	edited := editEntries(e.Before, e.After, current)
	changes := map[string]any{}
	for _, inputs := range []map[string]any{current, edited} {
		for name := range inputs {
			before, had := current[name]
			switch after, has := edited[name]; {
			case had == has && reflect.DeepEqual(before, after):
			case has && after == nil:
				changes[name] = Null{}
			default:
				changes[name] = after
			}
		}
	}
	return changes
}

// editEntries edits maps and objects key by key, as git would merge their lines. Any other value is replaced whole.
func editEntries(before, after, current map[string]any) map[string]any {
	edited := map[string]any{}
	maps.Copy(edited, current)
	for key := range before {
		_, kept := after[key]
		if !kept {
			delete(edited, key)
		}
	}
	for key, value := range after {
		from, wasMap := before[key].(map[string]any)
		to, isMap := value.(map[string]any)
		onto, hasMap := current[key].(map[string]any)
		switch old, had := before[key]; {
		case had && reflect.DeepEqual(old, value):
		case wasMap && isMap && hasMap:
			edited[key] = editEntries(from, to, onto)
		default:
			edited[key] = value
		}
	}
	return edited
}

// Locate returns err with the line of the input that it blames, if the file sets that input.
func (e *Edit) Locate(err *Error) *Error {
	name := strings.TrimPrefix(err.Field, "inputs.")
	end := strings.IndexAny(name, ".[")
	if end >= 0 {
		name = name[:end]
	}
	located := *err
	line, ok := e.Lines[name]
	if ok {
		located.Message = fmt.Sprintf("%s, line %d: %s", e.File, line, err.Message)
	}
	return &located
}
