package bulk

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// upgrade is one resource's move, with the order that makes it.
type upgrade struct {
	resource.Upgrade
	res *resource.Resource
	// next is the version that it moves to, and renames are that version's names for its inputs.
	next    *blueprint.Blueprint
	renames resource.Renames
	order   request.Order
}

// survey finds what is outdated.
type survey struct {
	*Desk
	q       store.Queries
	asked   resource.Rollout
	current *blueprint.Catalog
	mirror  pins.Mirror
	labels  map[string]string
	// unused are the providers that the rollout names, and that none of the resources seen so far has.
	unused resource.Providers
}

// outdated returns, by name, the resources of a rollout that are on an old version or an old provider, or else those
// whose required tags are behind.
func (s *Desk) outdated(
	ctx context.Context, q store.Queries, caller resource.Caller, asked resource.Rollout,
) ([]*upgrade, error) {
	covered, err := covered(ctx, q, caller, asked)
	if err != nil {
		return nil, err
	}
	v, err := s.newSurvey(ctx, q, asked)
	if err != nil {
		return nil, err
	}
	moveOf := v.upgradeOf
	if asked.Tags {
		moveOf = v.retagOf
	}
	var all []*upgrade
	for _, res := range covered {
		u, err := moveOf(ctx, res)
		if err != nil {
			return nil, err
		}
		if u != nil {
			all = append(all, u)
		}
	}
	if len(all) == 0 && len(v.unused) > 0 {
		return nil, resource.Invalid("providers", "None of these resources uses %s.",
			resource.Few(slices.Sorted(maps.Keys(v.unused)))).WithHint("A resource's page lists its providers, as does rigger get NAME.")
	}
	return all, nil
}

// covered returns the live resources that a rollout names or, without names, all that the caller may change.
func covered(
	ctx context.Context, q store.Queries, caller resource.Caller, asked resource.Rollout,
) ([]*resource.Resource, error) {
	var ids []string
	for _, name := range asked.Names {
		res, err := q.Resource(ctx, name)
		if err != nil {
			return nil, store.Missing(err, "resource", name)
		}
		if err := access.MayChange(caller, res); err != nil {
			return nil, err
		}
		if res.Stack != "" {
			return nil, movesWithStack(res)
		}
		ids = append(ids, res.ID)
	}
	all, err := q.Covered(ctx, ids, store.ResourceFilter{
		Blueprint: asked.Blueprint, Owner: asked.Owner, Environment: asked.Environment, Region: asked.Region,
		Component: asked.Component, System: asked.System,
	})
	return slices.DeleteFunc(all, func(res *resource.Resource) bool { return access.MayChange(caller, res) != nil }), err
}

func movesWithStack(member *resource.Resource) *resource.Error {
	return resource.Errorf(resource.CodeConflict, "%s moves only with its stack, %s.", member.Name, member.Stack).
		WithHint("Name %s instead.", member.Stack)
}

func (s *Desk) newSurvey(ctx context.Context, q store.Queries, asked resource.Rollout) (v *survey, err error) {
	v = &survey{Desk: s, q: q, asked: asked, labels: map[string]string{}, unused: maps.Clone(asked.Providers)}
	v.current, err = s.Catalog.CurrentAt(ctx, q)
	if err != nil {
		return nil, err
	}
	v.mirror, err = s.Catalog.Mirror(ctx, q)
	if err != nil {
		return nil, err
	}
	versions, err := q.BlueprintVersions(ctx, asked.Blueprint, nil)
	for _, version := range versions {
		v.labels[version.Digest] = version.Label
	}
	return v, err
}

// upgradeOf returns nil for a resource that is up to date.
func (v *survey) upgradeOf(ctx context.Context, res *resource.Resource) (*upgrade, error) {
	// Its stack stands for it, unless the rollout is of its own blueprint, where its absence would be a puzzle.
	if res.Stack != "" && v.asked.Blueprint == "" {
		return nil, nil
	}
	held, err := v.Catalog.BlueprintAt(ctx, v.q, res.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	u := &upgrade{res: res, next: v.current.Named(res.Blueprint)}
	// A blueprint that was written for an adoption has no other version, but its providers have.
	if u.next == nil && strings.HasPrefix(res.Blueprint, resource.GeneratedPrefix) {
		u.next = held
	}
	u.Name, u.Blueprint, u.Environment = res.Name, res.Blueprint, res.Environment
	u.From, u.FromLabel = held.Digest, v.label(held.Digest)
	if u.next != nil {
		u.To, u.ToLabel = u.next.Digest, v.label(u.next.Digest)
	}
	behind, err := v.providersMove(ctx, res, held)
	if err != nil {
		return nil, err
	}
	u.Unfinished, err = v.leftFailed(ctx, res)
	if err != nil || u.From == u.To && !behind && !u.Unfinished && !halfDone(res) {
		return nil, err
	}
	u.Skipped = v.obstacle(u)
	if u.Skipped != nil {
		return u, nil
	}
	u.renames, err = v.Catalog.Renames(ctx, v.q, u.From, u.To)
	u.order = request.Order{
		Request: resource.Request{
			Action: resource.Apply, Name: res.Name, Upgrade: true, Providers: v.asked.Providers,
			Inputs: map[string]any{}, References: map[string]string{},
		},
		ResourceID: res.ID, IfVersion: u.To,
	}
	u.compare()
	return u, err
}

func (v *survey) label(digest string) string {
	return cmp.Or(v.labels[digest], resource.ShortDigest(digest))
}

// providersMove reports whether an upgrade would move a provider of the resource or, for a stack, of a member.
func (v *survey) providersMove(ctx context.Context, res *resource.Resource, held *blueprint.Blueprint) (bool, error) {
	if res.IsStack() {
		return v.membersMove(ctx, res)
	}
	maps.DeleteFunc(v.unused, func(source, _ string) bool { return res.Providers[source] != "" })
	wanted := resource.Providers{}
	if v.mirror.Surpasses(res.Providers) {
		maps.Copy(wanted, v.Catalog.Needs(held, res.Vendor()).Newer(res.Providers, v.mirror))
	}
	maps.Copy(wanted, v.asked.Providers)
	return len(res.Providers.MovesTo(wanted)) > 0, nil
}

func (v *survey) membersMove(ctx context.Context, stack *resource.Resource) (bool, error) {
	members, err := v.q.Covered(ctx, nil, store.ResourceFilter{Stack: stack.Name})
	if err != nil {
		return false, err
	}
	some := false
	for _, member := range members {
		held, err := v.Catalog.BlueprintAt(ctx, v.q, member.BlueprintDigest)
		if err != nil {
			return false, err
		}
		moves, err := v.providersMove(ctx, member, held)
		if err != nil {
			return false, err
		}
		some = some || moves
	}
	return some, nil
}

// halfDone reports whether an upgrade has begun and not ended. It may have moved the providers already.
func halfDone(res *resource.Resource) bool {
	previous := res.Previous()
	return previous != nil && previous.Unfinished
}

// leftFailed reports whether it was an upgrade that made the resource fail.
func (v *survey) leftFailed(ctx context.Context, res *resource.Resource) (bool, error) {
	last, err := v.failedBy(ctx, res)
	return last != nil && (last.Options.Upgrade || halfDone(res)), err
}

// failedBy returns the run that made a resource fail, if a rollout may take that up. An apply must never take up what a
// destroy has left, nor make again what someone has deleted.
func (v *survey) failedBy(ctx context.Context, res *resource.Resource) (*resource.Run, error) {
	if res.Status != resource.Failed || !res.Applied || res.Drift.Status == resource.DriftMissing {
		return nil, nil
	}
	last, err := v.q.Run(ctx, res.LastRunID)
	if err != nil || last.Action == resource.Destroy {
		return nil, err
	}
	return last, nil
}

// obstacle says why a rollout leaves an outdated resource as it is, or returns nil.
func (v *survey) obstacle(u *upgrade) *resource.Error {
	res := u.res
	switch {
	case slices.Contains(v.asked.Skip, res.Name):
		return resource.Errorf(resource.CodeCancelled, "The rollout was told to skip it.")
	case res.Stack != "":
		return movesWithStack(res)
	case u.next == nil:
		return resource.Errorf(resource.CodeNotFound, "The blueprint %s is no longer offered.", res.Blueprint)
	case res.Status != resource.Ready && res.Status != resource.Stopped && !u.Unfinished:
		return resource.Errorf(resource.CodeConflict, "Its status is %s.", res.Status)
	}
	return nil
}
