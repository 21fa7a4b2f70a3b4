package request

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// RefuseBroken refuses a change that would read outputs which have gone. broken has their references, by input.
func RefuseBroken(res *resource.Resource, broken map[string]string) *resource.Error {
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

// withdrawnBy names the outputs of a resource that a version does not have, or keeps secret.
func withdrawnBy(bp *blueprint.Blueprint, res *resource.Resource) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(res.Outputs)), func(name string) bool {
		return slices.ContainsFunc(bp.Outputs, func(output blueprint.Output) bool {
			return output.Name == name && !output.Sensitive
		})
	})
}
