// Package planfile reads the JSON form of Terraform's plans.
package planfile

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/resource"
)

// Summarize reduces Terraform's changes to what a reader needs, without sensitive values.
func Summarize(vendor *resource.Vendor, changes []*tfjson.ResourceChange) resource.Plan {
	changes = slices.SortedFunc(slices.Values(changes), func(a, b *tfjson.ResourceChange) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.DeposedKey, b.DeposedKey))
	})
	var plan resource.Plan
	digest := sha256.New()
	for _, raw := range changes {
		if raw.Mode != tfjson.ManagedResourceMode || raw.Change == nil {
			continue
		}
		change := resource.Change{Address: raw.Address, Type: raw.Type, Action: actionOf(raw.Change)}
		change.Attributes = diff(vendor.Labels, raw.Change, change.Action)
		if !vendor.Holds(raw.Type) {
			hideID(change.Attributes, idOf(raw.Change.Before))
		}
		if change.Action == resource.Update && len(change.Attributes) == 0 {
			// Only the spelling of emptiness changed, as when the first refresh turns null tags into {}.
			change.Action = unchanged(raw.Change)
		}
		if change.Action == "" {
			continue
		}
		count(&plan, change.Action, raw.Change.Importing != nil)
		// Everything here was decoded from JSON, so it encodes.
		_ = json.NewEncoder(digest).Encode([]any{idOf(raw.Change.Before), stable(change)})
		// These repeat the attributes, so the digest does without them.
		change.RuleLists = ruleLists(raw.Type, raw.Change)
		plan.Changes = append(plan.Changes, change)
	}
	plan.Digest = hex.EncodeToString(digest.Sum(nil))
	return plan
}

// AddActions adds to a plan the actions that it will invoke. They count in its digest, which an approval is bound to.
func AddActions(plan *resource.Plan, invocations []*tfjson.ActionInvocation) {
	for _, raw := range invocations {
		action := resource.Invocation{Address: raw.Address, Type: raw.Type}
		if raw.LifecycleActionTrigger != nil {
			action.Trigger = raw.LifecycleActionTrigger.TriggeringResourceAddress
		}
		action.Values, _ = resource.Unmasked(raw.ConfigValues, raw.ConfigUnknown, raw.ConfigSensitive).(map[string]any)
		maps.DeleteFunc(action.Values, func(_ string, value any) bool { return empty(value) })
		action.Whole = &resource.Object{Sensitive: raw.ConfigSensitive}
		action.Whole.After, _ = raw.ConfigValues.(map[string]any)
		action.Whole.Unknown, _ = raw.ConfigUnknown.(map[string]any)
		plan.Actions = append(plan.Actions, action)
	}
	if plan.Actions == nil {
		return
	}
	slices.SortStableFunc(plan.Actions, func(a, b resource.Invocation) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Trigger, b.Trigger))
	})
	digest := sha256.New()
	_ = json.NewEncoder(digest).Encode([]any{plan.Digest, plan.Actions})
	plan.Digest = hex.EncodeToString(digest.Sum(nil))
}

// Objects returns every managed object of a plan, changed or not, for the gate. elsewhere has, by address, the account
// of each that is not in the resource's own.
func Objects(plan *tfjson.Plan, elsewhere map[string]string) (objects []resource.Object) {
	for _, raw := range plan.ResourceChanges {
		if raw.Mode != tfjson.ManagedResourceMode {
			continue
		}
		object := resource.Object{
			Address: raw.Address, Type: raw.Type, Action: actionOf(raw.Change), AccountID: elsewhere[raw.Address],
			Sensitive: raw.Change.AfterSensitive, WasSensitive: raw.Change.BeforeSensitive,
			Fresh: slices.Contains(raw.Change.Actions, tfjson.ActionCreate),
		}
		object.Before, _ = raw.Change.Before.(map[string]any)
		object.After, _ = raw.Change.After.(map[string]any)
		object.Unknown, _ = raw.Change.AfterUnknown.(map[string]any)
		objects = append(objects, object)
	}
	return objects
}

// OutputsToShow picks the outputs that tell a reader something. Beside objects, that leaves out those of a first
// create, and those that only the apply tells.
func OutputsToShow(raw *tfjson.Plan, alone bool) []resource.AttributeChange {
	outputs := outputChanges(raw.OutputChanges)
	if alone {
		return outputs
	}
	hadOutputs := slices.ContainsFunc(slices.Collect(maps.Values(raw.OutputChanges)), func(c *tfjson.Change) bool {
		return c.Before != nil
	})
	hadObjects := slices.ContainsFunc(raw.ResourceChanges, func(c *tfjson.ResourceChange) bool {
		return c.Mode == tfjson.ManagedResourceMode && c.Change.Before != nil && c.Change.Importing == nil
	})
	if !hadOutputs && !hadObjects {
		return nil
	}
	return slices.DeleteFunc(outputs, func(output resource.AttributeChange) bool { return output.Unknown })
}

// UntoldOutputs names those that change to a value which the plan does not have, or must not show.
func UntoldOutputs(raw *tfjson.Plan) (names []string) {
	for _, output := range outputChanges(raw.OutputChanges) {
		if output.Unknown || output.Sensitive {
			names = append(names, output.Path)
		}
	}
	return names
}

// outputChanges lists the outputs that get another value, leaving out a null that becomes an empty collection.
func outputChanges(changes map[string]*tfjson.Change) (outputs []resource.AttributeChange) {
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		change := changes[name]
		output := resource.AttributeChange{
			Path: name, Unknown: Covers(change.AfterUnknown),
			Sensitive: Covers(change.BeforeSensitive) || Covers(change.AfterSensitive),
		}
		if !output.Sensitive {
			output.Before, output.After = change.Before, change.After
		}
		if !change.Actions.NoOp() && (output.Unknown || !empty(change.Before) || !empty(change.After)) {
			outputs = append(outputs, output)
		}
	}
	return outputs
}

// hideID hides each value that is the object's id.
func hideID(attributes []resource.AttributeChange, id string) {
	for i, attribute := range attributes {
		if attribute.Before == id {
			attributes[i].Before, attributes[i].After, attributes[i].Sensitive = nil, nil, true
		}
	}
}

func actionOf(change *tfjson.Change) resource.ChangeAction {
	switch actions := change.Actions; {
	case actions.Replace():
		return resource.Replace
	case slices.Contains(actions, tfjson.ActionCreate):
		return resource.Create
	case actions.Delete():
		return resource.Delete
	case actions.Update():
		return resource.Update
	}
	return unchanged(change)
}

// unchanged returns the action of an object that stays as it is in the cloud: an import, or none.
func unchanged(change *tfjson.Change) resource.ChangeAction {
	if change.Importing != nil {
		return resource.Import
	}
	return ""
}

func count(plan *resource.Plan, action resource.ChangeAction, importing bool) {
	if importing {
		plan.Import++
	}
	if action == resource.Create || action == resource.Replace {
		plan.Add++
	}
	if action == resource.Delete || action == resource.Replace {
		plan.Destroy++
	}
	if action == resource.Update {
		plan.Change++
	}
}

// stable drops the old values of attributes that the cloud will compute anew, such as a public address. They move by
// themselves, and would void an approval although the plan does the same.
func stable(change resource.Change) resource.Change {
	change.Attributes = slices.Clone(change.Attributes)
	for i, attribute := range change.Attributes {
		if attribute.Unknown {
			change.Attributes[i].Before = nil
		}
	}
	return change
}

func idOf(object any) string {
	id, _ := member(object, "id").(string)
	return id
}
