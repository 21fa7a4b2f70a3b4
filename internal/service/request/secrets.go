package request

import (
	"context"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// secretKeeping returns the blueprint of wanted, with every input marked sensitive that has been secret in the resource
// or in the one that it takes its inputs from. current is nil if the name is free.
func (s *Desk) secretKeeping(
	ctx context.Context, q store.Queries, current, wanted *resource.Resource, order Order,
) (*blueprint.Blueprint, error) {
	bp, err := s.Catalog.BlueprintAt(ctx, q, wanted.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	names := slices.Concat(wanted.SensitiveInputs, order.inheritedSecrets)
	if current != nil && current.HasSecrets {
		earlier, err := q.SecretInputs(ctx, current)
		if err != nil {
			return nil, err
		}
		names = append(names, earlier...)
	}
	bp = bp.WithSensitive(names)
	return bp, checkSecrets(bp, order.Request)
}

// checkSecrets refuses a value that its sender takes for a secret, if it is blank or others would read it. Keeping it
// secret all the same would let a requester hide any input from the rules.
func checkSecrets(bp *blueprint.Blueprint, request resource.Request) error {
	for _, name := range request.SensitiveInputs {
		text, isText := request.Inputs[name].(string)
		if isText && strings.TrimSpace(text) == "" {
			return resource.Invalid("inputs."+name, "The secret for %.80s is empty.", name).
				WithHint("Check where it comes from. To remove the input, give null.")
		}
		variable := bp.Variable(spelt(name, bp.InputNames()))
		if variable != nil && !variable.Sensitive {
			return resource.Invalid("inputs."+variable.Name,
				"%s was given as a secret, but the blueprint %s does not mark it sensitive, so others could read it.",
				variable.Name, bp.Name).
				WithHint("Give it as an ordinary input, or ask the publisher to mark it sensitive.")
		}
	}
	return nil
}
