package yaml

import (
	"fmt"
	"slices"
	"strings"
)

// Limits on one text. Those on its size and its values also hold with every alias written out.
const (
	MaxBytes  = 4 << 20 // Limit: bytes in a YAML file.
	maxValues = 200_000 // Limit: values in it, counting what aliases repeat.
	maxDepth  = 64      // Limit: depth of its values.
	// maxKeys bounds one mapping, in which the library compares every key with every other.
	maxKeys = 5000 // Limit: keys in one of its mappings.
	// maxSigns bounds what the parser allocates before anything can be counted: a sign begins at most two values.
	maxSigns = 250_000 // Limit: signs such as commas and colons in it.
	signs    = ",:-?[{"
)

func checkText(text []byte) error {
	if len(text) > MaxBytes {
		return fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)
	}
	count := 0
	for _, char := range text {
		if strings.IndexByte(signs, char) >= 0 {
			count++
		}
	}
	if count > maxSigns {
		return fmt.Errorf("it has more than %d of the signs %s", maxSigns, signs)
	}
	return nil
}

// tally counts the values of a text as a reader meets them, so once more for each alias that leads to them.
type tally struct{ values, bytes int }

func (t *tally) walk(node *Node, within []*Node) error {
	if node.Kind == AliasNode {
		if slices.Contains(within, node.Alias) {
			return fmt.Errorf("line %d: the value of &%.80s contains itself", node.Line, node.Value)
		}
		node = node.Alias
	}
	t.values++
	t.bytes += len(node.Value)
	switch {
	case len(within) > maxDepth:
		return pastLimit(node, "values are nested more than %d deep", maxDepth)
	case t.values > maxValues:
		return pastLimit(node, "it has more than %d values, counting those that aliases repeat", maxValues)
	case t.bytes > MaxBytes:
		return pastLimit(node, "its aliases make it larger than %d MiB", MaxBytes>>20)
	}
	if err := checkKeys(node); err != nil {
		return err
	}
	within = append(within, node)
	for _, child := range node.Content {
		if err := t.walk(child, within); err != nil {
			return err
		}
	}
	return nil
}

// checkKeys finds a repeated key before the library does, which would report every pair of them.
func checkKeys(node *Node) error {
	if node.Kind != MappingNode {
		return nil
	}
	if len(node.Content) > 2*maxKeys {
		return pastLimit(node, "a mapping has more than %d keys", maxKeys)
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if key.Kind == MappingNode || key.Kind == SequenceNode {
			return fmt.Errorf("line %d: a key must be a single value; put text that begins with { in quotes", key.Line)
		}
		if first, repeated := lines[key.Value]; repeated {
			return fmt.Errorf("line %d: mapping key %.80q already defined at line %d", key.Line, key.Value, first)
		}
		lines[key.Value] = key.Line
	}
	return nil
}

func pastLimit(node *Node, format string, limit int) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, limit))
}
