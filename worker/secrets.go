package worker

import (
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/mask"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// distinctive returns the texts in a secret value that are too long to stand elsewhere by chance, as a user's name or a
// port may.
func distinctive(value any) []string {
	const shortest = 10
	return slices.DeleteFunc(mask.Values(value), func(text string) bool { return len(strings.TrimSpace(text)) < shortest })
}

// keepSecrets has the workspace and the run's own words hide what is secret: the inputs, those that they replace, and
// the outputs.
func (j *job) keepSecrets(options *terraform.Options) {
	wanted, inputs := j.attempt.Wanted, j.attempt.Inputs
	for _, name := range wanted.SensitiveInputs {
		options.Secrets = append(options.Secrets, mask.Values(inputs[name])...)
		j.runLog.inputs = append(j.runLog.inputs, distinctive(inputs[name])...)
		variable := j.blueprint.Variable(name)
		if variable != nil && !variable.Sensitive {
			options.Unmarked.Variables = append(options.Unmarked.Variables, name)
		}
	}
	options.Secrets = append(options.Secrets, mask.Values(slices.Collect(maps.Values(j.attempt.Former)))...)
	for _, declared := range j.blueprint.Outputs {
		output := j.state.parsed().Outputs[declared.Name]
		if !output.Sensitive {
			continue
		}
		options.Secrets = append(options.Secrets, distinctive(output.Value)...)
		if !declared.Sensitive {
			options.Unmarked.Outputs = append(options.Unmarked.Outputs, declared.Name)
		}
	}
	j.runLog.secrets.Add(options.Secrets...)
}

// withholdCopies takes out of the plain outputs each that holds a sensitive input. Terraform loses track of a secret that
// passes through the provider, as a name does into an ARN.
func (j *job) withholdCopies(outputs map[string]any) {
	if len(j.attempt.Wanted.SensitiveInputs) == 0 {
		return
	}
	maps.DeleteFunc(outputs, func(_ string, value any) bool {
		text := strings.ToLower(strings.Join(mask.Values(value), "\n"))
		return slices.ContainsFunc(j.runLog.inputs, func(secret string) bool { return strings.Contains(text, resource.Fold(secret)) })
	})
}

// masked returns an error without the run's secrets. The cloud and the guardrails can quote them as Terraform does.
func (j *job) masked(cause *resource.Error) *resource.Error {
	hidden := *cause
	hidden.Message, hidden.Hint = j.runLog.secrets.Hide(cause.Message), j.runLog.secrets.Hide(cause.Hint)
	return &hidden
}
