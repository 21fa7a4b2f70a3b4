package blueprint

import (
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// Compare lists what differs between the ends of a route, with nothing counted yet.
func (r Route) Compare() resource.Comparison {
	c := comparer{from: r.Back[0], to: r.destination()}
	c.From = c.from.Digest
	c.inputs()
	c.outputs()
	c.addresses(r)
	c.members()
	return c.Comparison
}

type comparer struct {
	resource.Comparison
	from, to *Blueprint
}

// note adds a change of something, which has its Subject and its names.
func (c *comparer) note(of resource.VersionChange, difference resource.Difference, format string, args ...any) {
	of.Difference, of.Text = difference, fmt.Sprintf(format, args...)
	if of.Was == of.Name {
		of.Was = ""
	}
	c.Changes = append(c.Changes, of)
}

func (c *comparer) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

func (c *comparer) inputs() {
	renames := c.from.RenamesTo(c.to)
	var kept, went, came []string
	for _, before := range c.from.Variables {
		after := c.to.Variable(renames.Of(before.Name))
		if after != nil {
			kept = append(kept, after.Name)
			c.input(&before, after)
			continue
		}
		text := "is gone, so its value is dropped"
		if c.to.closedInput(renames.Of(before.Name)) == nil {
			went = append(went, before.Name)
		} else {
			text = "can no longer be set, so its value is dropped"
		}
		c.note(resource.VersionChange{Subject: resource.SubjectInput, Name: before.Name}, resource.DiffRemoved, "%s", text)
	}
	for _, after := range c.to.Variables {
		if slices.Contains(kept, after.Name) {
			continue
		}
		came = append(came, after.Name)
		text := "is new"
		if after.Required {
			text = "is new, and required"
		}
		c.note(resource.VersionChange{Subject: resource.SubjectInput, Name: after.Name}, resource.DiffAdded, "%s", text)
		source := c.to.renamedFrom(after.Name)
		if source != "" && source != c.from.renamedFrom(after.Name) && c.from.Variable(source) == nil {
			c.warn("%s is renamed from %s, which the version before does not take.", after.Name, source)
		}
	}
	if went != nil && came != nil {
		c.warn("%s went and %s came. If that is a rename, give the new input renamed_from in %s, "+
			"or an upgrade drops the value.", resource.Few(went), resource.Few(came), ManifestFile)
	}
	for _, name := range c.to.NamesPassedOn(c.from) {
		c.warn("The name %s passes to another input. Files and scripts that give it must change with the upgrade, "+
			"and a guardrail on it holds for both.", name)
	}
}

func (c *comparer) input(before, after *Variable) {
	of := resource.VersionChange{Subject: resource.SubjectInput, Name: after.Name, Was: before.Name}
	if before.Name != after.Name {
		c.note(of, resource.DiffRenamed, "was %s, whose value carries over", before.Name)
	}
	if before.Type != after.Type {
		c.note(of, resource.DiffType, "changes its type from %s to %s", before.Type, after.Type)
	}
	switch {
	case !before.Required && after.Required:
		c.note(of, resource.DiffRequired, "becomes required")
	case before.Required && !after.Required:
		c.note(of, resource.DiffRequired, "is no longer required")
	case before.Required || resource.SameJSON(before.anyDefault(), after.anyDefault()):
	case before.Sensitive || after.Sensitive:
		c.note(of, resource.DiffDefault, "changes its default")
	default:
		c.note(of, resource.DiffDefault, "changes its default from %.80s to %.80s",
			resource.JSONText(before.Default), resource.JSONText(after.Default))
	}
	c.sensitivity(of, before.Sensitive, after.Sensitive)
}

// anyDefault returns the default, of a sensitive variable too.
func (v *Variable) anyDefault() any {
	if v.preset {
		return v.Default
	}
	value, _ := fromCty(v.defaultValue) // It is a constant of the variable's type.
	return value
}

func (c *comparer) sensitivity(of resource.VersionChange, before, after bool) {
	switch {
	case after && !before:
		c.note(of, resource.DiffSensitive, "becomes sensitive")
	case before && !after:
		c.note(of, resource.DiffSensitive, "is no longer sensitive")
	}
}

func (c *comparer) outputs() {
	for _, before := range c.from.Outputs {
		of := resource.VersionChange{Subject: resource.SubjectOutput, Name: before.Name}
		after := c.to.Output(before.Name)
		if after == nil {
			c.note(of, resource.DiffRemoved, "is gone")
		} else {
			c.sensitivity(of, before.Sensitive, after.Sensitive)
		}
	}
	for _, after := range c.to.Outputs {
		if c.from.Output(after.Name) == nil {
			c.note(resource.VersionChange{Subject: resource.SubjectOutput, Name: after.Name}, resource.DiffAdded, "is new")
		}
	}
}

// Output returns the one with a name, or nil.
func (b *Blueprint) Output(name string) *Output {
	at := slices.IndexFunc(b.Outputs, func(output Output) bool { return output.Name == name })
	if at < 0 {
		return nil
	}
	return &b.Outputs[at]
}

func (c *comparer) addresses(route Route) {
	var kept, went []string
	for _, before := range c.from.Resources {
		from, to := route.block(before.Address)
		if to == nil {
			text := "is gone, so an upgrade deletes its objects"
			if slices.Contains(c.to.Addresses(), before.Address) {
				text, kept = "has other keys, so an upgrade replaces its objects", append(kept, before.Address)
			}
			went = append(went, before.Address)
			of := resource.VersionChange{Subject: resource.SubjectAddress, Name: before.Address}
			c.note(of, resource.DiffRemoved, "%s", text)
			continue
		}
		kept = append(kept, to.block())
		of := resource.VersionChange{Subject: resource.SubjectAddress, Name: to.block(), Was: before.Address}
		switch {
		case of.Name != of.Was:
			c.note(of, resource.DiffMoved, "was %s, whose objects carry over", of.Was)
		case !slices.Equal(from, to):
			c.note(of, resource.DiffMoved, "has other keys, and its objects carry over: %s becomes %s", from, to)
		}
		if from.objectType() != to.objectType() {
			c.warn("%s has another type than %s, and Rigger cannot take such a move back.", of.Name, of.Was)
		}
	}
	for _, after := range c.to.Resources {
		if !slices.Contains(kept, after.Address) {
			c.note(resource.VersionChange{Subject: resource.SubjectAddress, Name: after.Address}, resource.DiffAdded, "is new")
		}
	}
	if went != nil {
		c.warn("No moved block keeps the objects of %s, so an upgrade deletes them.", resource.Few(went))
	}
}
