package request

import (
	"context"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// needsPullRequest reports whether an order changes an input that the repository shows. No pull request can carry one
// that follows its reference, so the gate has that reviewed.
func (s *Desk) needsPullRequest(current, wanted *resource.Resource, order Order) bool {
	if current == nil || !current.Applied || order.Action != resource.Apply || order.Member != nil {
		return false
	}
	reviewOnly := s.Policy.Limits(current.Scope()).ReviewOnly ||
		order.Owner != "" && *s.Policy.Guardrails(order.Owner).ReviewOnly
	if !reviewOnly || order.PullRequest != 0 || order.PromotedFrom != "" {
		return false
	}
	changed := resource.ChangedValues(current.Inputs, wanted.Inputs)
	// The draft of an upgrade has found it on offer.
	latest := s.Catalog.Cache.Get(wanted.BlueprintDigest)
	return slices.ContainsFunc(changed, func(name string) bool {
		_, had := current.Inputs[name]
		if order.Upgrade && latest != nil {
			// No pull request can drop or add what the upgrade itself does, since it is read against the old version.
			variable := latest.Variable(name)
			if variable == nil || variable.Required && !had {
				return false
			}
		}
		// Nor can one carry what a rollback itself drops or brings back.
		if order.Rollback && order.Revision == 0 && latest != nil && !order.gives(name, latest) &&
			(!had || latest.Variable(name) == nil) {
			return false
		}
		// An input that has become sensitive leaves the file, whatever its value.
		if slices.Contains(wanted.SensitiveInputs, name) {
			return false
		}
		return wanted.References[name] == "" || wanted.References[name] != current.References[name]
	})
}

func reviewRequired(res *resource.Resource) *resource.Error {
	return resource.Errorf(resource.CodeReviewRequired, "The inputs of %s change only by pull request.", res.Name).
		WithHint("Change the inputs and nothing else, which opens one.")
}

// Proposable says why no pull request could carry a change, or returns nil.
func (d Draft) Proposable() error {
	current, wanted := d.Current, d.Wanted
	if d.Order.Operates() {
		return reviewRequired(current).WithHint("A pull request cannot carry an operation, so ask for that separately.")
	}
	if slices.Contains(current.RepoDiffers, blueprint.TFVarsFile) {
		return resource.Errorf(resource.CodeConflict,
			"The repository of %s has values that were never applied, so a pull request would not show this change.",
			current.Name).
			WithHint("Restore the repository first.")
	}
	for input, reference := range wanted.References {
		if reference != current.References[input] {
			return reviewRequired(current).WithHint("A pull request cannot carry a reference: give %s the value itself.", input)
		}
	}
	rest := wanted.Spec
	rest.Inputs, rest.References, rest.Overrides = current.Inputs, current.References, current.Overrides
	rest.PromotedReferences, rest.RequiredTags = current.PromotedReferences, current.RequiredTags
	if !rest.Equal(current.Spec) || len(d.Moves) > 0 {
		return reviewRequired(current).
			WithHint("A pull request carries nothing else, so change the rest separately, sensitive inputs included.")
	}
	return nil
}

// propose plans an order instead of applying it. Its expiry and schedule need no run, and are judged as settings.
func (d *drafter) propose(ctx context.Context) (*resource.Submission, error) {
	order := d.Order
	if err := d.Proposable(); err != nil {
		return nil, err
	}
	order.Action, order.Preview, order.AllowReplace, order.InPlaceOnly = resource.PlanOnly, false, false, false
	accepted, err := d.Start(ctx, d.tx, d.caller, d.Current, order)
	if err != nil || order.TTL == "" && order.Schedule == nil {
		return accepted, err
	}
	res := accepted.Resource
	pass, err := d.arrange(ctx, d.tx.Queries, d.caller, res, resource.Settings{TTL: order.TTL, Schedule: order.Schedule},
		resource.Now())
	if err != nil {
		return nil, err
	}
	d.tx.Present(pass)
	return accepted, d.tx.SaveResource(ctx, res)
}
