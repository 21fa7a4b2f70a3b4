package yaml

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/client/exact"
)

// Truth is a boolean as it was spelt, such as True. An input of text takes the spelling.
type Truth string

// MarshalJSON writes the boolean.
func (t Truth) MarshalJSON() ([]byte, error) { return []byte(strings.ToLower(string(t))), nil }

// Value returns a node of a document that Documents has accepted, in the form of package exact. A number keeps its
// digits, so that 16.10 can be a version, and a boolean is a Truth.
func Value(node *Node) any {
	switch node.Kind {
	case AliasNode:
		return Value(node.Alias)
	case SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = Value(item)
		}
		return items
	case MappingNode:
		entries := map[string]any{}
		for key, entry := range entriesOf(node) {
			entries[key] = Value(entry)
		}
		return entries
	}
	switch node.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return Truth(node.Value)
	case "!!int", "!!float":
		return exact.Spelt(node.Value)
	}
	return node.Value
}

// entriesOf returns a mapping's entries by their keys as written, with those that << merges in. The library's own
// decoding would drop an entry whose key is null.
func entriesOf(node *Node) map[string]*Node {
	entries := map[string]*Node{}
	switch node.Kind {
	case AliasNode:
		return entriesOf(node.Alias)
	case SequenceNode:
		for _, merged := range slices.Backward(node.Content) {
			maps.Copy(entries, entriesOf(merged))
		}
		return entries
	}
	own := map[string]*Node{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := cmp.Or(pair[0].Alias, pair[0])
		if key.ShortTag() == "!!merge" {
			maps.Copy(entries, entriesOf(pair[1]))
		} else {
			own[key.Value] = pair[1]
		}
	}
	maps.Copy(entries, own)
	return entries
}
