package worker

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// taggers looks up the resources whose tags the candidates carry.
func (w *worker) taggers(ctx context.Context, candidates []cloud.Candidate) (map[string]store.Tagger, error) {
	ids := make([]string, len(candidates))
	for i, candidate := range candidates {
		ids[i] = candidate.Tags[resource.TagID]
	}
	return w.service.Store.Taggers(ctx, ids)
}

// derive returns the validated inputs that describe a candidate, or a sentence on why it must be left alone.
func (w *worker) derive(bp *blueprint.Blueprint, candidate cloud.Candidate, taggers map[string]store.Tagger) (inputs map[string]any, obstacle string) {
	id, tagged := candidate.Tags[resource.TagID]
	switch tagger, known := taggers[id]; {
	case tagger.Owns:
		return nil, fmt.Sprintf("It belongs to the resource %s.", tagger.Name)
	case tagged && !known:
		return nil, fmt.Sprintf("It has the %s tag of another installation of Rigger; remove the tag if that no longer manages it.", resource.TagID)
	case candidate.Obstacle != "":
		return nil, candidate.Obstacle
	}
	inputs, tags := maps.Clone(candidate.Inputs), maps.Clone(candidate.Tags)
	maps.DeleteFunc(tags, func(key, _ string) bool {
		return key == resource.TagID || key == resource.TagOwner || w.dialect.IgnoredTags.SetByOthers(key)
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
