package adoption

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
)

// Finder reads objects from a cloud.
type Finder struct {
	Service *service.Service
	Clouds  cloud.Clouds
	// Read gives fn the provider, with some credentials.
	Read func(ctx context.Context, own cloud.Provider, credentials map[string]string, fn func(cloud.Reader) error) error
}

// Describe reads the object that a resource is to adopt, whatever a scan saw. The candidate has validated inputs that
// include its tags, or else an obstacle.
func (f Finder) Describe(ctx context.Context, res *resource.Resource, id string) (*cloud.Candidate, error) {
	account, err := f.Service.Policy.AccountFor(res.Scope(), res.AccountID)
	if err != nil {
		return nil, err
	}
	found := &cloud.Candidate{Obstacle: "Rigger cannot describe objects in " + res.Cloud() + "."}
	err = f.Clouds.Read(ctx, account, res.Region, f.Service.Config.Worker.PlanTimeout, func(session cloud.Session) (err error) {
		if scanner, ok := session.(cloud.Scanner); ok {
			found, err = scanner.Inspect(ctx, res.Blueprint, id)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, resource.Errorf(cloud.CodeObjectNotFound, "Account %s has no %s in %s.", res.AccountID, id, res.Region).
			WithHint("Check the id and the region. Destroying %s frees the name.", res.Name)
	}
	bp, err := f.Service.Blueprint(ctx, res.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	taggers, err := f.taggers(ctx, []cloud.Candidate{*found})
	if err == nil {
		found.Inputs, found.Obstacle = f.derive(bp, *found, taggers)
	}
	return found, err
}

// taggers looks up the resources whose tags the candidates carry.
func (f Finder) taggers(ctx context.Context, candidates []cloud.Candidate) (map[string]store.Tagger, error) {
	ids := make([]string, len(candidates))
	for i, candidate := range candidates {
		ids[i] = candidate.Tags[resource.TagID]
	}
	return f.Service.Store.Taggers(ctx, ids)
}

// whose says in a sentence who has an object, going by its tags, and whether that is a resource of this installation.
func whose(labels resource.Labelling, tags map[string]string, taggers map[string]store.Tagger) (sentence string, ours bool) {
	id, tagged := tags[resource.TagID]
	switch tagger, known := taggers[id]; {
	case tagger.Owns:
		return belongsTo(tagger.Name), true
	case tagged && !known:
		return fmt.Sprintf("It has the %s %s of another installation of Rigger; remove the %[2]s if that no longer manages it.", labels.ID, labels.Noun), false
	}
	return "", false
}

func belongsTo(name string) string { return "It belongs to the resource " + name + "." }

// derive returns the validated inputs that describe a candidate, or a sentence on why it must be left alone.
func (f Finder) derive(bp *blueprint.Blueprint, candidate cloud.Candidate, taggers map[string]store.Tagger) (inputs map[string]any, obstacle string) {
	if taken, _ := whose(bp.Vendor().Labels, candidate.Tags, taggers); taken != "" || candidate.Obstacle != "" {
		return nil, cmp.Or(taken, candidate.Obstacle)
	}
	inputs, tags := maps.Clone(candidate.Inputs), maps.Clone(candidate.Tags)
	ignored := f.Clouds.Of(bp.Vendor()).Dialect().IgnoredTags
	maps.DeleteFunc(tags, func(key, _ string) bool {
		return key == resource.TagID || key == resource.TagOwner || ignored.SetByOthers(key)
	})
	for tag, input := range candidate.TagInputs {
		if inputs[input] = tags[tag]; tags[tag] != "" {
			delete(tags, tag)
		}
	}
	if len(tags) > 0 {
		inputs["tags"] = tags
	}
	inputs, err := bp.Validate(inputs)
	if refusal, ok := errors.AsType[*resource.Error](err); ok {
		return nil, "The blueprint cannot express it. " + refusal.Message
	}
	return inputs, ""
}
