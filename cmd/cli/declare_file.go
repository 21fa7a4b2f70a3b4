package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

const maxDeclarations = 200 // Limit: resources in a file for apply -f.

// declaration is one resource of a file.
type declaration struct {
	Name string `json:"name"`
	client.Desired
	// InputsFromEnv names, by input, the variable that holds its value.
	InputsFromEnv map[string]string `json:"inputs_from_env"`
	line          int
}

// readDeclarations reads a file, and leaves alone the environment variables that it names.
func (a *app) readDeclarations(ctx context.Context, path string) ([]*declaration, error) {
	read := func() (string, error) { return readFile(path) }
	if path == "-" {
		read = func() (string, error) { return readText(a.in) }
	}
	text, err := interruptible(ctx, read)
	var all []*declaration
	if err == nil {
		all, err = parseDeclarations(text)
	}
	if err != nil && ctx.Err() == nil {
		return nil, badFile(path, err)
	}
	return all, err
}

func badFile(path string, cause error) error {
	return resource.Invalid("file", "%s: %s.", path,
		strings.TrimSuffix(strings.Join(strings.Fields(cause.Error()), " "), "."))
}

// parseDeclarations reads documents that each hold a resource or a list of them.
func parseDeclarations(text string) (all []*declaration, _ error) {
	documents, err := yaml.Documents([]byte(text + "\n"))
	if err != nil {
		return nil, err
	}
	var nodes []*yaml.Node
	for _, document := range documents {
		entries := document.Content
		if entries[0].Kind == yaml.SequenceNode {
			entries = entries[0].Content
		}
		nodes = append(nodes, entries...)
	}
	if len(nodes) == 0 || len(nodes) > maxDeclarations {
		return nil, fmt.Errorf("it declares %d resources, and must have 1 to %d", len(nodes), maxDeclarations)
	}
	for _, node := range nodes {
		one, err := parseDeclaration(node)
		if err == nil && slices.ContainsFunc(all, func(other *declaration) bool { return other.Name == one.Name }) {
			err = fmt.Errorf("%s is declared twice", one.Name)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", node.Line, err)
		}
		one.line = node.Line
		all = append(all, one)
	}
	return all, nil
}

func parseDeclaration(node *yaml.Node) (one *declaration, err error) {
	fields, ok := yaml.Value(node).(map[string]any)
	if !ok {
		return nil, errors.New("expected fields of the form name: value, with an ordinary space after the colon")
	}
	known := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[declaration]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			known[name] = field.Type
		}
	}
	inputs, _ := fields["inputs"].(map[string]any)
	for name, value := range fields {
		// Only among inputs are there numbers and booleans.
		fields[name] = exact.MapLeaves(value, asWritten)
		switch kind := known[name]; {
		case kind == nil:
			return nil, fmt.Errorf("there is no field %.80q. Did you mean %q",
				name, resource.Nearest(resource.Fold(name), slices.Collect(maps.Keys(known))))
		case kind.Kind() == reflect.Bool || kind == reflect.TypeFor[*bool]():
			fields[name] = cmp.Or(map[string]any{"true": true, "false": false}[resource.Fold(fmt.Sprint(value))], fields[name])
		}
	}
	encoded, _ := json.Marshal(fields) // It holds only text and booleans.
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&one); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s cannot be a %s", strings.TrimPrefix(wrong.Field, "Desired."), wrong.Value)
		}
		return nil, err
	}
	one.Inputs = inputs
	one.Name, err = resource.ParseName(one.Name)
	return one, err
}

// readEnvironment adds the inputs that come from the environment, as secrets.
func (d *declaration) readEnvironment() error {
	for _, input := range slices.Sorted(maps.Keys(d.InputsFromEnv)) {
		if _, given := d.Inputs[input]; given {
			return fmt.Errorf("line %d: the input %s is given twice", d.line, input)
		}
		value, err := fromEnvironment(d.InputsFromEnv[input])
		if err != nil {
			return fmt.Errorf("line %d: the input %s cannot be read: %w", d.line, input, err)
		}
		if d.Inputs == nil {
			d.Inputs = map[string]any{}
		}
		d.Inputs[input] = value
		d.SensitiveInputs = append(d.SensitiveInputs, input)
	}
	return nil
}

func asWritten(leaf any) any {
	if leaf == nil {
		return nil
	}
	return fmt.Sprint(leaf)
}
