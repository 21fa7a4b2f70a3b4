package stack

import (
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/service/request"
)

// comparison is what a run wants of a stack, beside what exists. It decides on each member's order, with no I/O.
type comparison struct {
	run *resource.Run
	// current is nil if the name was free.
	current, wanted *resource.Resource
	// members are those that wanted has, and live the resources that are members now, by key.
	members []blueprint.Member
	live    map[string]*resource.Resource
	// counterparts are the members of a promotion's source, and forcible those whose destroy can be forced.
	counterparts map[string]*resource.Resource
	forcible     map[string]bool
	// again is set if the request names no change, so that it can only mean to have everything planned.
	again bool
}

// entries returns the orders for the members.
func (c comparison) entries() []batch.Entry {
	switch action := actionOf(c.run); {
	case action == resource.Destroy:
		return c.destroys(c.liveKeys(), 0)
	case !action.CarriesSpec():
		return c.errands(action)
	case onlyGuards(c.run, c.current, c.wanted):
		return c.guards()
	}
	var entries []batch.Entry
	dropped := c.liveKeys()
	for _, member := range c.members {
		entries = append(entries, c.declare(member))
		dropped = slices.DeleteFunc(dropped, func(key string) bool { return key == member.Key })
	}
	// They go last: by then nothing refers to them, and whatever takes their place exists.
	return append(entries, c.destroys(dropped, 1)...)
}

// actionOf returns what a run does, or what it plans.
func actionOf(run *resource.Run) resource.Action { return run.AsJudged().Action.JudgedAs() }

// onlyGuards reports whether a run changes nothing but a stack's required tags, or who may destroy or use it. It then
// leaves the rest of each member as it is, so that the protection of a half-made stack can be lifted without
// finishing it.
func onlyGuards(run *resource.Run, current, wanted *resource.Resource) bool {
	if current == nil || !run.Options.Narrow {
		return false
	}
	rest := wanted.Spec
	rest.Protected, rest.SharedWith = current.Protected, current.SharedWith
	return len(resource.ChangedInputs(current.Spec, rest)) == 0 && rest.BlueprintDigest == current.BlueprintDigest &&
		rest.Owner == current.Owner
}

func (c comparison) liveKeys() []string { return slices.Sorted(maps.Keys(c.live)) }

func (c comparison) entry(key string, action resource.Action) batch.Entry {
	order := request.Order{Member: &request.Membership{Stack: c.wanted.Name, Key: key, RequiredTags: c.wanted.RequiredTags}}
	order.Action, order.Name = action, blueprint.MemberName(c.wanted.Name, key)
	return batch.Entry{Order: order, Member: key}
}

// declare returns the whole of what a member is to be.
func (c comparison) declare(member blueprint.Member) batch.Entry {
	entry, stack, options := c.entry(member.Key, resource.Apply), c.wanted, c.run.Options
	order := &entry.Order
	order.Declared, order.Member.Digest = &resource.Declaration{}, member.Digest
	order.Owner, order.Environment, order.Region = stack.Owner, stack.Environment, stack.Region
	order.Tags, order.SharedWith, order.Protected = stack.Tags, stack.SharedWith, &stack.Protected
	order.Component, order.System = &stack.Component, &stack.System
	order.Inputs, order.References = member.Inputs, map[string]string{}
	order.Member.Secrets = member.MadeFrom(stack.SensitiveInputs)
	for input, source := range member.References {
		order.References[input] = blueprint.MemberName(stack.Name, source.Member) + "." + source.Output
	}
	for _, key := range member.After {
		entry.After = append(entry.After, blueprint.MemberName(stack.Name, key))
	}
	if options.PromotedFrom != "" {
		order.PromotedFrom = blueprint.MemberName(options.PromotedFrom, member.Key)
	}
	counterpart := c.counterparts[member.Key]
	if counterpart != nil {
		order.Member.Providers, order.Member.Family = counterpart.Providers, counterpart.FamilyID()
	}
	current := c.live[member.Key]
	if current == nil {
		return entry
	}
	drifted := current.Drift.Status == resource.DriftFound || current.Drift.Status == resource.DriftMissing
	order.Member.Anyway = c.again || drifted && !options.Narrow
	order.InPlaceOnly = options.InPlaceOnly
	order.Follows, order.Reverts = options.Narrow && current.Applied, options.Reverts && drifted
	switch {
	case options.Upgrade:
		order.Upgrade, order.Providers = true, options.Providers
	case options.Rollback && c.current.Previous() != nil:
		order.Rollback, order.Member.Providers = true, c.current.Previous().Members[member.Key]
	}
	return entry
}

func (c comparison) guards() (entries []batch.Entry) {
	stack := c.wanted
	for _, key := range c.liveKeys() {
		member := c.live[key]
		retags := c.run.Options.Retag && !maps.Equal(member.RequiredTags, stack.RequiredTags)
		guarded := member.Protected == stack.Protected && slices.Equal(member.SharedWith, stack.SharedWith)
		if !member.Exists() || guarded && !retags {
			continue
		}
		entry := c.entry(key, resource.Apply)
		if !retags {
			entry.Order.Member.RequiredTags = member.RequiredTags
		}
		entry.Order.Protected, entry.Order.SharedWith = &stack.Protected, append([]string{}, stack.SharedWith...)
		entries = append(entries, entry)
	}
	return entries
}

// destroys removes some members, each after those of them that follow it.
func (c comparison) destroys(keys []string, stage int) (entries []batch.Entry) {
	for _, key := range keys {
		entry := c.entry(key, resource.Destroy)
		entry.Stage = stage
		if c.forcible[key] {
			entry.Order.Force = c.run.Options.Force
		}
		for _, other := range c.current.Members {
			if slices.Contains(other.After, key) && slices.Contains(keys, other.Member) {
				entry.After = append(entry.After, other.Name)
			}
		}
		entries = append(entries, entry)
	}
	return entries
}

// errands passes a stop, a start or a check to the members that can take it.
func (c comparison) errands(action resource.Action) (entries []batch.Entry) {
	for _, key := range c.liveKeys() {
		if c.live[key].Allows(action) == nil {
			entries = append(entries, c.entry(key, action))
		}
	}
	return entries
}
