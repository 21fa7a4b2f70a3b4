package worker

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// codeWithheld means that an adopted object would be made again without a secret that its module leaves out.
// Next step: restore the object, or give the module the value through a sensitive variable.
const codeWithheld = "value_withheld"

// refuseWithheld refuses a plan that would write a generated module's placeholder, or make an object again without a
// secret that such a module leaves out.
func refuseWithheld(dialect *cloud.Dialect, bp *blueprint.Blueprint, changes []*tfjson.ResourceChange) error {
	for _, change := range changes {
		if change.Mode != tfjson.ManagedResourceMode || change.Change.Actions.NoOp() {
			continue
		}
		argument, err := withheldOf(dialect, bp, change)
		if err != nil {
			return err
		}
		if argument != "" {
			return resource.Errorf(codeWithheld,
				"%s would be written without its real %s, which the adoption kept out of the module. "+
					"Nothing was changed.",
				change.Address, argument).
				WithHint("Restore the object in %s. "+
					"Or pull the blueprint, give the value through a sensitive variable, and upgrade.", dialect.Name)
		}
	}
	return nil
}

// withheldOf names an argument whose real value a change would need, or returns "".
func withheldOf(dialect *cloud.Dialect, bp *blueprint.Blueprint, change *tfjson.ResourceChange) (string, error) {
	after, _ := change.Change.After.(map[string]any)
	fresh := slices.Contains(change.Change.Actions, tfjson.ActionCreate)
	for name, value := range after {
		if hasPlaceholder(value) && (fresh || !hasPlaceholder(cloud.Value(change.Change.Before, name))) {
			return name, nil
		}
	}
	// Once a module has variables, its ignore_changes are its author's.
	generated := strings.HasPrefix(bp.Name, resource.GeneratedPrefix) && len(bp.Variables) == 0
	if !fresh || !generated {
		return "", nil
	}
	setup, err := blueprint.ReadSetup(bp.Files, dialect.Provider())
	if err != nil {
		return "", err
	}
	for _, name := range setup.Ignored[change.Address] {
		if cloud.IsZero(after[name]) {
			return name, nil
		}
	}
	return "", nil
}

func hasPlaceholder(value any) bool { return slices.Contains(cloud.Texts(value), resource.Placeholder) }
