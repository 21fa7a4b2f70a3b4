package worker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/provider"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// Many creates succeed although their object exists, and then it is the resource's to change and to delete. So the
// provider is asked first: after the plan, so that a refusal changes nothing, and again just before each create.

// creation is an object that a provider is to create.
type creation struct {
	identity.Object
	call    provider.Call
	catalog *identity.Catalog
	place   identity.Place
	// lookup is nil if the arguments do not tell which object it is.
	lookup *identity.Lookup
	// addresses are the plan's places that it fits. A call carries none.
	addresses []string
}

func (s *sentry) site() identity.Site {
	return identity.Site{Place: s.home(), Partition: s.dialect.Partition(s.home().Region), Templates: s.blueprint.Recovery().IDs}
}

// creationOf returns nil for a create that cannot meet anything but what is the resource's own.
func (s *sentry) creationOf(call provider.Call, catalog *identity.Catalog, site identity.Site) *creation {
	c := &creation{Object: identity.Object{Type: call.Type, Values: maps.Clone(call.Planned)}, call: call, catalog: catalog, place: s.placeOf(call)}
	site.Place = c.place
	lookup, ok := catalog.LookupFor(c.Object, call.Open, site)
	if ok {
		c.lookup = &lookup
	}
	if s.isOwnChild(c) || !ok && !s.isDefault(c) && (c.Name() == "" || catalog.GeneratesID(c.Type)) {
		return nil
	}
	for _, change := range s.managedChanges() {
		if change.Type == c.Type && slices.Contains(change.Change.Actions, tfjson.ActionCreate) && fits(change, lookup.Parts) {
			c.addresses = append(c.addresses, change.Address)
		}
	}
	return c
}

func fits(change *tfjson.ResourceChange, parts map[string]any) bool {
	for argument, value := range parts {
		if planned := cloud.Value(change.Change.After, argument); planned != nil && fmt.Sprint(planned) != fmt.Sprint(value) {
			return false
		}
	}
	return true
}

func (s *sentry) isDefault(c *creation) bool { return s.dialect.Naming.Defaults.MatchString(c.Type) }

// isOwnChild reports whether a create is of a setting of one of the resource's objects, or of anything within one that
// is new. What is there already came with that object.
func (s *sentry) isOwnChild(c *creation) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	links, parents, fresh := c.catalog.Parents(c.Type), map[string]bool{}, false
	if s.isDefault(c) && s.dialect.Conventions != nil {
		links = append(links, s.dialect.Conventions.Container)
	}
	for _, mention := range c.catalog.Mentions(identity.Object{Type: c.Type, Values: c.call.Values}, c.place) {
		identifying := c.lookup != nil && c.lookup.Parts[mention.Path] == any(mention.Text)
		if !slices.Contains(links, mention.Path) || !identifying && !s.isDefault(c) {
			continue
		}
		for _, own := range s.own.find(mention) {
			parents[mention.Path] = true
			fresh = fresh || s.own[own] || !s.attempt.Resource.Applied
		}
	}
	if s.isDefault(c) {
		// The apply will tell whose default it is.
		return len(parents) > 0 || len(c.call.Open) > 0
	}
	return fresh || len(parents) > 0 && len(parents) == len(c.lookup.Parts)
}

// plannedCreations returns the plan's creates that could meet an object. It refuses an import block that takes one over.
func (s *sentry) plannedCreations(ctx context.Context) (creations []*creation, _ error) {
	for _, change := range s.managedChanges() {
		if before, _ := change.Change.Before.(map[string]any); change.Change.Importing != nil {
			imported := &creation{Object: identity.Object{Type: change.Type, Values: before}, place: s.home(), addresses: []string{change.Address}}
			if err := s.judgeListed(ctx, imported, before); err != nil {
				return nil, err
			}
		}
	}
	for _, call := range s.planned.Creates {
		if blueprint.StateOnly(call.Type) {
			continue
		}
		catalog, err := call.Provider.Catalog(ctx)
		if err != nil {
			return nil, err
		}
		if c := s.creationOf(call, catalog, s.site()); c != nil && c.addresses != nil {
			creations = append(creations, c)
		}
	}
	return creations, nil
}

// isWithin reports whether a create is of a part of something that some uses name.
func (c *creation) isWithin(uses []resource.Use) bool {
	return c.lookup != nil && slices.ContainsFunc(uses, func(use resource.Use) bool {
		return use.Argument != c.catalog.OwnName(c.Type) && strings.Contains(cloud.Text(c.lookup.Parts, use.Argument), use.CloudID)
	})
}

// checkCreates refuses to go on if any of some objects exists.
func (s *sentry) checkCreates(ctx context.Context, creations []*creation) error {
	if err := s.reserve(ctx, creations...); err != nil {
		return err
	}
	refusals := make([]error, len(creations))
	var group errgroup.Group
	group.SetLimit(asksAtOnce)
	for i, c := range creations {
		group.Go(func() error {
			if refusals[i] = s.refuseExisting(ctx, c); resource.CodeOf(refusals[i]) == resource.CodeExists {
				return nil
			}
			return refusals[i]
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	// The run fails with the first, and the log has the rest, so that all can be mended at once.
	refusals = slices.DeleteFunc(refusals, func(refusal error) bool { return refusal == nil })
	for _, further := range refusals[min(1, len(refusals)):] {
		s.journal.add(resource.LevelError, resource.MessageOf(further))
	}
	return cmp.Or(refusals...)
}

// admitCreate is checkCreates for one create that is about to be made.
func (s *sentry) admitCreate(ctx context.Context, call provider.Call, catalog *identity.Catalog) error {
	c := s.creationOf(call, catalog, s.site())
	if c == nil {
		return nil
	}
	if err := s.reserve(ctx, c); err != nil {
		return err
	}
	return s.refuseExisting(ctx, c)
}

// reserve comes before the provider is asked, or two runs could both hear that nothing is there.
func (s *sentry) reserve(ctx context.Context, creations ...*creation) error {
	byKey := map[string]*creation{}
	s.locked(func() {
		for _, c := range creations {
			if key := s.keyOf(c); key != "" && !s.reserved[key] && !s.run.Background {
				byKey[key] = c
			}
		}
	})
	taken, err := s.attempt.Reserve(ctx, slices.Collect(maps.Keys(byKey)))
	if len(taken) > 0 {
		return resource.Errorf(resource.CodeExists, "Another resource has begun to create %s.", byKey[taken[0]].describe()).WithHint("Choose another name.")
	}
	s.locked(func() {
		for key := range byKey {
			s.reserved[key] = err == nil
		}
	})
	return err
}

// keyOf returns "" unless the arguments are sure to tell the object from every other.
func (s *sentry) keyOf(c *creation) string {
	if c.lookup == nil || c.lookup.Guessed {
		return ""
	}
	return c.lookup.Key(c.place.Account)
}

func (c *creation) describe() string {
	name := c.Name()
	if c.lookup != nil {
		name = c.lookup.Name()
	}
	what := cmp.Or(append(slices.Clip(c.addresses), c.Type)...)
	if name == "" {
		return what
	}
	return fmt.Sprintf("%s (%.200s)", what, name)
}

func (s *sentry) refuseExisting(ctx context.Context, c *creation) error {
	found, err := s.find(ctx, c)
	if found == nil || err != nil {
		return err
	}
	if ours, err := s.isOurs(ctx, c, found); ours || err != nil || s.isBlank(c, found) {
		return err
	}
	refusal := s.judgeListed(ctx, c, found)
	if key := s.keyOf(c); refusal != nil && key != "" && !s.run.Background {
		// Otherwise a resource that stays unsettled would keep the object's holder from replacing it.
		s.locked(func() { delete(s.reserved, key) })
		return cmp.Or(s.attempt.Unreserve(ctx, key), refusal)
	}
	return refusal
}

// find returns the object that a create would meet, or nil. Where the provider's "not found" proves nothing, or it cannot
// be asked, the states of the other resources are asked too.
func (s *sentry) find(ctx context.Context, c *creation) (map[string]any, error) {
	if s.isDefault(c) {
		return map[string]any{}, nil
	}
	var unaskable bool
	s.locked(func() { unaskable = s.unaskable[c.Type] })
	if c.lookup != nil && (!c.lookup.Guessed || !unaskable) {
		found, err := s.look(ctx, c.call.Provider, *c.lookup)
		switch {
		case err == nil && (found != nil || !c.lookup.Guessed):
			return found, nil
		case err == nil:
		case c.lookup.Guessed && (resource.IsFinal(err) || resource.CodeOf(err) == ""):
			s.locked(func() { s.unaskable[c.Type] = true })
		case !resource.IsFinal(err):
			return nil, err
		case c.call.Deed != provider.Create, s.dialect.Naming.Refusing.MatchString(c.Type):
			// The role that applies may see more. And one that is confined to a path is denied a look at what is not there.
		case resource.CodeOf(err) == s.dialect.Denied && !s.mayExist(c):
			return nil, err
		default:
			s.journal.warnf("Rigger could not ask whether %s exists. %s", c.describe(), s.explain(err).Message)
		}
	}
	id, err := s.attempt.Namesake(ctx, c.Object, c.place)
	if id == "" {
		return nil, err
	}
	found, err := s.look(ctx, c.call.Provider, identity.Lookup{Type: c.Type, ID: id, Region: cloud.Text(c.Values, "region")})
	if resource.IsFinal(err) {
		return map[string]any{"id": id}, nil
	}
	return found, err
}

// look asks a provider for one object. It returns nil if there is none.
func (s *sentry) look(ctx context.Context, by provider.Probe, lookup identity.Lookup) (map[string]any, error) {
	if lookup.ID != "" && lookup.Region != "" && s.dialect.InRegion != nil && s.dialect.Holds(lookup.Type) {
		lookup.ID = s.dialect.InRegion(lookup.ID, lookup.Region)
	}
	found, err := by.Look(ctx, lookup)
	if resource.IsFinal(err) && absent.MatchString(err.Error()) || err == nil && !lookup.Confirms(found) {
		return nil, nil
	}
	return found, err
}

// noteUnfinished remembers the creates in the journal that may have gone through without a reply.
func (s *sentry) noteUnfinished(creates []terraform.Create) {
	s.locked(func() {
		for _, create := range creates {
			if create.Attributes == nil && (create.Errors == nil || anyMatches(unanswered, create.Errors)) {
				s.unfinished = append(s.unfinished, create)
			}
		}
	})
}

// isOurs reports whether an object is one that the plan replaces, or the work of an earlier attempt.
func (s *sentry) isOurs(ctx context.Context, c *creation, found map[string]any) (bool, error) {
	if others, err := s.othersObject(ctx, found); others || err != nil {
		return false, err
	}
	id, arn := cloud.Text(found, "id"), cloud.Text(found, "arn")
	if slices.ContainsFunc(cloud.ExistingIn(s.planned.Raw.ResourceChanges), func(held cloud.Existing) bool {
		return held.Type == c.Type && c.isMadeLike(held.Attributes)
	}) {
		return true, nil
	}
	if s.attempt.Resource.UnsettledAt == nil {
		return false, nil
	}
	if s.dialect.Labels.Holder(found) == s.run.ResourceID {
		kept, err := s.remembered(ctx, []cloud.Object{{Type: c.Type, ID: id, ARN: arn, Spellings: []string{id, arn}}})
		return len(kept) > 0, err
	}
	var begun bool
	s.locked(func() {
		begun = slices.ContainsFunc(s.unfinished, func(create terraform.Create) bool { return create.Type == c.Type && c.isMadeLike(create.Planned) })
	})
	return begun && !c.catalog.Labelled(c.Type), nil
}

// isMadeLike reports whether some attributes agree with the create's in all that tells which object it is.
func (c *creation) isMadeLike(attributes map[string]any) bool {
	if c.lookup == nil {
		return identity.Object{Type: c.Type, Values: attributes}.Precludes(c.Object)
	}
	for argument, value := range c.lookup.Parts {
		if fmt.Sprint(attributes[argument]) != fmt.Sprint(value) {
			return false
		}
	}
	return cmp.Or(cloud.Text(attributes, "region"), c.lookup.Region) == c.lookup.Region
}

// isBlank reports whether a setting is only as the cloud has it for every object, so that nobody loses anything.
func (s *sentry) isBlank(c *creation, found map[string]any) bool {
	conventions := s.dialect.Conventions
	if c.lookup == nil || c.Name() != "" || c.catalog.Labelled(c.Type) || len(c.lookup.Parts) != 1 || conventions == nil {
		return false
	}
	if !slices.ContainsFunc(c.catalog.Parents(c.Type), func(parent string) bool { return c.lookup.Parts[parent] != nil }) {
		return false
	}
	if verdict := conventions.Judge(c.Type, found, nil); verdict != nil && verdict.Hidden {
		return true
	}
	for name, value := range found {
		said := name == "id" || name == "region" || name == "owner" || c.lookup.Parts[name] != nil
		if !said && !cloud.IsZero(value) && !conventions.IsDefault(c.Type, name, value) {
			return false
		}
	}
	return true
}

func (s *sentry) mayExist(c *creation) bool {
	return slices.ContainsFunc(c.addresses, func(address string) bool {
		return slices.Contains(s.blueprint.Manifest.MayExist, statefile.BlockOf(address))
	})
}

// judgeListed refuses to take an object over, unless the manifest lists its address and it is nobody else's.
func (s *sentry) judgeListed(ctx context.Context, c *creation, found map[string]any) error {
	others, err := s.isOthers(ctx, c, found)
	switch {
	case err != nil:
		return err
	case others:
		return resource.Errorf(resource.CodeExists, "%s exists already, and belongs to another resource or owner. Rigger has left it alone.", c.describe()).
			WithHint("Choose another name.")
	case !s.mayExist(c):
		return resource.Errorf(resource.CodeExists, "%s exists already, and is not this resource's. Rigger has left it alone.", c.describe()).
			WithHint("Choose another name. To manage the one that exists, have an administrator adopt it: rigger adopt %s --type %s.",
				cmp.Or(cloud.Text(found, "id"), "ID"), c.Type)
	}
	if c.call.Deed != provider.Create {
		s.journal.warnf("%s exists already. The blueprint allows that, so it becomes this resource's.", c.describe())
	}
	return nil
}

func (s *sentry) isOthers(ctx context.Context, c *creation, found map[string]any) (bool, error) {
	if others, err := s.othersObject(ctx, found); others || err != nil {
		return others, err
	}
	if owner, invalid := resource.ParseOwner(s.labelsOf(found)[resource.TagOwner]); invalid == nil && owner != s.attempt.Wanted.Owner {
		return true, nil
	}
	return s.attempt.IsHeld(ctx, identity.Object{Type: c.Type, Values: found})
}
