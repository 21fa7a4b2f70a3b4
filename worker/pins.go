package worker

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// chooseProviders settles the versions that the attempt runs, or refuses it before it has done anything.
func (b *bench) chooseProviders(ctx context.Context, wanted *resource.Resource) error {
	own, err := b.engine.Mirror()
	if err != nil {
		return err
	}
	b.held = b.Resource.Providers
	if b.held == nil && b.Resource.Exists() {
		b.held, err = b.pin(ctx, work.Unpinned{Digest: b.Resource.BlueprintDigest, Cloud: b.Resource.CloudKey}, own)
		if err != nil {
			return err
		}
	}
	bp, err := b.blueprintAt(ctx, wanted.BlueprintDigest)
	if err != nil {
		return err
	}
	needs := bp.Needs(wanted.Vendor(), b.config.Engine.Registry()).Including(b.state.Parsed().Providers)
	choice := pins.Choice{
		Needs: needs, Held: b.held, Run: b.Run, MovesBlueprint: wanted.BlueprintDigest != b.Resource.BlueprintDigest,
	}
	chosen := choice.From(own)
	var others pins.Mirror
	// What an upgrade brings must not depend on the worker that takes it up.
	if b.Run.Options.Upgrade || lacking(own, chosen) != "" {
		others, err = b.control.Mirrors(ctx, b.mirrorName())
		if err != nil {
			return err
		}
		chosen = choice.From(own.With(others))
	}
	source := lacking(own, chosen)
	if source != "" {
		missing := terraform.Missing(source, chosen[source], needs[source])
		// The next attempt may come to a worker that has it.
		missing.Temporary = others.Has(source, chosen[source])
		return missing
	}
	b.versions = pins.ByName(chosen)
	b.logProviders(needs)
	return nil
}

// lacking returns the first source whose chosen version a mirror does not have, or "".
func lacking(mirror pins.Mirror, chosen map[string]string) string {
	for _, source := range slices.Sorted(maps.Keys(chosen)) {
		if !mirror.Has(source, chosen[source]) {
			return source
		}
	}
	return ""
}

func (b *bench) logProviders(needs pins.Needs) {
	b.runLog.Infof("The providers are %s.", b.versions)
	for _, move := range b.held.MovesTo(b.versions) {
		b.runLog.Infof("This moves the provider %s.", move)
	}
	for _, source := range slices.Sorted(maps.Keys(needs)) {
		name, need := resource.ProviderName(source), needs[source]
		version := b.versions[name]
		switch {
		case !need.Allows(version):
			b.runLog.Warnf("The resource is held to %s %s, though this version of its blueprint asks for %q.",
				name, version, need)
		case need.Locked != "" && need.Locked != version && b.held[name] != version:
			b.runLog.Warnf("The blueprint's lock file names %s %s, which this run cannot use.", name, need.Locked)
		}
	}
}

// pinExisting holds the resources that have no versions yet to those that they run on.
func (w *Worker) pinExisting(ctx context.Context) error {
	groups, err := w.control.Unpinned(ctx)
	if err != nil || len(groups) == 0 {
		return err
	}
	mirror, err := w.engine.Mirror()
	if err != nil {
		return err
	}
	for _, group := range groups {
		_, failure := w.pin(ctx, group, mirror)
		err = errors.Join(err, failure)
	}
	return err
}

// bareMajor matches a constraint such as ~> 5.
var bareMajor = regexp.MustCompile(`~>\s*(\d+\s*(,|$))`)

// pin gives a group the versions that a worker without pins takes from a mirror, and returns them. If the mirror cannot
// run the group at all, it leaves that to a worker that can.
func (w *Worker) pin(ctx context.Context, group work.Unpinned, mirror pins.Mirror) (resource.Providers, error) {
	bp, err := w.blueprintAt(ctx, group.Digest)
	if err != nil {
		return nil, err
	}
	vendor := (&resource.Resource{CloudKey: group.Cloud}).Vendor()
	needs := bp.Needs(vendor, w.config.Engine.Registry())
	for source, need := range needs {
		// On the fast path such a worker gives ~> 5 no upper bound, so a later major version has written the state.
		if !w.config.Engine.DisableFastPath && resource.ProviderName(source) == "hashicorp/"+vendor.Provider() {
			needs[source] = pins.Need{Constraints: []string{bareMajor.ReplaceAllString(need.String(), ">= $1")}}
		}
	}
	versions := needs.Best(mirror)
	if len(versions) < len(needs) {
		return nil, nil
	}
	return versions, w.control.Pin(ctx, group, versions)
}
