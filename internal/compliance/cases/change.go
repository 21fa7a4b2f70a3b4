package cases

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
)

type writtenRequest struct {
	Action       string   `case:"action"`
	Requester    string   `case:"requester"`
	Groups       []string `case:"groups"`
	Time         string   `case:"time"`
	Via          string   `case:"via"`
	PromotedFrom string   `case:"promoted_from"`
	Operation    string   `case:"operation"`
	Replace      []string `case:"replace"`
}

// judgedActions are those that rules see.
var judgedActions = []resource.Action{
	resource.Apply, resource.Destroy, resource.Stop, resource.Start, resource.Adopt, resource.Release,
}

// change puts a case as the gate takes it.
func (e *example) change(p *policy.Policy, dir string) (gate.Change, error) {
	run, err := e.Request.run()
	if err != nil {
		return gate.Change{}, fmt.Errorf("request: %w", err)
	}
	wanted, err := e.Resource.resource(p, run.CreatedAt)
	if err != nil {
		return gate.Change{}, fmt.Errorf("resource: %w", err)
	}
	before, err := e.before(p, run)
	if err != nil {
		return gate.Change{}, err
	}
	plan, err := e.plan(wanted, run.Action, dir)
	if err != nil {
		return gate.Change{}, err
	}
	addRequiredTags(wanted, plan.Objects)
	held := cmp.Or(before, &resource.Resource{})
	wanted.Applied = held.Applied
	change := gate.Change{
		Change:   policy.Change{Run: run, Before: before, After: wanted, Plan: plan, Now: run.CreatedAt},
		Existing: held, Held: held, Wanted: wanted, Inputs: gate.Inputs{After: wanted.Inputs},
	}
	// To a new owner all of a resource is new.
	plan.CostBefore, plan.CostAfter = &resource.Cost{}, wanted.Cost
	if held.Owner == wanted.Owner {
		plan.CostBefore, change.Inputs.Before = held.Cost, held.Inputs
	}
	return change, nil
}

// before returns the resource as it was, or nil for a new one.
func (e *example) before(p *policy.Policy, run *resource.Run) (*resource.Resource, error) {
	differences, given := e.Before.([]any)
	if !given && run.Action.Creates() {
		return nil, nil
	}
	written := e.Resource
	if given {
		if err := decode("before", differences[0], reflect.ValueOf(&written).Elem()); err != nil {
			return nil, err
		}
	}
	before, err := written.resource(p, run.CreatedAt)
	if err != nil {
		return nil, fmt.Errorf("before: %w", err)
	}
	before.Applied, before.Settled = true, resource.Ready
	return before, nil
}

func (r writtenRequest) run() (*resource.Run, error) {
	action, err := resource.ParseChoice("action", cmp.Or(r.Action, string(resource.Apply)), judgedActions)
	if err != nil {
		return nil, err
	}
	caller := &resource.Caller{User: resource.System, Via: cmp.Or(resource.Fold(r.Via), "token")}
	if resource.Fold(r.Requester) != resource.System {
		caller.User, err = resource.ParseRef("requester", cmp.Or(r.Requester, unnamed), "user")
	}
	groups, groupErr := parseRefs("groups", r.Groups)
	at, timeErr := parseTime(r.Time)
	caller.Groups = groups
	return &resource.Run{
		Action: action, Requester: caller.User, Via: caller.Via, Caller: caller, CreatedAt: at,
		Options: resource.Options{PromotedFrom: r.PromotedFrom, Operation: r.Operation, Replace: r.Replace},
	}, cmp.Or(err, groupErr, timeErr)
}

func parseRefs(field string, typed []string) ([]string, error) {
	refs := slices.Clone(typed)
	for i := range refs {
		var err error
		refs[i], err = resource.ParseRef(field, typed[i], "group")
		if err != nil {
			return nil, err
		}
	}
	return refs, nil
}

func parseTime(typed string) (time.Time, error) {
	if typed == "" {
		return resource.Now(), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		at, err := time.Parse(layout, typed)
		if err == nil {
			return at.UTC(), nil
		}
	}
	return time.Time{}, errors.New("write the time as 2030-12-24 or 2030-12-24T09:00:00Z")
}
