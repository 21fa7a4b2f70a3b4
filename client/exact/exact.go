// Package exact holds the one form that a value has inside Rigger, on its way to Terraform and back: nil, bool,
// string, json.Number, []any or map[string]any. A number is its digits, and never passes through a float.
package exact

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// Unmarshal is json.Unmarshal, except that a number for which the target has no type keeps its digits.
func Unmarshal(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("text follows the JSON value")
	}
	return nil
}

// Spelt returns what somebody wrote as a number. Where JSON has no such spelling, as for 0755, it is text, which an
// input of numbers reads too.
func Spelt(number string) any {
	if json.Valid([]byte(number)) {
		return json.Number(number)
	}
	return number
}

// Float returns a number for arithmetic, such as a price's. What does not read as one is zero.
func Float(value any) float64 {
	nearest, _ := strconv.ParseFloat(fmt.Sprint(value), 64)
	return nearest
}

// Floats returns a copy of a value with the nearest float in place of each number. It is for comparing, never for
// passing on.
func Floats(value any) any {
	return MapLeaves(value, func(leaf any) any {
		if _, isNumber := leaf.(json.Number); isNumber {
			return Float(leaf)
		}
		return leaf
	})
}

// ForFloats returns a copy of a value for a program that holds numbers as floats. Those that it would round are text.
func ForFloats(value any) any {
	return MapLeaves(value, func(leaf any) any {
		number, isNumber := leaf.(json.Number)
		if isNumber && strconv.FormatFloat(Float(number), 'f', -1, 64) != number.String() {
			return number.String()
		}
		return leaf
	})
}

// MapLeaves returns a copy of a value in which change has replaced all that is neither a list nor a map.
func MapLeaves(value any, change func(leaf any) any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = MapLeaves(item, change)
		}
		return items
	case map[string]any:
		entries := make(map[string]any, len(value))
		for key, entry := range value {
			entries[key] = MapLeaves(entry, change)
		}
		return entries
	}
	return change(value)
}
