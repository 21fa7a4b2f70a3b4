package sentry

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/provider"
)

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

// creationOf returns nil for a create that cannot meet anything but what is the resource's own.
func (s *Sentry) creationOf(call provider.Call, catalog *identity.Catalog) *creation {
	c := &creation{Object: identity.Object{Type: call.Type, Values: call.Planned}, call: call, catalog: catalog}
	c.place = s.placeOf(call)
	site := s.Site
	site.Place = c.place
	lookup, ok := catalog.LookupFor(c.Object, call.Open, site)
	if ok {
		c.lookup = &lookup
	}
	named := c.Name() != "" && !catalog.GeneratesID(c.Type)
	if !ok && !named && !s.isDefault(c) || s.isOwnChild(c) {
		return nil
	}
	for _, change := range s.places[c.Type] {
		if s.accountOf(change) == call.Account && fits(change, lookup.Parts) {
			c.addresses = append(c.addresses, change.Address)
		}
	}
	return c
}

func fits(change *tfjson.ResourceChange, parts map[string]any) bool {
	for argument, value := range parts {
		planned := identity.Argument(change.Change.After, argument)
		if planned != nil && fmt.Sprint(planned) != fmt.Sprint(value) {
			return false
		}
	}
	return true
}

func (s *Sentry) isDefault(c *creation) bool { return s.Dialect.Naming.Defaults.MatchString(c.Type) }

// isOwnChild reports whether a create is of a setting of one of the resource's objects, or of anything within one that
// is new. What is there already came with that object.
func (s *Sentry) isOwnChild(c *creation) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	links, parents, fresh := c.catalog.Parents(c.Type), map[string]bool{}, false
	if s.isDefault(c) && s.Dialect.Conventions != nil {
		links = append(links, s.Dialect.Conventions.Container)
	}
	for _, mention := range c.catalog.Mentions(identity.Object{Type: c.Type, Values: c.call.Values}, c.place) {
		identifying := c.lookup != nil && c.lookup.Parts[mention.Path] == any(mention.Text)
		if !slices.Contains(links, mention.Path) || !identifying && !s.isDefault(c) {
			continue
		}
		for _, own := range s.own.find(mention, c.call.Account) {
			parents[mention.Path] = true
			fresh = fresh || s.own[own] || !s.Resource.Applied
		}
	}
	if s.isDefault(c) {
		// The apply will tell whose default it is.
		return len(parents) > 0 || len(c.call.Open) > 0
	}
	return fresh || len(parents) > 0 && len(parents) == len(c.lookup.Parts)
}

// plannedCreations returns the plan's creates that could meet an object. It refuses an import block that takes one
// over, and a replacement that would meet what it replaces.
func (s *Sentry) plannedCreations(ctx context.Context) (creations []*creation, _ error) {
	for _, change := range s.managedChanges() {
		if err := s.refuseOwnSuccessor(ctx, change); err != nil {
			return nil, err
		}
		if change.Change.Importing == nil {
			continue
		}
		before, _ := change.Change.Before.(map[string]any)
		object := identity.Object{Type: change.Type, Values: before}
		imported := &creation{Object: object, addresses: []string{change.Address}}
		imported.place = s.siteIn(s.accountOf(change)).Place
		if err := s.judgeListed(ctx, imported, before); err != nil {
			return nil, err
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
		c := s.creationOf(call, catalog)
		if c != nil && c.addresses != nil {
			creations = append(creations, c)
		}
	}
	return creations, nil
}

// isWithin reports whether a create is of a part of something that some uses name.
func (c *creation) isWithin(uses []resource.Use) bool {
	return c.lookup != nil && slices.ContainsFunc(uses, func(use resource.Use) bool {
		return use.Argument != c.catalog.OwnName(c.Type) &&
			strings.Contains(cloud.Text(c.lookup.Parts, use.Argument), use.CloudID)
	})
}
