package resource

// Shape is a Terraform type, in the parts that a form is built from.
type Shape struct {
	Kind       string      `json:"kind"`
	Element    *Shape      `json:"element,omitempty"`
	Items      []Shape     `json:"items,omitempty"`
	Attributes []Attribute `json:"attributes,omitempty"`
}

// Attribute is one attribute of an object type.
type Attribute struct {
	Name     string `json:"name"`
	Shape    Shape  `json:"shape"`
	Optional bool   `json:"optional,omitempty"`
	Default  any    `json:"default,omitempty"`
}
