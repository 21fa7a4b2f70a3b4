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
	fields := asBlocks(kind)
	object := fieldOf(attribute, attributeObject6)
	if object != nil {
		for inner := range each(object, objectAttributes) {
			fields = append(fields, attributeOf(inner))
		}
		kind = collectionOf(fields.Type(), numberOf(object, objectMode))
	}
	return &cloud.Field{
		Name: textOf(attribute, attributeName), Type: kind, Fields: fields,
		Required: is(attributeRequired), Optional: is(attributeOptional), Computed: is(attributeComputed),
		Sensitive: is(attributeSensitive), Deprecated: is(attributeDeprecated),
		WriteOnly: is(attributeWriteOnly5) || is(attributeWriteOnly6),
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
	kind := collectionOf(fields.Type(), numberOf(nested, nestedMode))
	required := numberOf(nested, nestedMin) > 0
	return &cloud.Field{
		Name: textOf(nested, nestedName), Type: kind, IsBlock: true, Fields: fields,
		Required: required, Optional: !required, Deprecated: numberOf(block, blockDeprecated) != 0,
	}
}

func collectionOf(object cty.Type, mode uint64) cty.Type {
	switch mode {
	case modeList:
		return cty.List(object)
	case modeSet:
		return cty.Set(object)
	case modeMap:
		return cty.Map(object)
	}
	return object
}
