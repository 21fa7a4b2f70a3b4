package resource

import (
	"cmp"
	"regexp"
)

// Machine describes a cloud's virtual machines.
type Machine struct {
	Type string
	// SizePath is the attribute that a resize changes.
	SizePath    string         `yaml:"size_path"`
	SizePattern *regexp.Regexp `yaml:"size_pattern"`
	// StatePath says whether one runs. States turns its values into running, pending, stopping and stopped, where they differ.
	StatePath string `yaml:"state_path"`
	States    map[string]string
	// Restarting lists the attributes that the provider changes by stopping a machine and starting it again.
	Restarting []string
	// Disk leads through blocks to the type and size of its first disk, unless package price has a meter for the machine.
	Disk []string
}

// State returns a machine's state as drift shows it under PowerPath.
func (m Machine) State(object any) string {
	state := textIn(object, m.StatePath)
	return cmp.Or(m.States[state], state)
}

// Size returns a machine's type.
func (m Machine) Size(object any) string { return textIn(object, m.SizePath) }

// Instance reads a machine's attributes. It is in home unless they name a region.
func (v *Vendor) Instance(object any, home string) Instance {
	return Instance{Type: v.Machine.Size(object), Region: v.RegionOf(object, home), Power: PowerOf(v.Machine.State(object))}
}
