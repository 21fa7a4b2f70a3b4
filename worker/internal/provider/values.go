package provider

import (
	"encoding/json"
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/rigger/rigger/internal/cloud"
)

// encode returns an object as a DynamicValue. What it lacks is null, or no blocks.
func encode(fields cloud.Fields, object map[string]any) ([]byte, error) {
	text, err := json.Marshal(withBlocks(fields, object))
	if err != nil {
		return nil, err
	}
	kind := fields.Type()
	value, err := ctyjson.Unmarshal(text, kind)
	if err != nil {
		return nil, err
	}
	packed, err := msgpack.Marshal(value, kind)
	return message{valuePacked: packed}.bytes(), err
}

func withBlocks(fields cloud.Fields, object map[string]any) map[string]any {
	whole := maps.Clone(object)
	for _, field := range fields {
		if object == nil || !field.IsBlock || !field.Type.IsListType() && !field.Type.IsSetType() {
			continue
		}
		given, _ := object[field.Name].([]any)
		blocks := make([]any, len(given))
		for i, item := range given {
			block, _ := item.(map[string]any)
			blocks[i] = withBlocks(field.Fields, block)
		}
		whole[field.Name] = blocks
	}
	return whole
}

// decode reads a DynamicValue. It returns nil for a null one.
func decode(fields cloud.Fields, dynamic []byte) (map[string]any, error) {
	if len(dynamic) == 0 {
		return nil, nil
	}
	value, err := msgpack.Unmarshal(fieldOf(dynamic, valuePacked), fields.Type())
	if err != nil {
		return nil, err
	}
	object, _ := plain(value).(map[string]any)
	return object, nil
}

func plain(value cty.Value) any {
	switch kind := value.Type(); {
	case !value.IsKnown():
		return cloud.Unknown{}
	case value.IsNull():
		return nil
	case kind == cty.String:
		return value.AsString()
	case kind == cty.Bool:
		return value.True()
	case kind == cty.Number:
		return json.Number(value.AsBigFloat().Text('f', -1))
	case kind.IsMapType() || kind.IsObjectType():
		entries := map[string]any{}
		for key, item := range value.AsValueMap() {
			entries[key] = plain(item)
		}
		return entries
	}
	items := []any{}
	for _, item := range value.AsValueSlice() {
		items = append(items, plain(item))
	}
	return items
}

// settingsOf reads a provider block that holds only constants.
func settingsOf(block []byte) (map[string]any, error) {
	file, diags := hclsyntax.ParseConfig(block, "provider", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	return constantsOf(file.Body.(*hclsyntax.Body).Blocks[0].Body), nil
}

func constantsOf(body *hclsyntax.Body) map[string]any {
	settings := map[string]any{}
	for name, attribute := range body.Attributes {
		value, _ := attribute.Expr.Value(nil)
		settings[name] = plain(value)
	}
	for _, block := range body.Blocks {
		settings[block.Type] = []any{constantsOf(block.Body)}
	}
	return settings
}
