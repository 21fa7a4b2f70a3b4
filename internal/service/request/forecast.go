package request

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// maxProblems bounds how often one forecast drafts its request.
const maxProblems = 12

// Forecast says what a request would do, and stores nothing. A draft stops at its first refusal, so the field at fault
// is set aside and the rest drafted again, until a form can show every problem at once. outside may object to a new
// resource for reasons that the database does not hold.
func (s *Desk) Forecast(ctx context.Context, caller resource.Caller, order Order, outside func(*resource.Resource) *resource.Error) (*resource.Forecast, error) {
	request := order.Request
	forecast := &resource.Forecast{Name: resource.Fold(request.Name), Problems: []*resource.Error{}, Changes: []resource.FieldChange{}}
	for more := true; more && len(forecast.Problems) < maxProblems; {
		wanted, err := s.foretell(ctx, caller, request, order.Declared, forecast)
		if err != nil && !resource.IsFinal(err) {
			return nil, err
		}
		refusals := blueprint.Problems(err)
		if err == nil && (forecast.Current == nil || forecast.Current.RepoURL == "") {
			if refusal := outside(wanted); refusal != nil {
				refusals = append(refusals, refusal)
			}
		}
		more = false
		for _, refusal := range refusals {
			problem := atField(refusal, request, forecast.Current)
			if !slices.ContainsFunc(forecast.Problems, func(known *resource.Error) bool { return known.Field == problem.Field }) {
				forecast.Problems = append(forecast.Problems, problem)
				more = err != nil && s.setAside(ctx, &request, problem, forecast.Current)
			}
		}
	}
	if len(forecast.Problems) == 0 {
		return forecast, nil
	}
	refused := &resource.Forecast{
		Effect: resource.EffectRefused, Name: forecast.Name, Problems: forecast.Problems, Current: forecast.Current,
		Changes: []resource.FieldChange{},
	}
	for _, problem := range forecast.Problems {
		refused.Summary = append(refused.Summary, problem.Error())
	}
	return refused, nil
}

// atField gives a refusal of the whole request the field at which a form should show it.
func atField(refusal *resource.Error, request resource.Request, current *resource.Resource) *resource.Error {
	problem := *refusal
	switch {
	case problem.Field != "":
	case problem.Code == resource.CodeQuota, current == nil && problem.Code == resource.CodeForbidden:
		problem.Field = "owner"
	case problem.Code == resource.CodeReviewRequired && len(request.Inputs) > 0:
		problem.Field = "inputs"
	default:
		problem.Field = "name"
	}
	return &problem
}

// setAside takes the field that a problem blames out of a request, and reports whether the rest can be judged without it.
func (s *Desk) setAside(ctx context.Context, request *resource.Request, problem *resource.Error, current *resource.Resource) bool {
	field, key, _ := strings.Cut(problem.Field, ".")
	if end := strings.IndexAny(key, ".["); end >= 0 {
		key = key[:end]
	}
	switch field {
	case "name":
		request.Name = uuid.NewString()
		return problem.Code == resource.CodeInvalid
	case "region":
		if request.Region = ""; current == nil {
			owner, _ := resource.ParseOwner(request.Owner)
			regions := slices.Concat(s.Policy.Regions(resource.Scope{Owner: owner, Environment: resource.Fold(request.Environment)}), resource.Regions)
			vendor := resource.Vendors[0]
			if bp, err := s.Catalog.Offered(ctx, s.Store.Queries, request.Blueprint); err == nil {
				vendor = bp.Vendor()
			}
			request.Region = vendor.Among(regions)[0]
		}
	case "owner":
		request.Owner = ""
	case "inputs":
		request.Inputs = maps.Clone(request.Inputs)
		delete(request.Inputs, key)
	case "references":
		request.References = nil
	case "description":
		request.Description = nil
	case "environment":
		request.Environment = ""
		return request.From == ""
	case "component":
		request.Component = nil
	case "system":
		request.System = nil
	case "deliver":
		request.Deliver = nil
	case "tags":
		request.Tags = nil
	case "shared_with":
		request.SharedWith = nil
	case "ttl":
		request.TTL = ""
	case "schedule":
		request.Schedule = nil
	case "repo":
		request.Repo = resource.Repo{}
	default:
		return false
	}
	return true
}

// foretell drafts a request once, and fills in the forecast as far as it gets.
func (s *Desk) foretell(ctx context.Context, caller resource.Caller, request resource.Request, declared *resource.Declaration, forecast *resource.Forecast) (wanted *resource.Resource, err error) {
	if request, err = request.Normalize(); err != nil {
		return nil, err
	}
	order := Order{Request: request}
	err = s.Store.InTx(ctx, func(tx *store.Tx) (err error) {
		if forecast.Current, err = tx.LockName(ctx, request.Name); err == nil {
			order, err = s.prepare(ctx, tx.Queries, caller, forecast.Current, order)
		}
		if declared != nil {
			order = s.spellOut(forecast.Current, order)
		}
		if err == nil {
			wanted, err = s.draft(ctx, tx, caller, forecast.Current, order)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	bp, err := s.Catalog.Blueprint(ctx, wanted.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	current := forecast.Current
	if forecast.Changes, err = s.fieldChanges(ctx, current, wanted); err != nil {
		return nil, err
	}
	warnings, err := s.warningsOf(ctx, s.Store.Queries, current, wanted, order)
	if err != nil {
		return nil, err
	}
	forecast.Warnings = append(warnings, request.Unused(wanted)...)
	forecast.Effect, forecast.ExpiresAt = effectOf(request.Action, current, forecast.Changes), wanted.ExpiresAt
	if declared != nil && forecast.Effect == resource.EffectNone && current.Settled == resource.Failed {
		forecast.Effect = resource.EffectUpdate
	}

	outlook, err := s.Judge.Foresee(ctx, s.Store.Queries, NewRun(ctx, caller, current, wanted, order), current, wanted)
	if err != nil {
		return nil, err
	}
	if forecast.Approval, err = s.foreseeWait(current, wanted, order, forecast.Changes, outlook.Reviews); err != nil {
		return nil, err
	}
	open := s.unknownsOf(forecast, bp, wanted, outlook.Open)
	foretellCost(forecast, request.Action, wanted, open.cost)
	forecast.Summary = summarize(forecast, request.Action, bp.Info().Title, wanted, open)
	if warning := current.Overruled(request.Action); warning != nil && declared == nil {
		forecast.Summary = slices.Insert(forecast.Summary, 0, warning.Error())
	}
	return wanted, nil
}

// unknowns is what only a plan can tell.
type unknowns struct {
	rules, cost bool
	// limitUSD is the cost above which a review is due, or zero.
	limitUSD float64
}

func (s *Desk) unknownsOf(f *resource.Forecast, bp *blueprint.Blueprint, wanted *resource.Resource, rules bool) unknowns {
	cost := slices.ContainsFunc(bp.ResourceTypes(), func(kind string) bool {
		return s.Judge.Meters.Cover(kind) && (kind != wanted.Vendor().Machine.Type || !wanted.CanPower())
	})
	for attribute, input := range bp.Manifest.Attributes {
		cost = cost || strings.Contains(attribute, "block_device") &&
			slices.ContainsFunc(f.Changes, func(change resource.FieldChange) bool { return change.Field == "inputs."+input })
	}
	cost = cost && (f.Effect == resource.EffectCreate || f.Effect == resource.EffectUpdate)
	return unknowns{rules, cost, s.Policy.Limits(wanted.Scope()).ApprovalAboveUSD}
}

func effectOf(action resource.Action, current *resource.Resource, changes []resource.FieldChange) resource.Effect {
	switch {
	case action == resource.Destroy:
		return resource.EffectDestroy
	case action != resource.Apply:
		return resource.EffectOther
	case current == nil || !current.Applied:
		return resource.EffectCreate
	case len(changes) == 0:
		return resource.EffectNone
	}
	return resource.EffectUpdate
}

// foreseeWait returns whom an order is sure to wait for, or nil.
func (s *Desk) foreseeWait(current, wanted *resource.Resource, order Order, changes []resource.FieldChange, reviews []resource.Signoff) (*resource.Wait, error) {
	review, deciders := resource.Reasons(reviews), []string{}
	for _, due := range reviews {
		deciders = append(deciders, s.Policy.Deciders(due)...)
	}
	slices.Sort(deciders)
	replaces := slices.ContainsFunc(changes, func(change resource.FieldChange) bool { return change.Consequence == resource.Replaces })
	switch {
	case replaces && current.Protected:
		return nil, resource.Errorf(resource.CodeProtected, "%s is protected, and this change would replace it.", current.Name).
			WithHint("First lift the protection and change nothing else, then ask again.")
	case s.needsReview(current, wanted, order):
		reasons := append([]string{"The inputs of " + wanted.Name + " change only by pull request."}, review...)
		return &resource.Wait{Kind: resource.ByPullRequest, Reasons: reasons, Approvers: []string{current.Owner}}, proposable(current, wanted)
	case len(review) > 0:
		return &resource.Wait{Kind: string(resource.Review), Reasons: review, Approvers: slices.Compact(deciders)}, nil
	case replaces && !order.AllowReplace:
		return &resource.Wait{Kind: string(resource.Confirmation), Reasons: []string{"It replaces something."}, Approvers: []string{current.Owner}}, nil
	case order.Preview:
		return &resource.Wait{Kind: string(resource.Confirmation), Reasons: []string{"A preview was asked for."}, Approvers: []string{wanted.Owner}}, nil
	}
	return nil, nil
}

// fieldChanges lists what differs between a resource, which is nil if it is new, and its draft.
func (s *Desk) fieldChanges(ctx context.Context, current, wanted *resource.Resource) ([]resource.FieldChange, error) {
	before := cmp.Or(current, &resource.Resource{Spec: resource.Spec{Owner: wanted.Owner, BlueprintDigest: wanted.BlueprintDigest}})
	had, err := s.Secrets.Inputs(ctx, before.ID, before.Spec)
	if err != nil {
		return nil, err
	}
	has, err := s.Secrets.Inputs(ctx, wanted.ID, wanted.Spec)
	if err != nil {
		return nil, err
	}
	effects, err := s.Effects(ctx, s.Store.Queries, current, wanted)
	if err != nil {
		return nil, err
	}
	changes := []resource.FieldChange{}
	for _, name := range resource.ChangedInputs(resource.Spec{Inputs: had}, resource.Spec{Inputs: has}) {
		change := resource.FieldChange{Field: "inputs." + name, Before: before.Inputs[name], After: wanted.Inputs[name]}
		change.Sensitive = slices.Contains(before.SensitiveInputs, name) || slices.Contains(wanted.SensitiveInputs, name)
		if change.Sensitive {
			change.Before, change.After = nil, nil
		}
		if slices.Contains(effects.Replaces, name) {
			change.Consequence = resource.Replaces
		} else if slices.Contains(effects.Restarts, name) {
			change.Consequence = resource.Restarts
		}
		changes = append(changes, change)
	}
	return append(changes, otherChanges(before, wanted)...), nil
}

// otherChanges lists what differs beside the inputs.
func otherChanges(before, wanted *resource.Resource) (changes []resource.FieldChange) {
	for _, change := range []resource.FieldChange{
		{Field: "owner", Before: before.Owner, After: wanted.Owner},
		{Field: "description", Before: before.Description, After: wanted.Description},
		{Field: "tags", Before: append([]string{}, before.Tags...), After: append([]string{}, wanted.Tags...)},
		{Field: "references", Before: before.References, After: wanted.References},
		{Field: "protected", Before: before.Protected, After: wanted.Protected},
		{Field: "ignore", Before: before.Ignore, After: wanted.Ignore},
		{Field: "shared_with", Before: before.SharedWith, After: wanted.SharedWith},
		{Field: "component", Before: before.Component, After: wanted.Component},
		{Field: "system", Before: before.System, After: wanted.System},
		{Field: "deliver", Before: before.SecretPath(), After: wanted.SecretPath()},
		{Field: "ttl", Before: before.ExpiresAt, After: wanted.ExpiresAt},
		{Field: "schedule", Before: before.Schedule, After: wanted.Schedule},
		{Field: "upgrade", Before: before.BlueprintDigest, After: wanted.BlueprintDigest},
	} {
		if unset := blank(change.Before) && blank(change.After); !unset && !resource.SameJSON(change.Before, change.After) {
			changes = append(changes, change)
		}
	}
	return changes
}

func blank(value any) bool {
	return slices.Contains([]string{"null", "{}", "[]", `""`}, resource.JSONText(value))
}
