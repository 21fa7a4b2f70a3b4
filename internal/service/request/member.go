package request

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

// Membership marks an order that a stack gives one of its members.
type Membership struct {
	Stack, Key string
	// Digest is the version that the stack pins. It is empty if the member stays on its own.
	Digest string
	// Providers are those of the member's counterpart in a promotion, or those to go back to in a rollback.
	Providers resource.Providers
	// Family is that of the counterpart, so that a reference to the one is promoted to the other.
	Family string
	// Secrets names its inputs that are made from the stack's secrets, whether or not a version still marks them.
	Secrets []string
	// RequiredTags are those that the member is to have.
	RequiredTags resource.RequiredTags
	// Anyway has the member planned even if the order differs in nothing from what it has.
	Anyway bool
}

// nameTaken refuses a stack one of whose members would need the name of another resource.
func nameTaken(member, name string) *resource.Error {
	return resource.Errorf(resource.CodeConflict, "The member %s would be named %s, and another resource has that name.",
		member, name).At("name").
		WithHint("Choose another name for the stack, or destroy %s first.", name)
}

// refuseMembersName keeps for a half-made stack the names of the members that it has yet to make.
func (d *drafter) refuseMembersName(ctx context.Context) error {
	stack, err := d.tx.Expecting(ctx, d.Order.Name)
	if err != nil || stack == "" || d.Order.Member != nil && d.Order.Member.Stack == stack {
		return err
	}
	return resource.Errorf(resource.CodeConflict, "The stack %s keeps the name %s for a member that it has yet to make.",
		stack, d.Order.Name).At("name").WithHint("Choose another name.")
}

// guardMember keeps a member as its stack wants it, and a stack's orders to its own members.
func (d *drafter) guardMember(ctx context.Context) error {
	order, current := d.Order, d.Current
	switch {
	case current == nil:
		return nil
	case order.Member != nil && current.Stack != order.Member.Stack:
		return nameTaken(order.Member.Key, order.Name)
	case order.Member != nil || !current.IsMember():
		return nil
	}
	if err := access.MayChange(d.caller, current); err != nil {
		return err
	}
	if order.Declared != nil {
		return current.RefuseAsMember("declared")
	}
	bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, current.BlueprintDigest)
	if err != nil {
		return err
	}
	if err := current.RefuseToPart(order.Request, ownInputsOf(bp)); err != nil {
		return err
	}
	// What Rigger starts by itself must not fail each time that it falls due.
	if d.caller.User == resource.System {
		return nil
	}
	return stackIsBusy(ctx, d.tx.Queries, current)
}

// ownInputsOf names the inputs that a member may set by itself. Its data is its own to restore.
func ownInputsOf(bp *blueprint.Blueprint) []string {
	input := bp.SnapshotInput()
	if input == nil {
		return nil
	}
	return []string{input.Name}
}

// stackIsBusy refuses a member whose stack has a run, which may come to it at any moment.
func stackIsBusy(ctx context.Context, q store.Queries, member *resource.Resource) error {
	stack, err := q.Resource(ctx, member.Stack)
	if err != nil || stack.ActiveRunID == "" || stack.Previewing {
		return err
	}
	return stack.Allows(resource.Apply)
}

// memberDenials adds, to the refusals by operation, those that come of being a member.
func memberDenials(ctx context.Context, q store.Queries, member *resource.Resource, refusals map[string]error) {
	busy := stackIsBusy(ctx, q, member)
	refusals["edit"] = member.RefuseAsMember("changed")
	for _, action := range []resource.Action{resource.Destroy, resource.Release} {
		refusals[string(action)] = member.RefuseToPart(resource.Request{Action: action}, nil)
	}
	for _, action := range []resource.Action{resource.Apply, resource.Stop, resource.Start, resource.Check} {
		refusals[string(action)] = cmp.Or(refusals[string(action)], busy)
	}
}

// retriableAlone refuses the retry of what a stack asked of its member.
func retriableAlone(res *resource.Resource, run *resource.Run) error {
	if !res.IsMember() || run.BatchID == "" {
		return nil
	}
	return resource.Errorf(resource.CodeMember, "This run is a part of one of the stack %s.", res.Stack).
		WithHint("Retry the run of %s, which does only the rest.", res.Stack)
}

// actor is whose rights an order needs. Those of a stack's owner reach its members, even half way through a transfer.
func (d *drafter) actor() resource.Caller {
	if d.Order.Member != nil {
		return access.System(d.caller.Via)
	}
	return d.caller
}

// join makes a new resource the member that its order names, if any.
func (d *drafter) join(ctx context.Context) error {
	membership := d.Order.Member
	if membership == nil || d.Current != nil {
		return nil
	}
	stack, err := d.tx.Resource(ctx, membership.Stack)
	if err != nil {
		return err
	}
	wanted := d.Wanted
	wanted.Stack, wanted.Member = membership.Stack, membership.Key
	wanted.AutoRevert, wanted.AutoFollow = stack.AutoRevert, stack.AutoFollow
	wanted.ShareRepository(stack)
	return nil
}

// keepOwn takes out of a stack's declaration, which has been spelt out, what is the member's own. It also ends the
// secrets that the stack no longer gives, which other declarations leave as they are.
func (d *drafter) keepOwn(ctx context.Context, base *resource.Resource) error {
	order := &d.Order
	if order.Member == nil || base == nil {
		return nil
	}
	bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, order.Member.Digest)
	if err != nil {
		return err
	}
	order.TTL, order.Schedule = "", nil
	if bp.Name == base.Blueprint {
		order.Ignore = nil
	}
	for _, name := range base.SensitiveInputs {
		if order.Inputs[name] == nil && order.References[name] == "" {
			order.Inputs[name] = nil
		}
	}
	for _, name := range ownInputsOf(bp) {
		if order.Inputs[name] == nil {
			delete(order.Inputs, name)
		}
	}
	// What the pinned version does not take is shed, and needs no resetting.
	unknown := func(name string) bool { return bp.Variable(name) == nil }
	maps.DeleteFunc(order.Inputs, func(name string, value any) bool { return value == nil && unknown(name) })
	maps.DeleteFunc(order.References, func(name, reference string) bool { return reference == "" && unknown(name) })
	return nil
}

// pin gives a member the version that its stack names, which may be one of another blueprint.
func (d *drafter) pin(ctx context.Context) error {
	order, wanted := &d.Order, d.Wanted
	bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, cmp.Or(order.Member.Digest, wanted.BlueprintDigest))
	if err != nil {
		return err
	}
	if bp.NeedsCloud() && bp.Vendor() != wanted.Vendor() {
		return resource.Invalid("upgrade", "%s is in %s, and %s is for %s.", wanted.Name, wanted.Vendor().Name, bp.Name,
			bp.Vendor().Name)
	}
	if bp.Name != wanted.Blueprint {
		wanted.KeptName = nil
	}
	wanted.Blueprint, wanted.BlueprintDigest = bp.Name, bp.Digest
	wanted.Family = cmp.Or(order.Member.Family, wanted.Family)
	if !order.Upgrade {
		order.Providers = order.Member.Providers
		return nil
	}
	needs := d.Catalog.Needs(bp, wanted.Vendor())
	order.Providers = maps.Clone(order.Providers)
	maps.DeleteFunc(order.Providers, func(name, _ string) bool {
		_, needed := needs.Named(name)
		return !needed
	})
	return checkAsked(needs, wanted, order.Providers)
}

// passOnSettings gives the members of a locked stack what it has been told to apply unasked.
func passOnSettings(ctx context.Context, tx *store.Tx, stack *resource.Resource, settings resource.Settings) error {
	if !stack.IsStack() || settings.AutoRevert == nil && settings.AutoFollow == nil {
		return nil
	}
	live, err := tx.MembersByKey(ctx, stack.Name)
	if err != nil {
		return err
	}
	unasked := resource.Settings{AutoRevert: settings.AutoRevert, AutoFollow: settings.AutoFollow}
	for _, key := range slices.Sorted(maps.Keys(live)) {
		member, err := tx.LockResource(ctx, live[key].ID)
		if err != nil {
			return err
		}
		if err := errors.Join(member.Arrange(unasked, resource.Now()), tx.SaveResource(ctx, member)); err != nil {
			return err
		}
	}
	return nil
}
