package provider

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/rigger/rigger/internal/cloud"
)

// schemasIn returns the encoded schemas in one map of a provider's reply, by type.
func schemasIn(reply []byte, wanted field) map[string][]byte {
	schemas := map[string][]byte{}
	for entry := range each(reply, wanted) {
		schemas[textOf(entry, entryKey)] = fieldOf(entry, entryValue)
	}
	return schemas
}

func fieldsOfSchema(schema []byte) cloud.Fields { return fieldsOfBlock(fieldOf(schema, schemaBlock)) }

func fieldsOfBlock(block []byte) (fields cloud.Fields) {
	for number, whole := range split(block) {
		switch number {
		case blockAttributes:
			fields = append(fields, attributeOf(payload(whole)))
		case blockNested:
			fields = append(fields, nestedBlockOf(payload(whole)))
		}
	}
	return fields
}

func attributeOf(attribute []byte) *cloud.Field {
	is := func(flag field) bool { return numberOf(attribute, flag) != 0 }
	kind, _ := ctyjson.UnmarshalType(fieldOf(attribute, attributeType)) // Terraform reads the same.
	return &cloud.Field{
		Name: textOf(attribute, attributeName), Type: kind, Fields: asBlocks(kind),
		Required: is(attributeRequired), Optional: is(attributeOptional), Computed: is(attributeComputed),
		Sensitive: is(attributeSensitive), Deprecated: is(attributeDeprecated), WriteOnly: is(attributeWriteOnly),
	}
}

// asBlocks describes a list or a set of objects, which Terraform lets one write as blocks. Nothing says which of their
// attributes are required.
func asBlocks(kind cty.Type) (fields cloud.Fields) {
	if !kind.IsListType() && !kind.IsSetType() || !kind.ElementType().IsObjectType() {
		return nil
	}
	types := kind.ElementType().AttributeTypes()
	for _, name := range slices.Sorted(maps.Keys(types)) {
		kind := types[name]
		fields = append(fields, &cloud.Field{Name: name, Type: kind, Optional: true, Fields: asBlocks(kind)})
	}
	return fields
}

func nestedBlockOf(nested []byte) *cloud.Field {
	block := fieldOf(nested, nestedBlock)
	fields := fieldsOfBlock(block)
	kind := fields.Type()
	switch numberOf(nested, nestedMode) {
	case modeList:
		kind = cty.List(kind)
	case modeSet:
		kind = cty.Set(kind)
	case modeMap:
		kind = cty.Map(kind)
	}
	required := numberOf(nested, nestedMin) > 0
	return &cloud.Field{
		Name: textOf(nested, nestedName), Type: kind, IsBlock: true, Fields: fields,
		Required: required, Optional: !required, Deprecated: numberOf(block, blockDeprecated) != 0,
	}
}
