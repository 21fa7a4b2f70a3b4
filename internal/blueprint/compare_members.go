package blueprint

import (
	"maps"
	"reflect"
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

func (c *comparer) members() {
	var went []string
	for _, before := range c.from.members {
		of := resource.VersionChange{Subject: resource.SubjectMember, Name: before.key}
		after := c.to.member(before.key)
		switch {
		case after == nil:
			went = append(went, before.key)
			c.note(of, resource.DiffRemoved, "is gone, so an upgrade destroys it")
		case after.pin.Name != before.pin.Name:
			c.note(of, resource.DiffType, "changes its blueprint from %s to %s", before.pin.Name, after.pin.Name)
			c.warn("An upgrade destroys those objects of %s that %s has no address for, data and all.",
				before.key, after.pin.Name)
		default:
			c.member(of, before, after)
		}
	}
	for _, after := range c.to.members {
		if c.from.member(after.key) == nil {
			of := resource.VersionChange{Subject: resource.SubjectMember, Name: after.key}
			c.note(of, resource.DiffAdded, "is new, from %s %s", after.pin.Name, after.info().Version)
		}
	}
	if went != nil {
		c.warn("An upgrade destroys %s, data and all. A member cannot be renamed.", resource.Few(went))
	}
}

func (c *comparer) member(of resource.VersionChange, before, after *member) {
	if before.pin.Digest != after.pin.Digest {
		c.note(of, resource.DiffMoved, "moves from %s to %s of %s",
			before.info().Version, after.info().Version, after.pin.Name)
	}
	switch {
	case sameFormula(before.when, after.when):
	case after.when == nil:
		c.note(of, resource.DiffRequired, "is no longer optional")
	default:
		c.note(of, resource.DiffRequired, "has a new condition, and an upgrade destroys it where that is false")
	}
	var changed []string
	for _, m := range []*member{before, after} {
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(m.inputs)), maps.Keys(m.references)) {
			sameSource := before.references[name].Source == after.references[name].Source
			if !sameSource || !sameFormula(before.inputs[name], after.inputs[name]) {
				changed = append(changed, name)
			}
		}
	}
	if changed != nil {
		c.note(of, resource.DiffDefault, "is given something else for %s", resource.Few(resource.Distinct(changed)))
	}
}

func sameFormula(a, b *formula) bool {
	return a == b || a != nil && b != nil && reflect.DeepEqual(a.written, b.written)
}
