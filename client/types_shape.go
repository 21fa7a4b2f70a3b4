package client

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
