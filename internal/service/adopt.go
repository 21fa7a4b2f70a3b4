package service

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Until its adoption succeeds, a resource is neither applied nor unsettled. Destroying it therefore runs no Terraform:
// it frees the name and leaves the object alone.

// adoptionBlueprint checks what an adoption asks for, and returns its blueprint. current is nil if the name is free.
func adoptionBlueprint(current *resource.Resource, request resource.Request) (string, error) {
	for _, part := range []struct {
		field string
		given bool
	}{
		{"inputs", len(request.Inputs) > 0}, {"references", len(request.References) > 0}, {"revision", request.Revision != 0},
		{"protected", request.Protected != nil}, {"schedule", request.Schedule != nil},
	} {
		if part.given {
			return "", resource.Invalid(part.field, "An adoption takes the object as it is, so it cannot set %s.", part.field).
				WithHint("Adopt it first, then apply the change.")
		}
	}
	if request.Blueprint == "" && current != nil && !current.Applied {
		request.Blueprint = current.Blueprint
	}
	return resource.AdoptionBlueprint(request.Blueprint, request.CloudID)
}

// refuseUnadopted stops the apply of a resource whose adoption has not succeeded, which would launch a twin of the
// object or change it to match inputs that were never checked against it.
func refuseUnadopted(ctx context.Context, q store.Queries, res *resource.Resource) error {
	adoption, err := q.Adoption(ctx, res.ID)
	if adoption == nil {
		return err
	}
	return resource.Errorf(resource.CodeConflict, "%s has not adopted %s yet.", res.Name, adoption.Options.CloudID).
		WithHint("Retry the adoption, or destroy %s, which frees the name and leaves the object alone.", res.Name)
}

// foreseeAdoption reserves the object for wanted, and gives wanted the inputs that the latest scan saw, so that most
// refusals come at once and most repositories need one commit. Without a scan it has none until the worker has looked.
func (s *Service) foreseeAdoption(ctx context.Context, tx *store.Tx, wanted *resource.Resource, cloudID string) error {
	if err := reserveObject(ctx, tx, wanted, cloudID); err != nil {
		return err
	}
	seen, err := tx.Discovery(ctx, cloudID)
	if err != nil {
		return err
	}
	wanted.Inputs, wanted.Protected, wanted.Halted = map[string]any{}, false, false
	const rescan = "If that has changed since the last scan, run rigger discover."
	switch {
	case seen == nil || seen.Blueprint != wanted.Blueprint:
	case seen.AccountID != wanted.AccountID:
		return resource.Invalid("owner", "%s is in AWS account %s, and %s uses %s.", cloudID, seen.AccountID, wanted.Owner, wanted.AccountID).WithHint(rescan)
	case seen.Region != wanted.Region:
		return resource.Invalid("region", "%s is in %s, not %.80q.", cloudID, seen.Region, wanted.Region).WithHint(rescan)
	case seen.Skipped != "":
		return resource.Invalid("cloud_id", "%s cannot be adopted. %s", cloudID, seen.Skipped).WithHint(rescan)
	default:
		wanted.Inputs, wanted.Halted = seen.Inputs, seen.Stopped
	}
	return s.shape(ctx, tx.Queries, wanted)
}

func reserveObject(ctx context.Context, tx *store.Tx, res *resource.Resource, cloudID string) error {
	earlier, err := tx.Adoption(ctx, res.ID)
	switch {
	case err != nil:
		return err
	case earlier == nil && res.LastRunID != "":
		return resource.Errorf(resource.CodeConflict, "%s is a resource whose creation did not finish.", res.Name).
			WithHint("Adopt under another name, or destroy it first.")
	case earlier != nil && earlier.AppliedAt != nil && earlier.Options.CloudID != cloudID:
		return resource.Errorf(resource.CodeConflict, "%s has begun to adopt %s.", res.Name, earlier.Options.CloudID).
			WithHint("Adopt under another name, or destroy %s, which leaves that object alone.", res.Name)
	}
	holder, err := tx.LockObject(ctx, cloudID, res.ID)
	if holder != "" {
		return resource.Errorf(resource.CodeConflict, "%s belongs to the resource %s.", cloudID, holder).WithHint("See rigger get %s.", holder)
	}
	return err
}

// Derive makes what the worker read from AWS the revision of an adopt run, if the owner's guardrails and quota admit it.
func (a *Attempt) Derive(ctx context.Context, inputs map[string]any, protected, halted bool) error {
	s := a.service
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		wanted, err := s.at(ctx, tx.Queries, res, run.Revision)
		if err != nil {
			return err
		}
		assumed := wanted.Spec
		wanted.Inputs, wanted.Protected, wanted.Halted = inputs, protected, halted
		if err := s.shape(ctx, tx.Queries, wanted); err != nil {
			return err
		}
		// The request was admitted, except for what only AWS could tell.
		admitted := *res
		admitted.InstanceType, admitted.Cost = "", nil
		if err := s.Policy.Admit(&admitted, wanted, Now()); err != nil {
			return err
		}
		if err := s.CheckQuota(ctx, tx, &admitted, wanted); err != nil {
			return err
		}
		if !sameJSON(assumed, wanted.Spec) {
			if run.Revision, err = tx.AddRevision(ctx, res.ID, wanted.Spec, run.Requester); err != nil {
				return err
			}
		}
		if err := s.Policy.AdmitInputs(wanted.Owner, nil, inputs, nil); err != nil {
			return err
		}
		if err := tx.ClaimCost(ctx, run.ID, wanted.AskedMonthly()); err != nil {
			return err
		}
		// The object costs what it did before, so its adoption is no rise that needs approval.
		res.Revision, res.Spec, res.Halted = run.Revision, wanted.Spec, halted
		if err := s.appraise(ctx, tx.Queries, res, true); err != nil {
			return err
		}
		if err := tx.SaveResource(ctx, res); err != nil {
			return err
		}
		a.Resource, a.Run.Revision = res, run.Revision
		return tx.SaveRun(ctx, run)
	})
}
