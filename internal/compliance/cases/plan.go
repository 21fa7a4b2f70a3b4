package cases

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/rigger/rigger/internal/bounded"
	"github.com/rigger/rigger/internal/planfile"
	"github.com/rigger/rigger/internal/resource"
)

const (
	maxPlanBytes  = 64 << 20 // Limit: bytes in the plan of a guardrail's test case.
	maxPlanValues = 4_000_000
)

// none is the action of an object that stays as it is.
const none resource.ChangeAction = "none"

var objectActions = []resource.ChangeAction{
	resource.Create, resource.Update, resource.Replace, resource.Delete, resource.Import, resource.Forget, none,
}

type writtenObject struct {
	Address   string         `case:"address"`
	Type      string         `case:"type"`
	Action    string         `case:"action"`
	Values    map[string]any `case:"values"`
	Before    map[string]any `case:"before"`
	Unknown   []string       `case:"unknown"`
	Sensitive []string       `case:"sensitive"`
}

func (e *example) plan(res *resource.Resource, action resource.Action, dir string) (*resource.Plan, error) {
	if e.Plan != "" && e.Objects != nil {
		return nil, errors.New("give either objects or a plan")
	}
	if e.Plan != "" {
		plan, err := readPlan(res.Vendor(), dir, e.Plan)
		if err != nil {
			return nil, fmt.Errorf("plan: %s is not what terraform show -json prints of a plan: %w", e.Plan, err)
		}
		return plan, nil
	}
	objects := make([]resource.Object, len(e.Objects))
	for i, written := range e.Objects {
		var err error
		objects[i], err = written.object(action)
		if err != nil {
			return nil, fmt.Errorf("objects.%d: %w", i, err)
		}
	}
	return planfile.Of(res.Vendor(), objects), nil
}

func readPlan(vendor *resource.Vendor, dir, path string) (*resource.Plan, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	data, err := readAtMost(path, maxPlanBytes)
	if err != nil {
		return nil, err
	}
	data = []byte(strings.TrimPrefix(string(data), "\uFEFF"))
	if err := bounded.JSON(data, maxPlanValues); err != nil {
		return nil, err
	}
	return planfile.Read(vendor, data)
}

func (o writtenObject) object(requested resource.Action) (resource.Object, error) {
	if o.Type == "" {
		return resource.Object{}, errors.New("give its type, such as aws_s3_bucket")
	}
	action, err := resource.ParseChoice("action", cmp.Or(o.Action, string(o.usualAction(requested))), objectActions)
	if err != nil {
		return resource.Object{}, err
	}
	if o.Values == nil {
		o.Values = map[string]any{}
	}
	if o.Before == nil && action != resource.Create {
		o.Before = o.Values
	}
	object := resource.Object{
		Type: resource.Fold(o.Type), Address: cmp.Or(o.Address, resource.Fold(o.Type)+".this"), Action: action,
		Before: o.Before, After: o.Values, Unknown: maskOf(o.Unknown),
		Sensitive: maskOf(o.Sensitive), WasSensitive: maskOf(o.Sensitive),
		Fresh: action == resource.Create || action == resource.Replace,
	}
	if action == resource.Delete || action == resource.Forget {
		object.After, object.Sensitive = nil, nil
	}
	if action == none {
		object.Action = ""
	}
	return object, nil
}

func (o writtenObject) usualAction(requested resource.Action) resource.ChangeAction {
	switch {
	case requested == resource.Destroy:
		return resource.Delete
	case requested == resource.Adopt:
		return resource.Import
	case requested != resource.Apply:
		return none
	case o.Before != nil:
		return resource.Update
	}
	return resource.Create
}

// addRequiredTags does what the provider does in a run, which a plan that was made by hand lacks.
func addRequiredTags(res *resource.Resource, objects []resource.Object) {
	attribute := res.Vendor().Labels.All()
	for _, object := range objects {
		value, taggable := object.After[attribute]
		if !taggable || len(res.RequiredTags) == 0 {
			continue
		}
		all := map[string]any{}
		for key, value := range res.RequiredTags {
			all[key] = value
		}
		own, _ := value.(map[string]any)
		maps.Copy(all, own)
		object.After[attribute] = all
	}
}

func maskOf(names []string) map[string]any {
	mask := map[string]any{}
	for _, name := range names {
		mask[name] = true
	}
	return mask
}
