package scan

import (
	"encoding/json"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/resource"
)

// Plan is what scanners may see of Terraform's plan: the objects without their secrets, and how they refer to each
// other. It is built up from those alone, so it has no variable, output, constant or provider's setting.
type Plan struct {
	format, version string
	objects         []*tfjson.ResourceChange
	code            *tfjson.ConfigModule
	// changed has what the run does to an object, by its address.
	changed map[string]resource.ChangeAction
	// obscured are the objects that get a text which is hidden without being marked.
	obscured []string
}

// NewPlan takes the secrets out of raw.
func NewPlan(raw *tfjson.Plan, changes []resource.Change, texts Texts) *Plan {
	p := &Plan{format: raw.FormatVersion, version: raw.TerraformVersion, changed: map[string]resource.ChangeAction{}}
	for _, change := range changes {
		// A deposed object is deleted at the address of one that stays.
		if change.Action != resource.Delete || !stays(raw, change.Address) {
			p.changed[change.Address] = change.Action
		}
	}
	p.objects, p.obscured = withoutSecrets(slices.Concat(raw.ResourceChanges, unplanned(raw)), texts)
	if raw.Config != nil {
		p.code = raw.Config.RootModule
	}
	return p
}

func stays(raw *tfjson.Plan, address string) bool {
	return slices.ContainsFunc(raw.ResourceChanges, func(object *tfjson.ResourceChange) bool {
		return object.Address == address && object.Change.After != nil
	})
}

// unplanned returns the objects of the state that a plan with targets leaves out. Without them, a bucket would seem to
// lack its encryption.
func unplanned(raw *tfjson.Plan) (objects []*tfjson.ResourceChange) {
	if raw.PriorState == nil || raw.PriorState.Values == nil || raw.PriorState.Values.RootModule == nil {
		return nil
	}
	planned := map[string]bool{}
	for _, object := range raw.ResourceChanges {
		planned[object.Address], planned[object.PreviousAddress] = true, true
	}
	for modules := []*tfjson.StateModule{raw.PriorState.Values.RootModule}; len(modules) > 0; modules = modules[1:] {
		module := modules[0]
		modules = append(modules, module.ChildModules...)
		for _, held := range module.Resources {
			if held.Mode != tfjson.ManagedResourceMode || planned[held.Address] || held.DeposedKey != "" {
				continue
			}
			var sensitive any = true
			_ = json.Unmarshal(held.SensitiveValues, &sensitive) // Without a mask, all of it stays sensitive.
			objects = append(objects, &tfjson.ResourceChange{
				Address: held.Address, ModuleAddress: module.Address, Mode: held.Mode, Type: held.Type, Name: held.Name,
				Index: held.Index, ProviderName: held.ProviderName, Change: unchanged(held.AttributeValues, sensitive),
			})
		}
	}
	return objects
}

func unchanged(values, sensitive any) *tfjson.Change {
	return &tfjson.Change{
		Actions: tfjson.Actions{tfjson.ActionNoop}, Before: values, After: values,
		BeforeSensitive: sensitive, AfterSensitive: sensitive,
	}
}

// sample is a plan of one object.
func sample() *Plan {
	return &Plan{format: "1.2", version: "1.15.5", objects: []*tfjson.ResourceChange{{
		Address: "terraform_data.sample", Mode: tfjson.ManagedResourceMode, Type: "terraform_data", Name: "sample",
		Change: &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionCreate}, After: map[string]any{"input": "sample"}},
	}}}
}

// whole returns the JSON of the plan, before that of the objects as they are, and untouched that of those which the
// run leaves so.
func (p *Plan) whole() []byte     { return p.encode(p.objects) }
func (p *Plan) before() []byte    { return p.encode(p.existing(nil)) }
func (p *Plan) untouched() []byte { return p.encode(p.existing(p.changed)) }

func (p *Plan) leavesAny() bool { return len(p.existing(p.changed)) > 0 }

// existing returns the objects as they are, but for some.
func (p *Plan) existing(except map[string]resource.ChangeAction) (objects []*tfjson.ResourceChange) {
	for _, object := range p.objects {
		if object.Change.Before != nil && object.DeposedKey == "" && except[object.Address] == "" {
			still := *object
			still.Change = unchanged(object.Change.Before, nil)
			objects = append(objects, &still)
		}
	}
	return objects
}

// encode writes objects as `terraform show -json` does. All stand in the root module, under their whole
// addresses, since Trivy reads only the first of the blocks of an object in a child.
func (p *Plan) encode(objects []*tfjson.ResourceChange) []byte {
	root, code := &tfjson.StateModule{}, &outline{}
	for _, object := range objects {
		values, remains := object.Change.After.(map[string]any)
		if !remains {
			continue
		}
		code.add(object, values, p.code)
		root.Resources = append(root.Resources, &tfjson.StateResource{
			Address: object.Address, Mode: object.Mode, Type: object.Type, Name: object.Name, Index: object.Index,
			ProviderName: object.ProviderName, AttributeValues: values,
		})
	}
	// All of it was decoded from JSON, so it encodes.
	text, _ := json.Marshal(map[string]any{
		"format_version": p.format, "terraform_version": p.version, "resource_changes": objects,
		"planned_values": map[string]any{"root_module": root}, "configuration": map[string]any{"root_module": code},
	})
	return text
}
