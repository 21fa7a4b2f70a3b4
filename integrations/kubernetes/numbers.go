package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/client/exact"
)

// Kubernetes holds a number as a 64-bit integer or else as a float, so its spelling is lost before the controller sees
// it: 1.10 has become 1.1. These functions keep that from reaching a module, or a reader of the status, unnoticed.

// floatDigits is how many digits a float is sure to keep.
const floatDigits = 15

// checkNumbers refuses an input whose number may not be what was written. found is nil for a new resource.
func (l *look) checkNumbers(ctx context.Context, found *client.Resource) error {
	// Text at every depth is the strictest reading, so what passes it needs no blueprint.
	allText := &client.Shape{Kind: "string"}
	allText.Element = allText
	if doubtful(l.spec.Inputs, allText) == "" {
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
		for _, name := range append([]string{input.Name}, input.OtherNames...) {
			number := doubtful(l.spec.Inputs[name], input.Shape)
			if number == "" {
				continue
			}
			return &client.Error{
				Code: client.CodeInvalid, Field: "inputs." + name, Hint: "Put it in quotes.",
				Message: fmt.Sprintf("Kubernetes has read a value of %s as the number %s, which may not be how it was written.",
					name, number),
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
			found = cmp.Or(found, doubtful(item, shape.Item(i)))
		}
	case map[string]any:
		for key, entry := range value {
			found = cmp.Or(found, doubtful(entry, shape.Entry(key)))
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

// forStatus returns outputs in which a number that Kubernetes would round is text.
func forStatus(outputs any) any {
	return exact.MapLeaves(outputs, func(leaf any) any {
		number, _ := leaf.(json.Number)
		if _, err := number.Int64(); err == nil {
			return leaf
		}
		return exact.ForFloats(leaf)
	})
}
