package terraform

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/resource"
)

const secretsFile = "rigger_secrets_override.tf"

// Unmarked names the variables and outputs that are secret although the module does not say so. Terraform is told, so
// that it also hides whatever the module makes of them.
type Unmarked struct{ Variables, Outputs []string }

func (w *Workspace) writeUnmarked() error {
	var text []byte
	for _, name := range w.options.Unmarked.Variables {
		text = fmt.Appendf(text, "variable %q {\n  sensitive = true\n}\n", name)
	}
	for _, name := range w.options.Unmarked.Outputs {
		text = fmt.Appendf(text, "output %q {\n  sensitive = true\n}\n", name)
	}
	if text == nil {
		return nil
	}
	return os.WriteFile(filepath.Join(w.dir.module(), secretsFile), text, 0o600)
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

// markOutputs makes some outputs secret for the commands that follow.
func (w *Workspace) markOutputs(names []string) error {
	w.options.Unmarked.Outputs = slices.Concat(w.options.Unmarked.Outputs, names)
	for _, name := range names {
		w.journal.log(resource.LevelInfo, "The output "+name+" is made of a secret input, so it is secret too.")
	}
	return w.writeUnmarked()
}

// hideCopies masks the secrets in what a provider worked out itself, such as an id. Terraform does not mark those.
func (w *Workspace) hideCopies(plan *resource.Plan) {
	for i, output := range plan.Outputs {
		values := fmt.Sprint(output.Before, output.After)
		if w.journal.redact(values) != values {
			plan.Outputs[i] = resource.AttributeChange{Path: output.Path, Unknown: output.Unknown, Sensitive: true}
		}
	}
	for _, change := range plan.Changes {
		for i, attribute := range change.Attributes {
			text, isText := attribute.Before.(string)
			if isText && (attribute.Unknown || attribute.Path == "id") {
				change.Attributes[i].Before = w.journal.redact(text)
			}
		}
	}
}
