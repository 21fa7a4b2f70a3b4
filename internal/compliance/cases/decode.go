package cases

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
)

// decode fills into from a value that yaml.Value gave. It refuses a key that into lacks, since a case that is misread
// could pass for the wrong reason. What the value leaves out stays as it is, in a map too.
func decode(path string, value any, into reflect.Value) error {
	entries, isMap := value.(map[string]any)
	items, isList := value.([]any)
	switch kind := into.Kind(); {
	case kind == reflect.Interface:
		into.Set(reflect.ValueOf([]any{value}))
	case (kind == reflect.Struct || kind == reflect.Map) && !isMap && value != nil:
		return fmt.Errorf("%s: expected keys with values", path)
	case kind == reflect.Struct:
		return decodeFields(path, entries, into)
	case kind == reflect.Map:
		return decodeValues(path, entries, into)
	case value == nil:
		into.SetZero()
	case kind == reflect.Slice && isList:
		return decodeItems(path, items, into)
	case kind == reflect.Slice:
		return decodeItems(path, []any{value}, into)
	case isMap || isList:
		return fmt.Errorf("%s: expected a single value", path)
	default:
		return decodeScalar(path, strings.TrimSpace(fmt.Sprint(value)), into)
	}
	return nil
}

func decodeFields(path string, entries map[string]any, into reflect.Value) error {
	fields := map[string]reflect.Value{}
	for field, value := range into.Fields() {
		fields[field.Tag.Get("case")] = value
	}
	var seen []string
	for _, typed := range slices.Sorted(maps.Keys(entries)) {
		key := strings.ReplaceAll(resource.Fold(typed), "-", "_")
		at := strings.TrimPrefix(path+"."+key, ".")
		switch {
		case !fields[key].IsValid():
			return fmt.Errorf("%.200s: there is no such key; the nearest is %q", at,
				resource.Nearest(key, slices.Sorted(maps.Keys(fields))))
		case slices.Contains(seen, key):
			return fmt.Errorf("%s: this is set twice", at)
		}
		seen = append(seen, key)
		if err := decode(at, entries[typed], fields[key]); err != nil {
			return err
		}
	}
	return nil
}

// decodeValues gives the values the form that they have in a plan.
func decodeValues(path string, entries map[string]any, into reflect.Value) error {
	values := map[string]any{}
	maps.Copy(values, into.Interface().(map[string]any))
	text, err := json.Marshal(entries)
	if err == nil && entries != nil {
		err = exact.Unmarshal(text, &values)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	into.Set(reflect.ValueOf(values))
	return nil
}

func decodeItems(path string, items []any, into reflect.Value) error {
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		at := fmt.Sprintf("%s.%d", path, i)
		if item == nil {
			return fmt.Errorf("%s: this item is empty", at)
		}
		if err := decode(at, item, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeScalar(path, text string, into reflect.Value) error {
	if into.Kind() == reflect.String {
		into.SetString(text)
		return nil
	}
	truth, err := strconv.ParseBool(resource.Fold(text))
	if err != nil {
		return fmt.Errorf("%s: expected true or false, not %.80q", path, text)
	}
	into.SetBool(truth)
	return nil
}
