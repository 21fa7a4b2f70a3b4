package worker

import (
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/mask"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// keepSecrets has the workspace and the run's own words hide what is secret: the inputs, those that they replace, and
// the outputs.
func (b *bench) keepSecrets(revision work.Revision, options *terraform.Options) {
	for _, name := range b.wanted.SensitiveInputs {
		options.Secrets = append(options.Secrets, mask.Values(revision.Inputs[name])...)
		b.secretInputs = append(b.secretInputs, mask.Distinctive(revision.Inputs[name])...)
		variable := b.blueprint.Variable(name)
		if variable != nil && !variable.Sensitive {
			options.Unmarked.Variables = append(options.Unmarked.Variables, name)
		}
	}
	options.Secrets = append(options.Secrets, mask.Values(slices.Collect(maps.Values(revision.Former)))...)
	for _, declared := range b.blueprint.Outputs {
		output := b.state.Parsed().Outputs[declared.Name]
		if !output.Sensitive {
			continue
		}
		options.Secrets = append(options.Secrets, mask.Distinctive(output.Value)...)
		if !declared.Sensitive {
			options.Unmarked.Outputs = append(options.Unmarked.Outputs, declared.Name)
		}
	}
	b.runLog.Secrets.Add(options.Secrets...)
}

// withholdCopies takes out of the plain outputs each that holds a sensitive input. Terraform loses track of a secret
// that passes through the provider, as a name does into an ARN.
func (b *bench) withholdCopies(outputs map[string]any) {
	if len(b.wanted.SensitiveInputs) == 0 {
		return
	}
	maps.DeleteFunc(outputs, func(_ string, value any) bool {
		text := strings.ToLower(strings.Join(mask.Values(value), "\n"))
		return slices.ContainsFunc(b.secretInputs, func(secret string) bool {
			return strings.Contains(text, resource.Fold(secret))
		})
	})
}
