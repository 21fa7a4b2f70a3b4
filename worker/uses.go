package worker

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

// forTheGate returns the plan with the values of its objects, and with what they come to use.
func (j *job) forTheGate(ctx context.Context) (*resource.Plan, error) {
	if j.planned == nil {
		return j.powerPlan(ctx)
	}
	plan := &j.planned.Plan
	plan.Objects = j.planned.Objects()
	if !j.run.Action.Converges() {
		return plan, nil
	}
	hidden := veiled(j.dialect, j.planned.Raw, plan.Objects)
	plan.Uses = newUses(j.dialect, plan.Objects, hidden, j.state.opening.Objects, j.attempt.Resource.Owner != j.attempt.Wanted.Owner)
	for i, use := range plan.Uses {
		region := j.attempt.Wanted.Region
		if at := slices.IndexFunc(plan.Objects, func(o resource.Object) bool { return o.Address == use.Address }); at >= 0 {
			region = j.dialect.RegionOf(plan.Objects[at].After, region)
		}
		var err error
		if plan.Uses[i].Tags, err = j.session.Region(region).TagsOf(ctx, use.Argument, use.CloudID); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// powerPlan has the instances of a stop or a start as they are now, which may not be as they were last seen.
func (j *job) powerPlan(ctx context.Context) (*resource.Plan, error) {
	var plan resource.Plan
	for _, id := range j.instances() {
		instance, err := j.powerer().Instance(ctx, id)
		if err != nil {
			return nil, err
		}
		if others, err := j.othersObject(ctx, instance.Attributes); err != nil || others {
			return nil, cmp.Or(err, j.notOurs("The instance", id))
		}
		plan.Objects = append(plan.Objects, resource.Object{Address: id, Type: instance.Type, Before: instance.Attributes, After: instance.Attributes})
	}
	return &plan, nil
}

// newUses lists the objects that a plan names and that neither the cloud nor the state had the resource use. To a new owner
// all are new.
func newUses(dialect *cloud.Dialect, objects []resource.Object, veiled []resource.Use, held []statefile.Object, newOwner bool) (uses []resource.Use) {
	known := map[string]bool{"": true}
	note := func(attributes map[string]any) {
		known[cloud.Text(attributes, "id")], known[cloud.Text(attributes, "arn")] = true, true
		for _, use := range named(dialect, "", attributes) {
			known[use.CloudID] = known[use.CloudID] || !newOwner
		}
	}
	for _, object := range held {
		note(object.Attributes)
	}
	for _, object := range objects {
		note(object.Before)
		if argument := dialect.OwnName[object.Type]; argument != "" {
			known[cloud.Text(object.After, argument)] = true
		}
	}
	for _, object := range objects {
		for _, use := range named(dialect, "", object.After) {
			if !known[use.CloudID] {
				use.Address, known[use.CloudID] = object.Address, true
				uses = append(uses, use)
			}
		}
	}
	for _, use := range veiled {
		if !known[use.CloudID] {
			uses, known[use.CloudID] = append(uses, use), true
		}
	}
	return uses
}

// veiled returns the inputs that may have gone into an argument which the plan leaves unknown, as a list of groups is
// once a new group is among them. Those are the inputs that are called like such an argument or are written into one,
// and any other id or ARN that shows nowhere in the plan.
func veiled(dialect *cloud.Dialect, plan *tfjson.Plan, objects []resource.Object) (uses []resource.Use) {
	var shown []string
	var unsure bool
	for _, object := range objects {
		shown = append(shown, cloud.Texts(object.After)...)
		unsure = unsure || object.After != nil && marked(object.Unknown)
	}
	if !unsure {
		return nil
	}
	arguments := map[string]string{}
	if plan.Config != nil && plan.Config.RootModule != nil {
		for _, block := range plan.Config.RootModule.Resources {
			for argument, expression := range block.Expressions {
				if dialect.Naming.MatchString(argument) && expression != nil && expression.ExpressionData != nil {
					for _, reference := range expression.References {
						arguments[reference] = argument
					}
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Variables)) {
		value := plan.Variables[name].Value
		if name == "name" || name == "resource_id" || freeForm.MatchString(name) {
			continue
		}
		uses = append(uses, named(dialect, cmp.Or(arguments["var."+name], name), value)...)
		for _, id := range cloud.Texts(value) {
			if dialect.IsID(id) && !slices.Contains(shown, id) {
				uses = append(uses, resource.Use{Argument: name, CloudID: id})
			}
		}
	}
	return uses
}

// freeForm matches the maps whose keys are the user's own.
var freeForm = regexp.MustCompile(`(^|_)(tags|tags_all|variables|metadata|parameters|labels)$`)

// named returns each value, at any depth, of an argument that names an object.
func named(dialect *cloud.Dialect, argument string, value any) (uses []resource.Use) {
	switch value := value.(type) {
	case string:
		if dialect.Naming.MatchString(argument) {
			return []resource.Use{{Argument: argument, CloudID: value}}
		}
	case []any:
		for _, item := range value {
			uses = append(uses, named(dialect, argument, item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key == "name" && strings.HasSuffix(argument, "profile") {
				uses = append(uses, named(dialect, argument, value[key])...)
			} else if !freeForm.MatchString(key) {
				uses = append(uses, named(dialect, key, value[key])...)
			}
		}
	}
	return uses
}
