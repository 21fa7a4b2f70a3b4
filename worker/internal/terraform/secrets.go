package terraform

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// Unmarked names the variables and outputs that are secret although the module does not say so. Terraform is told, so
// that it also hides whatever the module makes of them.
type Unmarked struct{ Variables, Outputs []string }

func (w *Workspace) writeUnmarked() error {
	text := blueprint.MarkSensitive(w.options.Unmarked.Variables, w.options.Unmarked.Outputs)
	if text == nil {
		return nil
	}
	return w.dir.write(blueprint.SecretsFile, text)
}

var outputBlock = regexp.MustCompile(`\boutput\s+"?([\w-]+)`)

// exposedOutput returns the output that a diagnostic refuses for showing a secret, or "".
func exposedOutput(d *tfjson.Diagnostic) string {
	if d.Summary != "Output refers to sensitive values" || d.Snippet == nil {
		return ""
	}
	found := outputBlock.FindStringSubmatch(d.Snippet.Code)
	if found == nil {
		return ""
	}
	return found[1]
}

var exposedInText = regexp.MustCompile(`Error: Output refers to sensitive values\s+on .*\n.*?` + outputBlock.String())

// exposedOutputsIn is exposedOutput for the commands that have no JSON to write.
func exposedOutputsIn(err error) (names []string) {
	for _, found := range exposedInText.FindAllStringSubmatch(err.Error(), -1) {
		names = append(names, found[1])
	}
	return names
}

func (w *Workspace) stillUnmarked(outputs []string) []string {
	return slices.DeleteFunc(outputs, func(name string) bool { return slices.Contains(w.options.Unmarked.Outputs, name) })
}

// recordOutputs ends an apply that made every change, and only then found an output to be secret. A plan cannot see a
// secret within a loop over what is not known yet. A refresh changes nothing in the cloud, so it needs no gate.
func (w *Workspace) recordOutputs(ctx context.Context) error {
	if _, err := w.Plan(ctx, PlanOptions{RefreshOnly: true, Quiet: true}); err != nil {
		return err
	}
	return w.Apply(ctx)
}

// markOutputs makes some outputs secret for the commands that follow.
func (w *Workspace) markOutputs(names []string) error {
	w.options.Unmarked.Outputs = slices.Concat(w.options.Unmarked.Outputs, names)
	for _, name := range names {
		w.transcript.log(resource.LevelInfo, "The output "+name+" is made of a secret, so it is secret too.")
	}
	return w.writeUnmarked()
}

// hideCopies masks the secrets in what a provider worked out itself, such as an id. Terraform does not mark those.
func (w *Workspace) hideCopies(plan *resource.Plan) {
	for i, output := range plan.Outputs {
		values := fmt.Sprint(output.Before, output.After)
		if w.transcript.redact(values) != values {
			plan.Outputs[i] = resource.AttributeChange{Path: output.Path, Unknown: output.Unknown, Sensitive: true}
		}
	}
	for _, change := range plan.Changes {
		for i, attribute := range change.Attributes {
			text, isText := attribute.Before.(string)
			if isText && (attribute.Unknown || attribute.Path == "id") {
				change.Attributes[i].Before = w.transcript.redact(text)
			}
		}
	}
}
