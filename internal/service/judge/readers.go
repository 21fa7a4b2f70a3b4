package judge

import (
	"context"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// readersPart returns the consent that a run needs before it lets the secrets of a scope out. It needs none if no
// readers are named, or if one of them asked for it.
func (s *Judge) readersPart(run *resource.Run, scope resource.Scope) (part resource.Signoff, due bool) {
	asker := run.Caller
	byReader := asker != nil && asker.User != resource.System && s.Policy.ReadsSecrets(*asker, scope)
	part = resource.Signoff{Owner: scope.Owner, Environment: scope.Environment, Consent: true, Secrets: true}
	return part, s.Policy.NamesReaders(scope) && !byReader
}

// askReaders has a change wait for a reader of the resource's secrets, if it could show them to anyone else.
func (s *Judge) askReaders(ctx context.Context, q store.Queries, c Change) (reviews []resource.Signoff, _ error) {
	held, wanted := c.Held, c.Wanted
	ask := func(scope resource.Scope, format string, args ...any) {
		part, due := s.readersPart(c.Run, scope)
		if due {
			reviews = resource.Demand(reviews, part, fmt.Sprintf(format, args...))
		}
	}
	if c.Run.Action == resource.Release {
		ask(held.Scope(), "Once it is released, anyone who adopts its objects could read their secrets.")
	}
	if !c.Run.Action.CarriesSpec() {
		return reviews, nil
	}
	if s.Policy.WidensReaders(held.Scope(), wanted.Scope()) {
		ask(held.Scope(), "Under %s, others could read its secrets.", resource.ShortRef(wanted.Owner))
	}
	if deliversAnew(held, wanted) {
		for _, scope := range []resource.Scope{held.Scope(), wanted.Scope()} {
			ask(scope, "It would deliver its secrets to %s in Vault.", wanted.SecretPath())
		}
	}
	if !s.Policy.NamesReaders(held.Scope()) || !c.Existing.Exists() || held.BlueprintDigest == wanted.BlueprintDigest {
		return reviews, nil
	}
	shown, err := s.newlyShown(ctx, q, held, wanted)
	if len(shown) > 0 {
		ask(held.Scope(), "It has secrets, and the other version would show %s in the clear.", resource.Few(shown))
	}
	return reviews, err
}

// deliversAnew reports whether the secrets would go to a path that is new to them. The one that a stack's blueprint
// gives is nobody's choice, unless it is in another owner's folder.
func deliversAnew(held, wanted *resource.Resource) bool {
	path := wanted.SecretPath()
	if path == "" || held.Applied && held.SecretPath() == path {
		return false
	}
	return wanted.VaultPath() != wanted.DefaultVaultPath || held.Owner != wanted.Owner
}

// newlyShown names the plain outputs of the wanted version that the held one hides or lacks, if that has any secret.
func (s *Judge) newlyShown(
	ctx context.Context, q store.Queries, held, wanted *resource.Resource,
) (names []string, _ error) {
	before, err := s.Catalog.BlueprintAt(ctx, q, held.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	hides := slices.ContainsFunc(before.Outputs, func(output blueprint.Output) bool { return output.Sensitive })
	if !hides && !held.HasSecrets {
		return nil, nil
	}
	after, err := s.Catalog.BlueprintAt(ctx, q, wanted.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	for _, output := range after.Outputs {
		was := before.Output(output.Name)
		if !output.Sensitive && (was == nil || was.Sensitive) {
			names = append(names, output.Name)
		}
	}
	return names, nil
}

// demandsOfReaders returns what it calls for to restore, read or change an object whose secrets have other readers
// than the resource's. Pointing at one tells nothing of it.
func (s *Judge) demandsOfReaders(c Change, source *resource.Resource, use resource.Use, holder resource.Holder) []Demand {
	if source == nil || source.ID == c.Wanted.ID || use.Deed == resource.Points && !holder.Copy {
		return nil
	}
	part, due := s.readersPart(c.Run, source.Scope())
	if !due || !s.Policy.WidensReaders(source.Scope(), c.Wanted.Scope()) {
		return nil
	}
	reason := fmt.Sprintf("It would %s, whose secrets are for fewer people than its own.", describeUse(use, source))
	return []Demand{{part, reason, source.ID, holder.Permit(use.Deed)}}
}
