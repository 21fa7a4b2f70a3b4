package adoption

import (
	"context"
	"maps"

	"github.com/rigger/rigger/internal/adoption/inventory"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// Describe reads the object that a resource is to adopt under a shipped blueprint, whatever a scan saw. The object has
// an Exclusion, or else a Fit with validated inputs.
func (f Finder) Describe(
	ctx context.Context, account config.Account, res *resource.Resource, bp *blueprint.Blueprint, id string,
) (*inventory.Object, error) {
	var found []*inventory.Object
	err := f.visit(ctx, account, res.Region, func(at site) (err error) {
		found, err = f.fitting(ctx, at, res.Blueprint, id, func(string) (*blueprint.Blueprint, error) { return bp, nil })
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, resource.Errorf(cloud.CodeObjectNotFound, "Account %s has no %s in %s.", account.ID, id, res.Region).
			WithHint("Check the id and the region. Destroying %s frees the name.", res.Name)
	}
	return found[0], nil
}

// fitting finds the objects that a shipped blueprint fits: the one of a blueprint with an id or, given neither, all.
// The cloud describes them itself, so no provider has to start.
func (f Finder) fitting(
	ctx context.Context, at site, name, id string, shipped func(name string) (*blueprint.Blueprint, error),
) (objects []*inventory.Object, _ error) {
	surveyor, err := at.surveyor()
	if err != nil {
		return nil, err
	}
	fits, err := surveyor.Fits(ctx, name, id)
	if err != nil {
		return nil, err
	}
	for _, fit := range fits {
		object := &inventory.Object{Type: fit.Type, ID: fit.ID, Tags: fit.Tags, Fit: &fit}
		if fit.Obstacle != "" {
			object.Exclusion = &cloud.Exclusion{Reason: fit.Obstacle}
		}
		objects = append(objects, object)
	}
	if err := f.claim(ctx, objects); err != nil {
		return nil, err
	}
	for _, object := range objects {
		if object.Exclusion != nil {
			object.Fit.Inputs = nil
			continue
		}
		bp, err := shipped(object.Fit.Blueprint)
		if err != nil {
			return nil, err
		}
		inputs, err := bp.Validate(withTags(object.Fit, at.cloud.Dialect().IgnoredTags, f.RequiredTags))
		if err != nil {
			inputs = nil
			object.Exclusion = &cloud.Exclusion{Reason: "The blueprint cannot express it. " + resource.MessageOf(err)}
		}
		object.Fit.Inputs = inputs
	}
	return objects, nil
}

// withTags returns an object's inputs, with those of its tags that are neither Rigger's nor set by others.
func withTags(fit *cloud.Fit, ignored resource.TagPatterns, required resource.RequiredTags) map[string]any {
	inputs, tags := maps.Clone(fit.Inputs), maps.Clone(fit.Tags)
	maps.DeleteFunc(tags, func(key, _ string) bool {
		return key == resource.TagID || key == resource.TagOwner || ignored.SetByOthers(key) || required[key] != ""
	})
	for tag, input := range fit.TagInputs {
		inputs[input] = tags[tag]
		// An empty input sets no tag, so an empty tag stays among the others.
		if tags[tag] != "" {
			delete(tags, tag)
		}
	}
	if len(tags) > 0 {
		inputs["tags"] = tags
	}
	return inputs
}
