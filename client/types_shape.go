package client

import "cmp"

// Shape is a Terraform type, in the parts that a form is built from.
type Shape struct {
	Kind       string      `json:"kind" enum:"string,number,bool,any,list,set,map,object,tuple"`
	Element    *Shape      `json:"element,omitempty" doc:"Of a list, a set or a map."`
	Items      []Shape     `json:"items,omitempty" doc:"Of a tuple."`
	Attributes []Attribute `json:"attributes,omitempty" doc:"Of an object, in the order of the module."`
}

// Attribute is one attribute of an object type.
type Attribute struct {
	Name     string `json:"name"`
	Shape    Shape  `json:"shape"`
	Optional bool   `json:"optional,omitempty"`
	Default  any    `json:"default,omitempty" doc:"What it is when left out. Not shown for a sensitive input."`
}

// Item returns the shape of an item of a list, a set or a tuple. Where there is no such part, it is that of any value.
func (s *Shape) Item(index int) *Shape {
	if index < len(s.Items) {
		return &s.Items[index]
	}
	return cmp.Or(s.Element, &Shape{Kind: "any"})
}

// Entry is Item for a map or an object.
func (s *Shape) Entry(key string) *Shape {
	for _, attribute := range s.Attributes {
		if attribute.Name == key {
			return &attribute.Shape
		}
	}
	return cmp.Or(s.Element, &Shape{Kind: "any"})
}
