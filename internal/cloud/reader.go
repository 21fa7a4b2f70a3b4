package cloud

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Reader is a Terraform provider that is asked directly, in one region, and changes nothing. Objects are spelt as in a
// state, with numbers as json.Number. It is safe for concurrent use.
type Reader interface {
	// Types lists every resource type, in order.
	Types() []string
	// Schema returns the fields of a type, or nil if there is no such type.
	Schema(objectType string) Fields
	// ListArguments returns the arguments that a listing of a type needs, if it can be listed.
	ListArguments(objectType string) (required []string, listable bool)

	List(ctx context.Context, objectType string, arguments map[string]any) ([]map[string]any, error)
	// Import returns nil if nothing has the id.
	Import(ctx context.Context, objectType, id string) (*Imported, error)
	Validate(ctx context.Context, objectType string, config map[string]any) ([]Complaint, error)
	// Plan returns an object as a configuration would leave it. Without prior, that is a new one.
	Plan(
		ctx context.Context, objectType string, prior *Imported, proposed, config map[string]any,
	) (map[string]any, []Complaint, error)
}

// Imported is an object as Terraform has it after an import.
type Imported struct {
	Values map[string]any
	// Private and Identity are the provider's own, and go back to it with the values.
	Private, Identity []byte
}

// Unknown stands for a value that only an apply tells.
type Unknown struct{}

// Complaint is a provider's objection to a configuration. Attribute is the last name in its path, if it has one.
type Complaint struct{ Attribute, Text string }

// Field is an attribute or a nested block.
type Field struct {
	Name string
	Type cty.Type

	Required, Optional, Computed, Sensitive, Deprecated, WriteOnly bool
	// IsBlock marks a nested block. Fields is set for one, and for an attribute that can be written as blocks.
	IsBlock bool
	Fields  Fields
}

// Fields describes an object or a block.
type Fields []*Field

// Named returns one field, or nil.
func (f Fields) Named(name string) *Field {
	at := slices.IndexFunc(f, func(field *Field) bool { return field.Name == name })
	if at >= 0 {
		return f[at]
	}
	return nil
}

// Type is that of the whole object.
func (f Fields) Type() cty.Type {
	types := map[string]cty.Type{}
	for _, field := range f {
		types[field.Name] = field.Type
	}
	return cty.Object(types)
}

// IsZero reports whether a value says nothing: it is null, false, 0 or empty, or holds only blocks that say nothing.
func IsZero(value any) bool {
	switch value := value.(type) {
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool {
			block, isBlock := item.(map[string]any)
			return !isBlock || slices.ContainsFunc(slices.Collect(maps.Values(block)), func(inner any) bool {
				return !IsZero(inner)
			})
		})
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == false || value == "" || value == json.Number("0") || value == 0.0
}
