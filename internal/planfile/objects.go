package planfile

import (
	"errors"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/resource"
)

var actionsOf = map[resource.ChangeAction]tfjson.Actions{
	resource.Create:  {tfjson.ActionCreate},
	resource.Update:  {tfjson.ActionUpdate},
	resource.Replace: {tfjson.ActionDelete, tfjson.ActionCreate},
	resource.Delete:  {tfjson.ActionDelete},
}

// Of returns the plan that does to each object what its Action says.
func Of(vendor *resource.Vendor, objects []resource.Object) *resource.Plan {
	changes := make([]*tfjson.ResourceChange, len(objects))
	for i, object := range objects {
		change := &tfjson.Change{
			Actions: actionsOf[object.Action], Before: object.Before, After: object.After, AfterUnknown: object.Unknown,
			BeforeSensitive: object.WasSensitive, AfterSensitive: object.Sensitive,
		}
		if object.Action == resource.Import {
			change.Importing = &tfjson.Importing{}
		}
		changes[i] = &tfjson.ResourceChange{
			Address: object.Address, Type: object.Type, Mode: tfjson.ManagedResourceMode, Change: change,
		}
	}
	plan := Summarize(vendor, slices.DeleteFunc(changes, func(change *tfjson.ResourceChange) bool {
		return change.Type == "terraform_data"
	}))
	plan.Objects = objects
	return &plan
}

// Read returns the plan in what terraform show -json prints of a plan file.
func Read(vendor *resource.Vendor, data []byte) (*resource.Plan, error) {
	var raw tfjson.Plan
	raw.UseJSONNumber(true)
	if err := raw.UnmarshalJSON(data); err != nil {
		return nil, err
	}
	// A state has the same format_version, and would read as a plan without objects.
	if raw.PlannedValues == nil && raw.ResourceChanges == nil {
		return nil, errors.New("it holds no plan")
	}
	broken := func(change *tfjson.ResourceChange) bool { return change == nil || change.Change == nil }
	if slices.ContainsFunc(raw.ResourceChanges, broken) || slices.Contains(raw.ActionInvocations, nil) {
		return nil, errors.New("one of its changes is empty")
	}
	plan := Of(vendor, Objects(&raw, nil))
	AddActions(plan, raw.ActionInvocations)
	return plan, nil
}
