package request

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/store"
)

// Stacks does the work of a stack's run, which no worker claims.
type Stacks interface {
	// Lead hands the members their orders, for a run that has just been stored. It refuses what any of them refuses.
	// What it returns is the first sight of each member that the run will deal with.
	Lead(ctx context.Context, tx *store.Tx, caller resource.Caller, d Draft, run *resource.Run) ([]Part, error)
}

// Part is what a draft of a stack asks of one member, as far as that is known without a plan.
type Part struct {
	resource.Member
	Action resource.Action
	// Charges are what its Cost is for.
	Charges  []resource.Charge
	Reviews  []resource.Signoff
	Warnings []*resource.Error
}

// lockMembers locks those of a stack now. A later step takes the lock of references or of a quota, for which the holder
// of a member may be waiting.
func (d *drafter) lockMembers(ctx context.Context) error {
	if d.Current == nil || !d.Current.IsStack() {
		return nil
	}
	return d.tx.LockNames(ctx, namesOf(d.Current.Members))
}

func namesOf(members []resource.Member) (names []string) {
	for _, member := range members {
		names = append(names, member.Name)
	}
	return names
}

// guardStack refuses, of a stack, what needs a state.
func (d *drafter) guardStack(ctx context.Context) error {
	order, wanted := d.Order, d.Wanted
	bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, wanted.BlueprintDigest)
	if err != nil || !bp.IsStack() {
		return err
	}
	switch {
	case order.Action == resource.Adopt:
		return resource.Invalid("blueprint", "%s is a stack, which cannot adopt objects.", bp.Name).
			WithHint("Adopt each object by itself, or into the blueprint of a module.")
	case d.Current == nil:
		return nil
	case order.Operation != "":
		return wanted.RefuseAsStack("operations").At("operation")
	case len(order.Replace) > 0:
		return wanted.RefuseAsStack("objects").At("replace")
	case len(order.Ignore) > 0:
		return wanted.RefuseAsStack("objects").At("ignore")
	}
	return nil
}

// expand works out the members that a stack is to have.
func (d *drafter) expand(ctx context.Context) error {
	current, wanted := d.Current, d.Wanted
	bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, wanted.BlueprintDigest)
	switch {
	case err != nil:
		return err
	case current != nil && current.IsStack() != bp.IsStack():
		return resource.Invalid("upgrade", "Only one of these versions of %s is a stack, so %s cannot move between them.",
			bp.Name, wanted.Name).WithHint("Make a new resource from the other version.")
	case !bp.IsStack():
		return nil
	case len(d.Deferred) > 0:
		// Its members depend on values that are yet to come, so they wait for its turn.
		wanted.Expect(wanted.Members)
		return d.refuseTakenNames(ctx, bp.SureMembers(wanted.Name))
	}
	inputs, err := d.Secrets.Inputs(ctx, wanted.ID, wanted.Spec)
	if err != nil {
		return err
	}
	d.Members, err = bp.Expand(blueprint.ReservedOf(wanted, wanted.Spec), inputs)
	if err != nil {
		return err
	}
	listed := []resource.Member{}
	for _, member := range d.Members {
		pinned, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, member.Digest)
		if err != nil {
			return err
		}
		entry := member.Listed()
		if pinned.InstanceType(member.Inputs) != "" {
			entry.Power = resource.PowerAbsent
		}
		listed = append(listed, entry)
	}
	wanted.Expect(listed)
	if err := d.tx.LockNames(ctx, namesOf(listed)); err != nil {
		return err
	}
	return d.refuseTakenNames(ctx, d.Members)
}

// refuseTakenNames refuses a stack one of whose members would need a name that another has, or keeps for a member.
func (d *drafter) refuseTakenNames(ctx context.Context, members []blueprint.Member) error {
	for _, member := range members {
		taken, err := d.isAnothers(ctx, member.Name)
		if err != nil {
			return err
		}
		if taken {
			return nameTaken(member.Label(), member.Name)
		}
	}
	return nil
}

func (d *drafter) isAnothers(ctx context.Context, name string) (bool, error) {
	bearer, err := d.tx.Resource(ctx, name)
	switch {
	case err == nil && !bearer.Retired() && bearer.Name == name:
		return bearer.Stack != d.Wanted.Name, nil
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return false, err
	}
	keeper, err := d.tx.Expecting(ctx, name)
	return keeper != "" && keeper != d.Wanted.Name, err
}

// foreseeMembersMoves is foreseeMoves for a stack, whose providers are those of its members.
func (d *drafter) foreseeMembersMoves(ctx context.Context) error {
	live, err := d.tx.MembersByKey(ctx, d.Current.Name)
	if err != nil {
		return err
	}
	for _, member := range d.Members {
		current := live[member.Key]
		if current == nil {
			continue
		}
		part := drafter{Desk: d.Desk, tx: d.tx, Draft: Draft{Order: d.Order, Current: current, Wanted: new(*current)}}
		part.Wanted.BlueprintDigest = member.Digest
		if d.Order.Rollback {
			part.Order.Providers = d.Current.Previous().Members[member.Key]
		}
		if err := part.foreseeMoves(ctx); err != nil {
			return err
		}
		for _, move := range part.Moves {
			if !slices.Contains(d.Moves, move) {
				d.Moves = append(d.Moves, move)
			}
		}
	}
	return nil
}

// checkAskedOfMembers refuses a provider that an upgrade names and no member uses.
func (d *drafter) checkAskedOfMembers(ctx context.Context, stack *blueprint.Blueprint) error {
	unused := maps.Clone(d.Order.Providers)
	for _, member := range stack.Members() {
		pinned, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, member.Digest)
		if err != nil {
			return err
		}
		for source := range d.Catalog.Needs(pinned, d.Wanted.Vendor()) {
			delete(unused, resource.ProviderName(source))
		}
	}
	return checkAsked(nil, d.Wanted, unused)
}

// membersEffects names the inputs of a stack whose change restarts or replaces something in a member.
func (s *Desk) membersEffects(
	ctx context.Context, q store.Queries, stack *resource.Resource, wanted blueprint.Version,
) (all blueprint.Effects, _ error) {
	members, err := wanted.Blueprint.Expand(blueprint.ReservedOf(stack, stack.Spec), wanted.Inputs)
	if err != nil {
		return all, err
	}
	live, err := q.MembersByKey(ctx, stack.Name)
	if err != nil {
		return all, err
	}
	for _, member := range members {
		current := live[member.Key]
		if current == nil || !current.Applied {
			continue
		}
		effects, err := s.memberEffects(ctx, q, current, member)
		if err != nil {
			return all, err
		}
		for _, input := range effects.Restarts {
			all.Restarts = append(all.Restarts, member.Reads[input]...)
		}
		for _, input := range effects.Replaces {
			all.Replaces = append(all.Replaces, member.Reads[input]...)
		}
	}
	return all, nil
}

// memberEffects takes the member's references to keep their values.
func (s *Desk) memberEffects(
	ctx context.Context, q store.Queries, current *resource.Resource, member blueprint.Member,
) (none blueprint.Effects, _ error) {
	before, err := s.version(ctx, q, current)
	if err != nil {
		return none, err
	}
	after := blueprint.Version{Inputs: map[string]any{}}
	after.Blueprint, err = s.Catalog.BlueprintAt(ctx, q, member.Digest)
	if err != nil {
		return none, err
	}
	for input, value := range before.Inputs {
		if _, refers := member.References[input]; refers {
			after.Inputs[input] = value
		}
	}
	maps.Copy(after.Inputs, member.Inputs)
	return s.effectsBetween(ctx, q, current.Name, before, after)
}

// membersAllow says why one of a stack's members keeps it from an action now, or returns nil.
func membersAllow(ctx context.Context, q store.Queries, stack *resource.Resource, action resource.Action) error {
	if action == resource.Release {
		return resource.Errorf(resource.CodeConflict, "%s is a stack, which cannot be released.", stack.Name).
			WithHint("An administrator can pull the state of each member.")
	}
	live, err := q.MembersByKey(ctx, stack.Name)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(live)) {
		member := live[key]
		// It gives way, with the preview or the plan for which it holds the name.
		if member.ReservedBy != "" {
			continue
		}
		if action != resource.Destroy {
			err = member.Allows(resource.Apply)
		} else if err = member.Allows(action); err == nil {
			err = usedFromOutside(ctx, q, member, live)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func usedFromOutside(
	ctx context.Context, q store.Queries, member *resource.Resource, live map[string]*resource.Resource,
) error {
	users, err := q.Dependents(ctx, member.Name)
	for _, sibling := range live {
		users = slices.DeleteFunc(users, func(user resource.Dependent) bool { return user.Name == sibling.Name })
	}
	if len(users) > 0 {
		return judge.InUse(member, users)
	}
	return err
}

// lead sets the members to work on a stack's run, and returns the stack and the run as that leaves them.
func (d *drafter) lead(ctx context.Context, res *resource.Resource, run *resource.Run) (err error) {
	if !d.Wanted.IsStack() {
		return nil
	}
	d.Parts, err = d.Stacks.Lead(ctx, d.tx, d.caller, d.Draft, run)
	if err != nil {
		return err
	}
	for _, part := range d.Parts {
		d.Warnings = append(d.Warnings, part.Warnings...)
	}
	stack, led, err := d.tx.LockRun(ctx, run.ID)
	if err == nil {
		*res, *run = *stack, *led
	}
	return err
}

// rehearse stores the draft of a stack only to see what its members make of it, and takes all of that back.
func (d *drafter) rehearse(ctx context.Context) error {
	if !d.Wanted.IsStack() || d.Wanted.Retired() || len(d.Deferred) > 0 {
		return nil
	}
	trial := *d
	trial.Wanted = new(*d.Wanted)
	if d.Current != nil {
		trial.Current = new(*d.Current)
	}
	err := d.tx.Rehearse(ctx, func() error {
		_, err := trial.queue(ctx)
		return err
	})
	d.Parts, d.Warnings = trial.Parts, trial.Warnings
	if err != nil || !d.Order.Action.CarriesSpec() {
		return err
	}
	d.Wanted.Cost = &resource.Cost{}
	for _, part := range d.Parts {
		if part.Action != resource.Destroy {
			d.Wanted.Cost = d.Wanted.Cost.Add(resource.Summand(part.Cost, part.Charges))
		}
	}
	return nil
}
