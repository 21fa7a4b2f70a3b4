package worker

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/mask"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// shortestOutput keeps the parts of a sensitive output that are no secret, such as a user's name or a port, from being
// hidden all over the log.
const shortestOutput = 12

// keepSecrets has the workspace and the run's own words hide what is secret: the inputs, those that they replace, and
// the outputs.
func (j *job) keepSecrets(ctx context.Context, inputs map[string]any, options *terraform.Options) error {
	wanted, held := j.attempt.Wanted, j.attempt.Resource
	for _, name := range wanted.SensitiveInputs {
		options.Secrets = append(options.Secrets, mask.Values(inputs[name])...)
		variable := j.blueprint.Variable(name)
		if variable != nil && !variable.Sensitive {
			options.Unmarked.Variables = append(options.Unmarked.Variables, name)
		}
	}
	if !slices.Equal(held.Secrets, wanted.Secrets) {
		former, err := j.service.Inputs(ctx, held.ID, resource.Spec{Secrets: held.Secrets})
		if err != nil {
			return err
		}
		options.Secrets = append(options.Secrets, mask.Values(slices.Collect(maps.Values(former)))...)
	}
	for _, declared := range j.blueprint.Outputs {
		output := j.state.parsed().Outputs[declared.Name]
		if !output.Sensitive {
			continue
		}
		long := slices.DeleteFunc(mask.Values(output.Value), func(text string) bool { return len(text) < shortestOutput })
		options.Secrets = append(options.Secrets, long...)
		if !declared.Sensitive {
			options.Unmarked.Outputs = append(options.Unmarked.Outputs, declared.Name)
		}
	}
	j.journal.secrets.Add(options.Secrets...)
	return nil
}

// masked returns an error without the run's secrets. The cloud and the guardrails can quote them as Terraform does.
func (j *job) masked(cause *resource.Error) *resource.Error {
	hidden := *cause
	hidden.Message, hidden.Hint = j.journal.secrets.Hide(cause.Message), j.journal.secrets.Hide(cause.Hint)
	return &hidden
}
