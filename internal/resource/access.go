package resource

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Access is what decides what an instance may do and who may reach it, by path. A plan is blind to much of it: the
// provider takes whatever it finds for an argument that is not set. A path is absent while the cloud does not tell.
type Access map[string]any

// The paths of Access. Each is an attribute of a machine, so that it can go into ignore_changes.
const (
	ProfilePath          = "iam_instance_profile"
	SourceCheckPath      = "source_dest_check"
	ElasticAddressesPath = "public_ip"
	PublicAddressPath    = "associate_public_ip_address"
	IPv6AddressesPath    = "ipv6_addresses"
	InterfacesPath       = "network_interface"
	MetadataPrefix       = "metadata_options[0]."
)

// AccessAttribute is where a Snapshot of an instance holds its Access.
const AccessAttribute = "rigger_access"

// Differences lists where actual differs, with a as Before.
func (a Access) Differences(actual Access) (changes []AttributeChange) {
	for _, path := range slices.Sorted(maps.Keys(a)) {
		value, told := actual[path]
		if told && digest(value) != digest(a[path]) {
			changes = append(changes, AttributeChange{Path: path, Before: a[path], After: value})
		}
	}
	return changes
}

// HasAccess reports whether a path is one of those watched as Access.
func (w Watch) HasAccess(path string) bool {
	for _, access := range w.Access {
		_, watched := access[path]
		if watched {
			return true
		}
	}
	return false
}

// IgnoresAccess is Ignores for a path of Access, which may lie in a block that is ignored whole.
func (r *Resource) IgnoresAccess(path string) bool {
	block, _, _ := strings.Cut(path, "[")
	return r.Ignores(path) || r.Ignores(block) || r.Ignores(block+"[0]")
}

// With returns the drift with further attributes.
func (d Drift) With(more []Change) Drift {
	if len(more) == 0 {
		return d
	}
	return NewDrift(merged(d.Changes, more), d.CheckedAt)
}

// Amend adds updates that the worker makes beside Terraform, so that whoever judges the plan sees them.
func (p *Plan) Amend(updates []Change) {
	if len(updates) == 0 {
		return
	}
	changes := merged(p.Changes, updates)
	p.Change += len(changes) - len(p.Changes)
	p.Changes, p.Digest = changes, digest([]any{p.Digest, updates})
}

// Includes reports whether rest touches no object that p leaves alone, and loses none that p keeps.
func (p *Plan) Includes(rest *Plan) bool { return p.covers(rest) }

func merged(changes, more []Change) []Change {
	changes = slices.Clone(changes)
	for _, extra := range more {
		i := slices.IndexFunc(changes, func(change Change) bool { return change.Address == extra.Address })
		if i < 0 {
			changes = append(changes, extra)
			continue
		}
		others := slices.DeleteFunc(slices.Clone(changes[i].Attributes), func(old AttributeChange) bool {
			return slices.ContainsFunc(extra.Attributes, func(a AttributeChange) bool { return a.Path == old.Path })
		})
		changes[i].Attributes = append(others, extra.Attributes...)
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.Address, b.Address) })
	return changes
}
