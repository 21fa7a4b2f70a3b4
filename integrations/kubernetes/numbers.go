package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rigger/rigger/client"
)

// Kubernetes holds a number as a 64-bit integer or else as a float, so its spelling is lost before the controller sees
// it: 1.10 has become 1.1. These functions keep that from reaching a module, or a reader of the status, unnoticed.

// floatDigits is how many digits a float is sure to keep.
const floatDigits = 15

// checkNumbers refuses an input whose number may not be what was written. found is nil for a new resource.
func (l *look) checkNumbers(ctx context.Context, found *client.Resource) error {
	if doubtful(l.spec.Inputs, &client.Shape{Kind: "string"}) == "" {
		return nil
	}
	blueprint, version := cmp.Or(l.spec.Blueprint, "aws-ec2"), "current"
	if found != nil {
		blueprint = found.Blueprint
	}
	if found != nil && !l.spec.Upgrade {
		version = found.BlueprintDigest
	}
	info, err := l.rigger.Blueprint(ctx, blueprint, version)
	if err != nil {
		return err
	}
	for _, input := range info.Variables {
		if number := doubtful(l.spec.Inputs[input.Name], input.Shape); number != "" {
			return &client.Error{
				Code: client.CodeInvalid, Field: "inputs." + input.Name, Hint: "Put it in quotes.",
				Message: fmt.Sprintf("Kubernetes has read a value of %s as the number %s, which may not be how it was written.", input.Name, number),
			}
		}
	}
	return nil
}

// doubtful returns a float within a value that stands for text, or that has more digits than a float keeps.
func doubtful(value any, shape *client.Shape) (found json.Number) {
	switch value := value.(type) {
	case json.Number:
		if _, err := value.Int64(); err != nil && (shape.Kind == "string" || !isShort(value)) {
			return value
		}
	case []any:
		for i, item := range value {
			found = cmp.Or(found, doubtful(item, partOf(shape, i, "")))
		}
	case map[string]any:
		for key, entry := range value {
			found = cmp.Or(found, doubtful(entry, partOf(shape, -1, key)))
		}
	}
	return found
}

// isShort reports whether a number is one that people write in so few digits that a float keeps them all.
func isShort(number json.Number) bool {
	nearest, _ := number.Float64()
	digits := strings.NewReplacer("-", "", ".", "").Replace(strconv.FormatFloat(nearest, 'f', -1, 64))
	return len(strings.TrimLeft(digits, "0")) <= floatDigits
}

// partOf returns the shape of an item or an entry. A shape without parts stands for all that is within it.
func partOf(whole *client.Shape, index int, key string) *client.Shape {
	at := slices.IndexFunc(whole.Attributes, func(a client.Attribute) bool { return a.Name == key })
	switch {
	case at >= 0:
		return &whole.Attributes[at].Shape
	case 0 <= index && index < len(whole.Items):
		return &whole.Items[index]
	}
	return cmp.Or(whole.Element, whole)
}

// forStatus returns outputs in which a number that Kubernetes would round is text.
func forStatus(value any) any {
	switch value := value.(type) {
	case json.Number:
		if _, err := value.Int64(); err != nil && !survivesFloat(value) {
			return value.String()
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = forStatus(item)
		}
		return items
	case map[string]any:
		entries := map[string]any{}
		for key, entry := range value {
			entries[key] = forStatus(entry)
		}
		return entries
	}
	return value
}

// survivesFloat takes a number as Terraform writes it.
func survivesFloat(number json.Number) bool {
	nearest, _ := number.Float64()
	return strconv.FormatFloat(nearest, 'f', -1, 64) == number.String()
}
