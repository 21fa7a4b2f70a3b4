package main

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

func settings(p *page) {
	p.say("# Settings")
	p.say("These are the keys of `rigger.yaml`. [Configuration](../operators/configuration.md) has an example.")
	p.keys(section{value: reflect.ValueOf(*config.Default())}, map[reflect.Type]string{})
}

func manifest(p *page) {
	p.say("# Manifest")
	p.say("These are the keys of `blueprint.yaml`. [Writing a blueprint](../platform/blueprints.md) has examples.")
	p.keys(section{value: reflect.ValueOf(blueprint.Manifest{})}, map[reflect.Type]string{})
}

// section is a mapping in a YAML file, with its defaults.
type section struct {
	path, about string
	value       reflect.Value
}

// keys writes a section's table, and then the sections within it. listed says where each struct was seen first.
func (p *page) keys(s section, listed map[reflect.Type]string) {
	if s.path != "" {
		p.say("## `%s`\n\n%s", s.path, s.about)
	}
	p.table("Key", "Default", "Meaning")
	for _, inner := range p.fields(s, listed) {
		p.keys(inner, listed)
	}
}

// fields writes a row for each key, and returns instead those that are sections of their own.
func (p *page) fields(s section, listed map[reflect.Type]string) (sections []section) {
	for field, value := range s.value.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if !field.IsExported() || key == "-" {
			continue
		}
		if field.Anonymous && listed[field.Type] != "" {
			p.row("Any other", "", "The keys of "+quoted(listed[field.Type])+".")
			continue
		}
		if field.Anonymous {
			sections = append(sections, p.fields(section{path: s.path, value: value}, listed)...)
			continue
		}

		name := s.value.Type().String() + "." + field.Name
		inner := within(strings.TrimPrefix(s.path+"."+key, "."), value)
		kind := inner.value.Type()
		switch {
		case kind.Kind() != reflect.Struct || kind == reflect.TypeFor[yaml.Node]():
			p.row(quoted(strings.TrimPrefix(s.path+"."+key, ".")), quoted(spelt(value)), p.sentence(name, p.comments[name]))
		case listed[kind] != "":
			p.row(quoted(inner.path), "", p.sentence(name, p.comments[name])+" It has the keys of "+quoted(listed[kind])+".")
		default:
			// A section's field needs no comment if its type has one.
			if p.comments[name] == "" {
				name = kind.String()
			}
			inner.about = p.sentence(name, p.comments[name])
			listed[kind] = inner.path
			sections = append(sections, inner)
		}
	}
	return sections
}

// within returns an item of a map or a list, and any other value as it is.
func within(path string, value reflect.Value) section {
	switch value.Kind() {
	case reflect.Map:
		return section{path: path + ".NAME", value: reflect.Zero(value.Type().Elem())}
	case reflect.Slice:
		return section{path: path + "[]", value: reflect.Zero(value.Type().Elem())}
	default:
		return section{path: path, value: value}
	}
}

func spelt(value reflect.Value) string {
	if value.IsZero() {
		return ""
	}
	switch value := value.Interface().(type) {
	case time.Duration:
		return resource.FormatDuration(value)
	case []string:
		return "[" + strings.Join(value, ", ") + "]"
	default:
		return fmt.Sprint(value)
	}
}
