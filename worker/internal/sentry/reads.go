package sentry

import (
	"cmp"
	"context"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/provider"
)

// placeOf returns where a call's provider works, unless the call's own arguments say otherwise.
func (s *Sentry) placeOf(call provider.Call) identity.Place {
	place := s.siteIn(call.Account).Place
	if s.Dialect.Holds(call.Type) {
		place.Region = s.Dialect.RegionOf(call.Values, cmp.Or(call.Region, place.Region))
	}
	return place
}

// admitRead keeps a provider from reading another's object that a data source names.
func (s *Sentry) admitRead(ctx context.Context, call provider.Call, catalog *identity.Catalog) error {
	mentions := catalog.Reads(identity.Object{Type: call.Type, Values: call.Values}, s.placeOf(call))
	uses, err := s.usesOf(ctx, s.sightReads(call, mentions))
	if err != nil {
		return err
	}
	return s.admitReads(ctx, uses)
}

// admitResult keeps from Terraform what a data source has found without naming it, as by a filter or a path.
func (s *Sentry) admitResult(ctx context.Context, call provider.Call, catalog *identity.Catalog) error {
	id := cloud.Text(call.Values, "id")
	if s.Dialect.Naming.Generated.MatchString(id) && s.hasRead(call, id) {
		return nil
	}
	results := catalog.Results(identity.Object{Type: call.Type, Values: call.Values}, s.placeOf(call))
	sightings := s.sightReads(call, results)
	// A result that shows its labels leaves nothing to ask the cloud.
	_, showsLabels := call.Values[s.Dialect.Labels.Given()]
	for i := range sightings {
		sightings[i].settled = sightings[i].settled || showsLabels
		sightings[i].use.Hidden, sightings[i].use.Argument = true, call.Type
	}
	uses, err := s.usesOf(ctx, sightings)
	if err != nil {
		return err
	}
	labelled := slices.DeleteFunc(holderOf(s.labelsOf(call.Values)), s.isSelf)
	if len(uses) == 0 && len(labelled) > 0 && len(sightings) > 0 && !sightings[0].use.Begun {
		uses = []resource.Use{{Deed: resource.Reads, Argument: call.Type, CloudID: id, Hidden: true, Holders: labelled}}
	}
	if len(uses) == 0 {
		return nil
	}
	if err := s.admitReads(ctx, uses); err != nil {
		return err
	}
	conventions := s.Dialect.Conventions
	if conventions != nil {
		s.locked(func() { s.containers = append(s.containers, cloud.Text(call.Values, conventions.Container)) })
	}
	return nil
}

func (s *Sentry) sightReads(call provider.Call, mentions []identity.Mention) (sightings []sighting) {
	for _, mention := range mentions {
		seen := s.sight("data."+call.Type, mention, resource.Reads, s.placeOf(call).Region, call.Provider)
		seen.account, seen.use.Begun = call.Account, s.hasRead(call, mention.Text)
		// No other object can have come to have that id.
		if seen.use.Begun && mention.Generated {
			continue
		}
		s.locked(func() {
			seen.own = len(s.own.find(mention, call.Account)) > 0
			s.vetted[spot{objectType: readMark, text: mention.Text}] = true
		})
		seen.settled = seen.use.Begun
		sightings = append(sightings, seen)
	}
	return sightings
}

// readMark stands for the type in the spot of a value that a data source was given.
const readMark = "data"

// hasRead reports whether the state has a data source of a call's type and account with a text in it.
func (s *Sentry) hasRead(call provider.Call, text string) bool {
	return !s.transferring() && slices.ContainsFunc(s.State.Opening().Reads, func(read statefile.Object) bool {
		alike := read.Type == call.Type && read.OtherAccount(s.Wanted) == call.Account
		return alike && slices.Contains(cloud.Texts(read.Attributes), text)
	})
}

func (s *Sentry) admitReads(ctx context.Context, uses []resource.Use) error {
	// What was let through under its name is not asked about again under its id.
	var fresh []resource.Use
	s.locked(func() {
		for _, use := range uses {
			use.Holders = slices.DeleteFunc(slices.Clone(use.Holders), func(holder resource.Holder) bool {
				return slices.Contains(s.read, holder)
			})
			if len(use.Holders) > 0 {
				fresh = append(fresh, use)
			}
		}
	})
	if err := s.admit(ctx, fresh); err != nil {
		return err
	}
	s.letRead(fresh)
	return nil
}

// letRead notes the reads among some uses that have been permitted.
func (s *Sentry) letRead(uses []resource.Use) {
	s.locked(func() {
		for _, use := range uses {
			if use.Deed == resource.Reads {
				s.read = append(s.read, use.Holders...)
			}
		}
	})
}

// Recall answers for a read that has failed or was refused, while the resource is being given up. Otherwise an object
// that is gone, or another owner's no, would keep a team from destroying what is its own.
func (s *Sentry) Recall(call provider.Call) map[string]any {
	if !s.Run.Action.Retires() {
		return nil
	}
	s.sayOnce("%s cannot be read now, so the run goes on with what the state has of it.", call.Type)
	for _, read := range s.State.Opening().Reads {
		known := cloud.Texts(read.Attributes)
		other := slices.ContainsFunc(cloud.Texts(call.Values), func(text string) bool {
			return !slices.Contains(known, text)
		})
		if read.Type == call.Type && !other {
			return read.Attributes
		}
	}
	return call.Values
}

// ReadPermits returns the permits with which the resource's reads go on in later runs.
func (s *Sentry) ReadPermits() []string {
	permits := []string{}
	// A run that plans only some objects does not come to every read.
	if s.Run.Options.Narrow && !s.transferring() {
		permits = append(permits, s.Resource.Watch.Reads...)
	}
	s.locked(func() {
		for _, holder := range s.read {
			permits = append(permits, holder.Permit(resource.Reads))
		}
	})
	slices.Sort(permits)
	return slices.Compact(permits)
}
