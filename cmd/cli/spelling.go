package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/wire"
	"github.com/rigger/rigger/internal/yaml"
)

// The API reads a value by its input's type, but JSON cannot tell it two things: that text came from a command line,
// and how YAML spelt a boolean. Only for those does the command line look up the types itself.

// readInputs gives a request the inputs of the flags.
func (a *app) readInputs(ctx context.Context, flags inputFlags, request *client.Request) (err error) {
	request.SensitiveInputs = flags.secrets()
	request.Inputs, request.References, err = flags.read(ctx, a.in)
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Values(request.Inputs)), readsAsJSON) {
		return err
	}
	variables, err := a.variablesFor(ctx, *request)
	for _, variable := range variables {
		if value, given := request.Inputs[variable.Name]; given {
			request.Inputs[variable.Name] = readFor(variable, value)
		}
	}
	return err
}

func readsAsJSON(value any) bool {
	text, isText := value.(string)
	return isText && blueprint.AsJSON(text) != any(text)
}

// readFor returns what a flag's value means to an input.
func readFor(variable client.Variable, value any) any {
	return blueprint.Typed(wire.As[resource.Variable](variable), value)
}

// keepSpelling lets a file's True stay as it is, where an input takes text.
func (a *app) keepSpelling(ctx context.Context, one *declaration) error {
	capitalised := false
	exact.MapLeaves(one.Inputs, func(leaf any) any {
		truth, isTruth := leaf.(yaml.Truth)
		capitalised = capitalised || isTruth && truth != "true" && truth != "false"
		return leaf
	})
	if !capitalised {
		return nil
	}
	variables, err := a.variablesFor(ctx, client.Request{Name: one.Name, Blueprint: one.Blueprint, Upgrade: one.Upgrade})
	for _, variable := range variables {
		if value, given := one.Inputs[variable.Name]; given {
			one.Inputs[variable.Name] = withSpelling(value, variable.Shape)
		}
	}
	return err
}

// withSpelling returns a value from YAML with each boolean as it was spelt, wherever the shape wants text.
func withSpelling(value any, shape *client.Shape) any {
	switch value := value.(type) {
	case yaml.Truth:
		if shape.Kind == "string" {
			return string(value)
		}
	case []any:
		for i, item := range value {
			value[i] = withSpelling(item, shape.Item(i))
		}
	case map[string]any:
		for key, entry := range value {
			value[key] = withSpelling(entry, shape.Entry(key))
		}
	}
	return value
}

func (a *app) variablesFor(ctx context.Context, request client.Request) ([]client.Variable, error) {
	info, err := a.versionFor(ctx, request)
	if err != nil {
		return nil, err
	}
	variables := info.Variables
	for _, variable := range info.Variables {
		for _, name := range variable.OtherNames {
			variable.Name = name
			variables = append(variables, variable)
		}
	}
	return variables, nil
}
