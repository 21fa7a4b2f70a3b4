package resource

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// CodeMemberFailed means that a member of a stack has failed in a run of its own, or has lost an object.
// Next step: apply the stack, or that member.
const CodeMemberFailed = "member_failed"

// Member is what a stack knows of one of its members.
type Member struct {
	// Member is its key in the stack's blueprint.
	Member    string `json:"member"`
	ID        string `json:"id,omitempty"`
	Name      string `json:"name"`
	Blueprint string `json:"blueprint"`
	Status    Status `json:"status,omitempty"`
	// After has the keys of the members that it follows.
	After []string `json:"after,omitempty"`
	// Cost is what it is billed.
	Cost  *Cost       `json:"cost,omitempty"`
	Drift DriftStatus `json:"drift,omitempty"`
	// Stale says that some of its references now give other values than were applied.
	Stale bool `json:"stale,omitempty"`
	// Power is empty unless it can be stopped and started.
	Power Power  `json:"power,omitempty"`
	Error *Error `json:"error,omitempty"`
	// Failure is why it is failed, which it stays while a run tries to mend it.
	Failure *Error `json:"failure,omitempty"`
	// EndedRunID is the latest of its requested runs that the stack has seen ended.
	EndedRunID string `json:"ended_run_id,omitempty"`
}

// IsStack reports whether the resource is made of members, and so has no state of its own.
func (r *Resource) IsStack() bool { return r.Members != nil }

// IsMember reports whether the resource is a part of a stack.
func (r *Resource) IsMember() bool { return r.Stack != "" }

// Within returns the address of a member's object as its stack shows it.
// Without a key it is the resource's own.
func Within(key, address string) string {
	if key == "" {
		return address
	}
	return key + "/" + address
}

// Survey makes a stack's members, cost, power, drift and providers those of the resources that are its members now, by
// key. A member that it lists and that has no such resource is either gone or yet to be made.
func (r *Resource) Survey(live map[string]*Resource) {
	var parts []*Resource
	r.Members = slices.Clone(r.Members)
	for i, member := range r.Members {
		part := live[member.Member]
		r.Members[i] = member.as(part)
		if part != nil {
			parts = append(parts, part)
		}
	}
	r.Power = jointPower(r.Members)
	r.Halted = r.Power == PowerStopped
	r.Cost, r.Charges = jointCost(parts, r.Power)
	r.Drift = jointDrift(parts)
	r.Providers = oldestProviders(parts)
}

// as returns the entry as it is for a resource, which may be nil.
func (m Member) as(part *Resource) Member {
	entry := Member{Member: m.Member, Name: m.Name, Blueprint: m.Blueprint, After: m.After, Status: Pending}
	if part == nil {
		if m.Power != "" {
			entry.Power = PowerAbsent
		}
		if m.Status == Destroyed || m.Status == Destroying {
			entry.ID, entry.Status = m.ID, Destroyed
		}
		return entry
	}
	entry.ID, entry.Blueprint, entry.Status = part.ID, part.Blueprint, part.Status
	entry.Cost, entry.Drift, entry.Error, entry.Failure = part.Billed(), part.Drift.Status, part.Error, part.Failure
	entry.Stale, entry.EndedRunID = len(part.StaleReferences) > 0, m.EndedRunID
	if part.ActiveRunID == "" {
		entry.EndedRunID = part.LastRunID
	}
	if part.CanPower() {
		entry.Power = part.Power
	}
	if part.CanPower() && entry.Power == "" {
		entry.Power = PowerAbsent
	}
	return entry
}

func jointPower(members []Member) Power {
	for _, power := range []Power{PowerRunning, PowerStopped, PowerAbsent} {
		if slices.ContainsFunc(members, func(member Member) bool { return member.Power == power }) {
			return power
		}
	}
	return ""
}

// PartlyStopped reports whether some of a stack's instances run while others are stopped.
func (r *Resource) PartlyStopped() bool {
	return r.Power == PowerRunning && slices.ContainsFunc(r.Members, func(member Member) bool {
		return member.Power == PowerStopped
	})
}

// jointCost makes what a stack is billed the sum of what its members are. It is unknown if a size has no price.
func jointCost(parts []*Resource, power Power) (total *Cost, charges []Charge) {
	total = &Cost{}
	for _, part := range parts {
		if !part.Exists() {
			continue
		}
		cost := Summand(part.Billed(), part.Charges)
		if part.CanPower() && (power == PowerStopped || part.Cost == nil) {
			cost = part.Cost
		}
		if cost != nil && !part.CanPower() {
			cost = &Cost{MonthlyUSD: cost.MonthlyUSD, StoppedUSD: cost.MonthlyUSD, Approximate: cost.Approximate}
		}
		total = total.Add(cost)
		charges = append(charges, chargesWithin(part.Member, part.Charges)...)
	}
	return total, charges
}

// Summand returns a member's cost as it counts in its stack's. One that has no figure only because it is billed by use,
// as a bucket is, adds nothing, just as it would among the objects of one module.
func Summand(cost *Cost, charges []Charge) *Cost {
	unknown := slices.ContainsFunc(charges, func(charge Charge) bool { return charge.Basis == PriceUnknown })
	if cost == nil && !unknown {
		return &Cost{}
	}
	return cost
}

// Add returns the sum of two costs, to the cent. It is unknown if either is.
func (c *Cost) Add(other *Cost) *Cost {
	if c == nil || other == nil {
		return nil
	}
	cents := func(usd float64) float64 { return math.Round(usd*100) / 100 }
	return &Cost{
		MonthlyUSD: cents(c.MonthlyUSD + other.MonthlyUSD), StoppedUSD: cents(c.StoppedUSD + other.StoppedUSD),
		Approximate: c.Approximate || other.Approximate,
	}
}

func chargesWithin(key string, charges []Charge) []Charge {
	charges = slices.Clone(charges)
	for i := range charges {
		charges[i].Address = Within(key, charges[i].Address)
	}
	return charges
}

func changesWithin(key string, changes []Change) []Change {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Address = Within(key, changes[i].Address)
	}
	return changes
}

// jointDrift is all that the members' checks have found, and is as old as the oldest of those.
func jointDrift(parts []*Resource) Drift {
	var joint Drift
	statuses := map[DriftStatus]bool{}
	for _, part := range parts {
		statuses[part.Drift.Status] = true
		joint.Changes = append(joint.Changes, changesWithin(part.Member, part.Drift.Changes)...)
		checked := part.Drift.CheckedAt
		if joint.CheckedAt == nil || checked != nil && checked.Before(*joint.CheckedAt) {
			joint.CheckedAt = checked
		}
	}
	joint.Status = DriftNone
	for _, status := range []DriftStatus{DriftUnknown, DriftFound, DriftMissing} {
		if statuses[status] {
			joint.Status = status
		}
	}
	return joint
}

func oldestProviders(parts []*Resource) Providers {
	oldest := Providers{}
	for _, part := range parts {
		for name, version := range part.Providers {
			if oldest[name] == "" || OlderVersion(version, oldest[name]) {
				oldest[name] = version
			}
		}
	}
	return oldest
}

// canPowerAny reports whether the resource, or one of its members, can be stopped and started.
func (r *Resource) canPowerAny() bool { return r.CanPower() || jointPower(r.Members) != "" }

// memberFailure says which of a stack's members have failed, or returns nil.
func (r *Resource) memberFailure() *Error {
	var sentences, names []string
	for _, member := range r.Members {
		if member.Failure != nil {
			sentences = append(sentences, "The member "+member.Member+" has failed. "+member.Failure.Message)
			names = append(names, member.Name)
		}
	}
	if sentences == nil {
		return nil
	}
	return Errorf(CodeMemberFailed, "%s", strings.Join(sentences, " ")).WithHint("Apply %s, or only %s.", r.Name, Few(names))
}

// Expect adds to a stack's list the members that a request asks for. The rest follow, as they are removed last.
func (r *Resource) Expect(wanted []Member) {
	listed := []Member{}
	for _, member := range wanted {
		at := slices.IndexFunc(r.Members, member.same)
		if at >= 0 && r.Members[at].Status != Destroyed && r.Members[at].ID != "" {
			member = r.Members[at]
		}
		listed = append(listed, member)
	}
	for _, member := range r.Members {
		if member.ID != "" && member.Status != Destroyed && !slices.ContainsFunc(wanted, member.same) {
			listed = append(listed, member)
		}
	}
	r.Members = listed
}

func (m Member) same(other Member) bool { return m.Member == other.Member }

// Prune takes off the list of a whole stack the members that a request has removed, or did not get to add.
// A half-done one goes on listing them.
func (r *Resource) Prune() {
	if !r.Applied || r.UnsettledAt != nil {
		return
	}
	r.Members = slices.DeleteFunc(slices.Clone(r.Members), func(member Member) bool {
		return member.Status == Pending || member.Status == Destroyed
	})
}

// Inventory says in sentences which of a stack's members exist, given the resources that are its members now.
func (r *Resource) Inventory(live map[string]*Resource) (sentences []string) {
	var whole, half, absent, handed []string
	var receiver string
	for _, member := range r.Members {
		if part := live[member.Member]; part != nil && part.Owner != r.Owner {
			handed, receiver = append(handed, member.Member), part.Owner
		}
		switch part := live[member.Member]; {
		case part == nil || !part.Exists():
			absent = append(absent, member.Member)
		case part.Applied && part.UnsettledAt == nil:
			whole = append(whole, member.Member)
		default:
			half = append(half, member.Member)
		}
	}
	for _, group := range []struct {
		lead string
		keys []string
	}{{"These members exist: ", whole}, {"These are half done: ", half}, {"These do not exist: ", absent}} {
		if len(group.keys) > 0 {
			sentences = append(sentences, group.lead+strings.Join(group.keys, ", ")+".")
		}
	}
	if len(whole) == 0 && len(sentences) > 0 {
		sentences[0] = strings.Replace(sentences[0], "These", "These members", 1)
	}
	if len(handed) > 0 {
		sentences = append(sentences, fmt.Sprintf("These belong to %s, until a retry hands over the rest or an apply takes "+
			"them back: %s.", ShortRef(receiver), strings.Join(handed, ", ")))
	}
	return sentences
}
