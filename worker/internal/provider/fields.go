package provider

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rigger/rigger/internal/cloud"
)

// The numbers in this file are those of the messages Schema.Block, Schema.Attribute and Schema.NestedBlock in tfplugin5.proto.

// schemasIn returns the encoded schemas in one map of a provider's reply, by type.
func schemasIn(reply []byte, wanted protowire.Number) map[string][]byte {
	schemas := map[string][]byte{}
	for number, entry := range fieldsOf(reply) {
		if number == wanted {
			schemas[string(fieldOf(entry, 1))] = fieldOf(entry, 2)
		}
	}
	return schemas
}

func fieldsOfSchema(schema []byte) cloud.Fields { return fieldsOfBlock(fieldOf(schema, 2)) }

func fieldsOfBlock(block []byte) (fields cloud.Fields) {
	for number, content := range fieldsOf(block) {
		switch number {
		case 2:
			fields = append(fields, attributeOf(content))
		case 3:
			fields = append(fields, nestedBlockOf(content))
		}
	}
	return fields
}

func attributeOf(message []byte) *cloud.Field {
	is := func(number protowire.Number) bool { return numberOf(message, number) != 0 }
	field := &cloud.Field{
		Name: string(fieldOf(message, 1)), Required: is(4), Optional: is(5), Computed: is(6), Sensitive: is(7), Deprecated: is(9), WriteOnly: is(10),
	}
	field.Type, _ = ctyjson.UnmarshalType(fieldOf(message, 2)) // Terraform reads the same.
	field.Fields = asBlocks(field.Type)
	return field
}

// asBlocks describes a list or a set of objects, which Terraform lets one write as blocks. Nothing says which of their
// attributes are required.
func asBlocks(kind cty.Type) (fields cloud.Fields) {
	if !kind.IsListType() && !kind.IsSetType() || !kind.ElementType().IsObjectType() {
		return nil
	}
	types := kind.ElementType().AttributeTypes()
	for _, name := range slices.Sorted(maps.Keys(types)) {
		fields = append(fields, &cloud.Field{Name: name, Type: types[name], Optional: true, Fields: asBlocks(types[name])})
	}
	return fields
}

func nestedBlockOf(message []byte) *cloud.Field {
	block := fieldOf(message, 2)
	field := &cloud.Field{
		Name: string(fieldOf(message, 1)), IsBlock: true, Fields: fieldsOfBlock(block),
		Required: numberOf(message, 4) > 0, Optional: numberOf(message, 4) == 0, Deprecated: numberOf(block, 6) != 0,
	}
	field.Type = field.Fields.Type()
	if collection, many := map[uint64]func(cty.Type) cty.Type{2: cty.List, 3: cty.Set, 4: cty.Map}[numberOf(message, 3)]; many {
		field.Type = collection(field.Type)
	}
	return field
}

// numberOf returns an integer or a flag in a well-formed message, or 0.
func numberOf(message []byte, wanted protowire.Number) uint64 {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			break
		} else if number == wanted && kind == protowire.VarintType {
			value, _ := protowire.ConsumeVarint(message[protowire.SizeTag(number):])
			return value
		}
		message = message[size:]
	}
	return 0
}
