package batch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/store"
)

// arrange locks the entries' names, and returns the entries each after those that it must follow.
func (p *pass) arrange(ctx context.Context, proposal Proposal) ([]Entry, error) {
	entries, byName := slices.Clone(proposal.Entries), map[string]*Entry{}
	for i := range entries {
		entry, typed := &entries[i], entries[i].Order.Name
		var err error
		entry.Order.Request, err = entry.Order.Normalize()
		if err == nil && byName[entry.Order.Name] != nil {
			err = resource.Invalid("name", "The batch names it twice.")
		}
		if err != nil {
			return nil, blame(err, typed[:min(len(typed), 80)], entry.Member)
		}
		entry.Order.Preview = p.batch.Direct && p.batch.Preview
		entry.Order.AllowReplace = (entry.Order.AllowReplace || proposal.AllowReplace) && p.batch.Kind != resource.BatchRollout
		byName[entry.Order.Name] = entry
	}
	if err := p.lockNames(ctx, slices.Collect(maps.Keys(byName))); err != nil {
		return nil, err
	}
	for i := range entries {
		entry := &entries[i]
		if entry.Skipped != nil {
			continue
		}
		names, err := p.forerunners(ctx, entry.Order.Request, entry.Order.Declared != nil, byName)
		if err != nil {
			return nil, blame(err, entry.Order.Name, entry.Member)
		}
		entry.After = slices.DeleteFunc(resource.Distinct(append(names, entry.After...)), func(name string) bool {
			other := byName[name]
			return other == nil || other == entry || other.Skipped != nil || other.Stage > entry.Stage
		})
	}
	return inOrder(entries)
}

// forerunners names the resources that must have had their turn before a request: its sources or, for a destroy, its
// users. whole says that the request has all the references that it is to have.
func (p *pass) forerunners(
	ctx context.Context, asked resource.Request, whole bool, batch map[string]*Entry,
) (names []string, _ error) {
	current, err := p.tx.Resource(ctx, asked.Name)
	if errors.Is(err, store.ErrNotFound) || err == nil && current.Retired() {
		current, err = &resource.Resource{}, nil
	}
	switch {
	case err != nil:
		return nil, err
	case asked.Action == resource.Destroy && current.IsMember() && p.lead == nil:
		// Its draft refuses it as a member, whoever uses it.
		return nil, nil
	case asked.Action == resource.Destroy && current.Name != "":
		return p.users(ctx, current, batch)
	case asked.Action != resource.Apply:
		return nil, nil
	case !whole:
		names = slices.Clone(current.DependsOn)
	}
	for _, reference := range asked.References {
		name, _, _ := strings.Cut(reference, ".")
		names = append(names, resource.Fold(name))
	}
	return names, nil
}

// users names those of a resource that is to be destroyed, and refuses any that the batch leaves as they are.
func (p *pass) users(ctx context.Context, res *resource.Resource, batch map[string]*Entry) (names []string, _ error) {
	users, err := p.usersOf(ctx, res)
	if err != nil {
		return nil, err
	}
	var staying []resource.Dependent
	for _, user := range users {
		names = append(names, user.Name)
		if entry := batch[user.Name]; entry == nil || entry.Skipped != nil {
			staying = append(staying, user)
		}
	}
	// The plan of a stack's destroy is made for another batch, which has seen to the stack's users.
	if len(staying) == 0 || p.lead != nil && p.lead.Run.Options.Destroys {
		return names, nil
	}
	return nil, judge.InUse(res, staying)
}

// usersOf lets a stack stand for its members, unless the resource is a member itself.
func (p *pass) usersOf(ctx context.Context, res *resource.Resource) (users []resource.Dependent, _ error) {
	if res.IsMember() {
		return p.tx.Dependents(ctx, res.Name)
	}
	found, err := p.tx.Users(ctx, res.Name)
	for _, user := range found {
		users = append(users, resource.Dependent{Name: user.Name, Owner: user.Owner})
	}
	return users, err
}

// inOrder sorts entries by stage, and each after those that it follows. Otherwise they keep their order.
func inOrder(entries []Entry) (sorted []Entry, _ error) {
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Stage, b.Stage) })
	byName, placed := map[string]Entry{}, map[string]bool{}
	for _, entry := range entries {
		byName[entry.Order.Name] = entry
	}
	var place func(name string, path []string) error
	place = func(name string, path []string) error {
		if placed[name] {
			return nil
		}
		if at := slices.Index(path, name); at >= 0 {
			return resource.Invalid("references", "These refer to each other in a circle, so none can come first: %s.",
				strings.Join(append(path[at:], name), " → ")).WithHint("Give one of the inputs its value itself.")
		}
		for _, earlier := range byName[name].After {
			if err := place(earlier, append(path, name)); err != nil {
				return err
			}
		}
		placed[name], sorted = true, append(sorted, byName[name])
		return nil
	}
	for _, entry := range entries {
		if err := place(entry.Order.Name, nil); err != nil {
			return nil, err
		}
	}
	return sorted, nil
}
