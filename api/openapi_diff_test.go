package api

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// node is an object in an OpenAPI document. Whatever is absent reads as empty.
type node map[string]any

func asNode(value any) node {
	object, _ := value.(map[string]any)
	return object
}

func (n node) at(keys ...string) node {
	for _, key := range keys {
		n = asNode(n[key])
	}
	return n
}

// list reads a single value as a list of one.
func (n node) list(key string) []any {
	if values, ok := n[key].([]any); ok || n[key] == nil {
		return values
	}
	return []any{n[key]}
}

// comparison finds the changes that break a client written for an older document.
type comparison struct {
	older, newer node
	// visited keeps a schema that contains itself from being followed for ever.
	visited map[string]bool
	breaks  []string
}

func breakingChanges(older, newer node) []string {
	c := &comparison{older: older, newer: newer, visited: map[string]bool{}}
	for _, path := range slices.Sorted(maps.Keys(older.at("paths"))) {
		for _, method := range slices.Sorted(maps.Keys(older.at("paths", path))) {
			c.operation(strings.ToUpper(method)+" "+path, older.at("paths", path, method), newer.at("paths", path, method))
		}
	}
	return c.breaks
}

func (c *comparison) check(broken bool, at, format string, args ...any) bool {
	if broken {
		c.breaks = append(c.breaks, at+": "+fmt.Sprintf(format, args...))
	}
	return broken
}

func (c *comparison) operation(at string, older, newer node) {
	if c.check(newer == nil, at, "is gone") {
		return
	}
	c.check(older["operationId"] != newer["operationId"], at, "has another operationId")
	c.schema(at+" parameters", parameters(older), parameters(newer), true)
	c.check(newer.at("requestBody")["required"] == true && older.at("requestBody")["required"] != true, at, "now requires a body")
	c.content(at+" request", older.at("requestBody"), newer.at("requestBody"), true)
	for status := range older.at("responses") {
		before, after := older.at("responses", status), newer.at("responses", status)
		if c.check(after == nil, at, "no longer answers %s", status) {
			continue
		}
		c.content(at+" "+status, before, after, false)
		for header := range before.at("headers") {
			c.check(after.at("headers", header) == nil, at, "no longer sends %s", header)
		}
	}
}

// parameters describes an operation's parameters as the schema of one object.
func parameters(operation node) node {
	properties, required := map[string]any{}, []any{}
	for _, value := range operation.list("parameters") {
		parameter := asNode(value)
		name := fmt.Sprint(parameter["in"], ":", parameter["name"])
		properties[name] = parameter["schema"]
		if parameter["required"] == true {
			required = append(required, name)
		}
	}
	return node{"properties": properties, "required": required}
}

func (c *comparison) content(at string, older, newer node, sent bool) {
	for media := range older.at("content") {
		if !c.check(newer.at("content", media) == nil, at, "is no longer %s", media) {
			c.schema(at, older.at("content", media, "schema"), newer.at("content", media, "schema"), sent)
		}
	}
}

func resolve(document, schema node) node {
	if ref, ok := schema["$ref"].(string); ok {
		return document.at(strings.Split(ref, "/")[1:]...)
	}
	return schema
}

// schema requires that the server still takes all that a client sent, and returns nothing that it could not read.
// A reply may gain fields and values of an enumeration.
func (c *comparison) schema(at string, older, newer node, sent bool) {
	if older == nil && newer == nil {
		return
	}
	if older["$ref"] != nil {
		pair := fmt.Sprint(older["$ref"], newer["$ref"], sent)
		if c.visited[pair] {
			return
		}
		c.visited[pair] = true
	}
	older, newer = resolve(c.older, older), resolve(c.newer, newer)
	writer, reader := newer, older
	if sent {
		writer, reader = older, newer
		c.limits(at, older, newer)
	}
	c.check(!allows(reader.list("type"), writer.list("type")), at, "changes type from %v to %v", older["type"], newer["type"])
	c.check(reader["format"] != nil && reader["format"] != writer["format"], at, "changes format")
	c.check(!allows(newer.list("enum"), older.list("enum")) && (sent || older["enum"] != nil), at, "loses values")
	for _, name := range reader.list("required") {
		c.check(!slices.Contains(writer.list("required"), name), at, "changes whether %s is required", name)
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf", "not"} {
		c.check(!reflect.DeepEqual(older[keyword], newer[keyword]), at, "changes %s, which this test cannot judge", keyword)
	}
	for name := range older.at("properties") {
		if after := newer.at("properties", name); !c.check(after == nil, at, "loses %s", name) {
			c.schema(at+"."+name, older.at("properties", name), after, sent)
		}
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		c.schema(at+"[]", older.at(keyword), newer.at(keyword), sent)
	}
}

// allows reports whether one list of choices includes another. An empty list allows anything.
func allows(wider, narrower []any) bool {
	return len(wider) == 0 || len(narrower) > 0 && !slices.ContainsFunc(narrower, func(v any) bool { return !slices.Contains(wider, v) })
}

func (c *comparison) limits(at string, older, newer node) {
	for keyword, value := range newer {
		after, _ := value.(float64)
		before, limited := older[keyword].(float64)
		switch lower := strings.TrimPrefix(strings.ToLower(keyword), "exclusive"); {
		case strings.HasPrefix(lower, "max"):
			c.check(!limited || after < before, at, "tightens %s", keyword)
		case strings.HasPrefix(lower, "min"):
			c.check(!limited || after > before, at, "tightens %s", keyword)
		case keyword == "pattern", keyword == "additionalProperties" && value == false:
			c.check(!reflect.DeepEqual(older[keyword], value), at, "tightens %s", keyword)
		}
	}
	c.check(older["default"] != nil && !reflect.DeepEqual(older["default"], newer["default"]), at, "changes its default")
}
