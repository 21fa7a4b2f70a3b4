package blueprint

import (
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// pin is the version of one member, in an archive.
type pin struct {
	Digest string `json:"digest"`
	// Label is no part of the stack's digest.
	Label string `json:"label,omitempty"`
}

// pinNew returns the pinner of a new stack.
func pinNew(find Finder) pinner {
	// A blueprint that several members name is found once, so that they agree even while it is being published.
	earlier := map[[2]string]*member{}
	return func(m *member) (err error) {
		name, version := resource.Fold(m.spec.Blueprint), resource.Fold(m.spec.Version)
		same := earlier[[2]string{name, version}]
		switch {
		case name == "":
			return manifestError(m.line, "The member %s needs a blueprint.", m.key)
		case find == nil:
			return manifestError(m.line, "A stack cannot be read here, where there are no blueprints for its members.")
		case same != nil:
			m.pin, m.label = same.pin, same.label
			return nil
		}
		m.pin, m.label, err = find(name, version)
		line := m.lineOf("blueprint")
		switch {
		case err != nil && version != "":
			return atLine(m.lineOf("version"), err)
		case err != nil:
			return atLine(line, err)
		case m.pin.IsStack():
			return manifestError(line, "%s is a stack, and so cannot be a member of another.", name).
				WithHint("List its members here instead.")
		case m.pin.Manifest.Unlisted:
			return manifestError(line, "%s is unlisted, so no new resource can be made from it.", name)
		}
		earlier[[2]string{name, version}] = m
		return nil
	}
}

// pinStored returns the pinner of a stored stack, which holds its members' blueprints and so opens by itself.
func pinStored(stored archive) pinner {
	opened := map[string]*Blueprint{}
	return func(m *member) (err error) {
		pinned := stored.Pins[m.key]
		if opened[pinned.Digest] == nil {
			its := stored.Pinned[pinned.Digest]
			opened[pinned.Digest], err = assemble(its, pinStored(its), nil)
		}
		if err != nil {
			return fmt.Errorf("reading the member %s of a stored stack: %w", m.key, err)
		}
		m.pin, m.label = opened[pinned.Digest], pinned.Label
		return nil
	}
}

// pins returns the version of each member, by key.
func (b *Blueprint) pins() map[string]pin {
	pins := map[string]pin{}
	for _, m := range b.members {
		pins[m.key] = pin{m.pin.Digest, m.label}
	}
	return pins
}

// pinned returns the members' blueprints, by digest.
func (b *Blueprint) pinned() map[string]*Blueprint {
	pinned := map[string]*Blueprint{}
	for _, m := range b.members {
		pinned[m.pin.Digest] = m.pin
	}
	return pinned
}

// Modules returns, once each, the versions whose modules some blueprints run. Those of a stack are the ones it pins.
func Modules(blueprints ...*Blueprint) (modules []*Blueprint) {
	candidates := slices.Clone(blueprints)
	for _, b := range blueprints {
		for _, m := range b.members {
			candidates = append(candidates, m.pin)
		}
	}
	listed := map[string]bool{}
	for _, b := range candidates {
		if !b.IsStack() && !listed[b.Digest] {
			modules = append(modules, b)
		}
		listed[b.Digest] = true
	}
	return modules
}

// size returns the bytes in the blueprint's files, and in those of its members' blueprints.
func (b *Blueprint) size() (bytes int) {
	for _, content := range b.Folder() {
		bytes += len(content)
	}
	for _, pinned := range b.pinned() {
		bytes += pinned.size()
	}
	return bytes
}
