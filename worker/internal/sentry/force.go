package sentry

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/provider"
)

// A provider reads from the state whether a deletion may empty its object. A destroy's own answer is put into the call
// that deletes, and into no state, so nothing of it outlasts the run, however that ends.

// forceOf returns the attributes of an object that the run overrules.
func forceOf(force *bool, plan *tfjson.Plan, object cloud.Existing) map[string]bool {
	if force == nil {
		return nil
	}
	values := map[string]bool{}
	for _, name := range resource.ForceInputs {
		_, has := object.Attributes[name]
		// Anything may be spared, but only what the module leaves to its input may be forced.
		if has && (!*force || leftToInput(plan.Config, object.Address, name)) {
			values[name] = *force
		}
	}
	return values
}

// Deletions returns the objects of a plan, as their providers will be told of them.
func Deletions(force *bool, plan *tfjson.Plan) []cloud.Existing {
	objects := cloud.ExistingIn(plan.ResourceChanges)
	for i, object := range objects {
		objects[i].Attributes = maps.Clone(object.Attributes)
		for name, value := range forceOf(force, plan, object) {
			objects[i].Attributes[name] = value
		}
	}
	return objects
}

// forceOfDeletion is forceOf for the object that a provider is asked to delete.
func (s *Sentry) forceOfDeletion(call provider.Call) map[string]bool {
	if s.Run.Options.Force == nil {
		return nil
	}
	for _, object := range cloud.ExistingIn(s.planned.Raw.ResourceChanges) {
		alike := object.Type == call.Type && s.planned.Elsewhere[object.Address] == call.Account
		if alike && object.Text("id") == cloud.Text(call.Values, "id") {
			return forceOf(s.Run.Options.Force, s.planned.Raw, object)
		}
	}
	return nil
}

// leftToInput reports whether an argument of the object at an address depends on a force input, and on nothing else.
func leftToInput(config *tfjson.Config, address, argument string) bool {
	if config == nil {
		return false
	}
	var carriers []string
	for _, name := range resource.ForceInputs {
		carriers = append(carriers, "var."+name)
	}
	module, address := config.RootModule, statefile.BlockOf(address)
	for module != nil && strings.HasPrefix(address, "module.") {
		var name string
		name, address, _ = strings.Cut(strings.TrimPrefix(address, "module."), ".")
		call := module.ModuleCalls[name]
		if call == nil {
			return false
		}
		var passed []string
		for variable, expression := range call.Expressions {
			if refersOnlyTo(expression, carriers) {
				passed = append(passed, "var."+variable)
			}
		}
		module, carriers = call.Module, passed
	}
	return module != nil && slices.ContainsFunc(module.Resources, func(block *tfjson.ConfigResource) bool {
		return block.Address == address && refersOnlyTo(block.Expressions[argument], carriers)
	})
}

func refersOnlyTo(expression *tfjson.Expression, variables []string) bool {
	if expression == nil || expression.ExpressionData == nil {
		return false
	}
	return len(expression.References) == 1 && slices.Contains(variables, expression.References[0])
}
