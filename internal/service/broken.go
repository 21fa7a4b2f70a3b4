package service

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// refuseBroken refuses a change that would read outputs which have gone. broken has their references, by input.
func refuseBroken(res *resource.Resource, broken map[string]string) *resource.Error {
	inputs := slices.Sorted(maps.Keys(broken))
	var sentences []string
	for _, input := range inputs {
		sentences = append(sentences,
			fmt.Sprintf("%s takes %s from %s, which is gone or has become sensitive.", res.Name, input, broken[input]))
	}
	refusal := resource.Errorf(resource.CodeBrokenReference, "%s", strings.Join(sentences, " "))
	refusal.Field = "references." + inputs[0]
	return refusal.WithHint(
		"Refer to another output, or end the reference and keep the value: on its page, or with rigger apply %s %s",
		res.Name, resource.KeepingFlags(inputs, res.Inputs))
}

func brokenNews(res *resource.Resource) *resource.Notification {
	refusal := refuseBroken(res, res.Watch.Broken)
	return &resource.Notification{
		Recipients: []string{res.Owner}, Topic: "reference", Severity: "high", Link: entityPath(res),
		Scope:       fmt.Sprintf("%s/reference/%d", res.ID, Now().UnixMicro()),
		Title:       res.Name + " has a broken reference",
		Description: refusal.Message + " It keeps the last value, and cannot be applied. " + refusal.Hint,
	}
}

// withdrawnBy names the outputs of a resource that a version does not have, or keeps secret.
func withdrawnBy(bp *blueprint.Blueprint, res *resource.Resource) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(res.Outputs)), func(name string) bool {
		return slices.ContainsFunc(bp.Outputs, func(output blueprint.Output) bool {
			return output.Name == name && !output.Sensitive
		})
	})
}

// warnOfUsers says who refers to each of the outputs that a change takes from a resource.
func warnOfUsers(
	ctx context.Context, q store.Queries, res *resource.Resource, outputs []string,
) (warnings []*resource.Error, _ error) {
	for _, output := range outputs {
		if res.Outputs[output] == nil {
			continue
		}
		users, err := q.OutputUsers(ctx, res.Name, output)
		if err != nil {
			return nil, err
		}
		if len(users) == 0 {
			continue
		}
		warning := resource.Errorf(resource.CodeBrokenReference,
			"This takes away the output %s, which is in use by %s.", output, userNames(res, users))
		warnings = append(warnings,
			warning.WithHint("Each keeps the last value, and cannot be applied until its reference is changed or ended."))
	}
	return warnings, nil
}
