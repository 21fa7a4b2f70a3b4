package config

import (
	"maps"
	"math"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

var (
	variablePattern = regexp.MustCompile(`\$\$\{|\$\{[^}]*\}?`)
	variableName    = regexp.MustCompile(`^\$\{\s*([A-Za-z_]\w*)\s*\}$`)
	// restriction matches the settings in which an empty value would silently allow more.
	restriction = regexp.MustCompile(`^(defaults|owners|environments|rules|scanners|oidc)\.`)
)

// decode fills v from a node. The YAML library's own decoding would lose the lines that later checks name, and knows
// neither variables nor days.
func (r *report) decode(path string, node *yaml.Node, v reflect.Value) {
	node = resolve(node)
	switch {
	case node.ShortTag() == "!!null":
	case v.Kind() == reflect.Interface:
		v.Set(reflect.ValueOf(r.freeForm(path, node)))
	case v.Kind() == reflect.Struct, v.Kind() == reflect.Map:
		r.decodeSection(path, node, v)
	case v.Kind() == reflect.Slice:
		r.decodeList(path, node, v)
	case node.Kind != yaml.ScalarNode:
		r.add(path, "Expected a single value, not a list or a section.")
	default:
		text := strings.TrimSpace(r.substitute(path, node.Value))
		if text != "" {
			r.decodeScalar(path, text, v)
		}
	}
}

// freeForm reads a value whose form is another program's business. Its keys keep their case, and its scalars stay text.
func (r *report) freeForm(path string, node *yaml.Node) any {
	switch node = resolve(node); node.Kind {
	case yaml.MappingNode:
		entries := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			entries[pair[0].Value] = r.freeForm(path, pair[1])
		}
		return entries
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = r.freeForm(path, item)
		}
		return items
	}
	return r.substitute(path, node.Value)
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (r *report) decodeSection(path string, node *yaml.Node, v reflect.Value) {
	var entries map[string]yaml.Node // Decoding into a map applies YAML's merge keys.
	if node.Kind != yaml.MappingNode || node.Decode(&entries) != nil {
		r.add(path, "Expected settings of the form name: value, with an ordinary space after the colon.")
		return
	}
	keyLines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		keyLines[pair[0].Value] = pair[0].Line
	}
	var fields map[string]reflect.Value
	if v.Kind() == reflect.Struct {
		fields = fieldsOf(v)
	} else {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for _, typed := range slices.Sorted(maps.Keys(entries)) {
		key, value := resource.Fold(typed), entries[typed]
		if fields != nil {
			key = strings.ReplaceAll(key, "-", "_")
		} else if v.Type() == reflect.TypeFor[resource.RequiredTags]() {
			key = strings.TrimSpace(typed) // To a cloud, the case of a key matters.
		}
		at := join(path, key)
		earlier := r.lines[at]
		r.lines[at] = keyLines[typed]
		if r.lines[at] == 0 {
			r.lines[at] = value.Line
		}
		switch {
		case earlier != 0:
			r.add(at, "This is also set on line %d.", earlier)
		case fields == nil:
			element := reflect.New(v.Type().Elem()).Elem()
			r.decode(at, &value, element)
			v.SetMapIndex(reflect.ValueOf(key), element)
		case fields[key].IsValid():
			r.decode(at, &value, fields[key])
		default:
			r.add(at, "There is no such setting. Did you mean %q?",
				resource.Nearest(key, slices.Collect(maps.Keys(fields))))
		}
	}
}

// fieldsOf returns the fields of a struct by their names in the file.
func fieldsOf(v reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(v.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if name != "" && name != "-" {
			fields[name] = v.FieldByIndex(field.Index)
		}
	}
	return fields
}

// decodeList takes a lone value for a list of one.
func (r *report) decodeList(path string, node *yaml.Node, v reflect.Value) {
	items := node.Content
	if node.Kind == yaml.MappingNode {
		r.add(path, "Expected a list. Start each item with a hyphen.")
		return
	}
	if node.Kind == yaml.ScalarNode {
		items = []*yaml.Node{node}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		at, known := join(path, i), len(r.problems)
		r.lines[at] = item.Line
		r.decode(at, item, v.Index(i))
		// A section that only its variables leave empty is for the process that needs it to complain of.
		if v.Index(i).IsZero() && len(item.Content) == 0 && len(r.problems) == known {
			r.add(at, "This item is empty.")
		}
	}
}

// substitute replaces ${NAME} after the YAML is parsed, so that a variable's value is only ever text.
func (r *report) substitute(path, text string) string {
	if r.literal {
		return text
	}
	return variablePattern.ReplaceAllStringFunc(text, func(found string) string {
		if found == "$${" {
			return "${"
		}
		match := variableName.FindStringSubmatch(found)
		if match == nil {
			r.add(path, "Write an environment variable as ${NAME}, and a literal ${ as $${.")
			return ""
		}
		value := os.Getenv(match[1])
		if value == "" {
			r.unset[path] = match[1]
			if restriction.MatchString(path) {
				r.add(path, "A guardrail or a rule cannot be left empty by a variable.")
			}
		}
		return value
	})
}

func (r *report) decodeScalar(path, text string, v reflect.Value) {
	switch v.Interface().(type) {
	case string:
		v.SetString(text)
	case bool, *bool:
		word := yaml.Node{Kind: yaml.ScalarNode, Value: resource.Fold(text)}
		if word.Decode(v.Addr().Interface()) != nil {
			r.add(path, "Expected true or false, not %.80q.", text)
		}
	default:
		r.decodeAmount(path, resource.Fold(text), v)
	}
}

func (r *report) decodeAmount(path, text string, v reflect.Value) {
	limit := restriction.MatchString(path)
	if limit && text == "unlimited" {
		v.Set(reflect.ValueOf(Unlimited).Convert(v.Type()))
		return
	}
	var valid bool
	var expected string
	switch v.Interface().(type) {
	case time.Duration:
		d, err := resource.ParseDuration(path, text)
		v.SetInt(int64(d))
		valid = err == nil || slices.Contains([]string{"0", "0s", "0m", "0h", "0d"}, text)
		expected = "a length of time of up to ten years, such as 30s, 90m, 72h or 7d"
	case float64:
		f, err := strconv.ParseFloat(text, 64)
		v.SetFloat(f)
		valid, expected = err == nil && f >= 0 && !math.IsInf(f, 0), "an amount such as 1500 or 99.50"
	default:
		n, err := strconv.ParseInt(text, 10, v.Type().Bits())
		v.SetInt(n)
		valid, expected = err == nil && n >= 0, "a whole number that is not negative"
	}
	switch {
	case !valid:
		r.add(path, "Expected %s, not %.80q.", expected, text)
	case limit && v.IsZero() && strings.HasSuffix(path, ".approvals"):
		r.add(path, "Expected a number of people from 1 to %d.", maxApprovals)
	case limit && v.IsZero():
		r.add(path, "Zero could mean nothing at all or no limit. Write a larger value, or unlimited.")
	}
}
