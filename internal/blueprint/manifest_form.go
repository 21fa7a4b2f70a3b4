package blueprint

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/rigger/rigger/internal/yaml"
)

// bareTemplate matches a line in which a value within {} or [] begins with a ${ that has no quotes.
var bareTemplate = regexp.MustCompile(`^[^#"'$]*[{\[][^#"'$]*\$\{`)

// checkForm refuses a manifest that is not one YAML document, whose keys are known and have values of the right kind.
func checkForm(text []byte) error {
	documents, err := yaml.Documents(text)
	switch {
	case err != nil:
		// YAML takes that brace for the start of a mapping, and may blame another line.
		at := slices.IndexFunc(bytes.Split(text, []byte("\n")), bareTemplate.Match)
		if at >= 0 {
			return unreadableManifest(err).WithHint("In line %d, put the text with ${ in quotes.", at+1)
		}
		return unreadableManifest(err)
	case len(documents) == 0:
		return manifestError(1, "The file is empty.").WithHint("It needs at least a name.")
	case len(documents) > 1:
		return manifestError(documents[1].Line, "The file holds a second YAML document.")
	}
	return checkNode("the file", documents[0].Content[0], reflect.TypeFor[Manifest]())
}

// checkNode holds the value of a key against the type that it is read into.
func checkNode(key string, node *yaml.Node, into reflect.Type) error {
	if node.Kind == yaml.AliasNode || node.ShortTag() == "!!null" || into == reflect.TypeFor[yaml.Node]() {
		return nil
	}
	collection := node.Kind == yaml.MappingNode || node.Kind == yaml.SequenceNode
	switch kind := into.Kind(); {
	case kind == reflect.Slice && node.Kind == yaml.SequenceNode:
		return checkItems(key, node, into.Elem())
	case kind == reflect.Slice:
		return manifestError(node.Line, "Here %.80s takes a list, as in [a, b].", key)
	case (kind == reflect.Map || kind == reflect.Struct) && node.Kind == yaml.MappingNode:
		return checkEntries(node, into)
	case kind == reflect.Map:
		return manifestError(node.Line, "Here %.80s takes keys with values.", key)
	case kind == reflect.Struct:
		return manifestError(node.Line, "Here %.80s takes keys with values, such as %s.", key, into.Field(0).Tag.Get("yaml"))
	case collection && kind != reflect.Interface:
		return manifestError(node.Line, "Here %.80s takes a single value.", key)
	}
	return nil
}

func checkItems(key string, list *yaml.Node, into reflect.Type) (err error) {
	for _, item := range list.Content {
		err = cmp.Or(err, checkNode("an item of "+key, item, into))
	}
	return err
}

// checkEntries refuses each key that the type has no field for, naming the nearest that it has.
func checkEntries(mapping *yaml.Node, into reflect.Type) error {
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		fields := map[string]reflect.Type{}
		if into.Kind() == reflect.Map {
			fields[key.Value] = into.Elem()
		} else {
			for field := range into.Fields() {
				fields[field.Tag.Get("yaml")] = field.Type
			}
			delete(fields, "-")
		}
		if fields[key.Value] == nil {
			return suggest(manifestError(key.Line, "The key %q is not known.", key.Value),
				key.Value, slices.Collect(maps.Keys(fields)))
		}
		wanted := fields[key.Value]
		if key.ShortTag() == "!!merge" {
			wanted = mergedType(value, into)
		}
		if err := checkNode(key.Value, value, wanted); err != nil {
			return err
		}
	}
	return nil
}

// mergedType returns the type of what a merge key brings into a mapping: another such, or a list of them.
func mergedType(value *yaml.Node, into reflect.Type) reflect.Type {
	if value.Kind == yaml.SequenceNode {
		return reflect.SliceOf(into)
	}
	return into
}
