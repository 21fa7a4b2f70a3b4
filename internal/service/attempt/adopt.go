package attempt

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/discovery"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/work"
)

// Export returns the code that an adoption by type must use, or nil if it is yet to be written.
func (c *Control) Export(ctx context.Context, lease work.Lease) (*resource.Export, error) {
	h, err := c.recall(ctx, lease)
	if err != nil {
		return nil, err
	}
	export, err := discovery.Settled(ctx, c.svc, h.run)
	return export, coded(err)
}

// adopting is fenced for a call that only an adopt run may make.
func (c *Control) adopting(ctx context.Context, lease work.Lease, fn func(turn) error) error {
	return c.fenced(ctx, lease, func(t turn) error {
		if t.run.Action != resource.Adopt {
			return resource.Errorf(resource.CodeForbidden, "Run %s is no adoption.", t.run.ID)
		}
		return fn(t)
	})
}

// Take reserves some objects for an adopt run.
func (c *Control) Take(ctx context.Context, lease work.Lease, addresses map[string]string) error {
	return c.adopting(ctx, lease, func(t turn) error {
		held, err := t.ClaimObjects(ctx, t.res.ID, slices.Sorted(maps.Keys(addresses)))
		if len(held) == 0 {
			return err
		}
		holder := map[string]string{"": held[0].Name}
		return cmp.Or(c.hideOthers(ctx, t.Queries, holder), request.BelongsTo(addresses[held[0].Key], holder[""]))
	})
}

// Derive makes what the worker read from the cloud the revision of an adopt run. Like any revision, it comes into force
// only once its plan has passed the gate.
func (c *Control) Derive(ctx context.Context, lease work.Lease, derived work.Derived) (*resource.Resource, error) {
	var revised *resource.Resource
	err := c.adopting(ctx, lease, func(t turn) error {
		if err := c.derive(ctx, t, derived); err != nil {
			return err
		}
		revised = t.res
		t.held.Resource = t.res
		return errors.Join(t.remember(ctx), t.SaveRun(ctx, t.run))
	})
	return revised, err
}

func (c *Control) derive(ctx context.Context, t turn, derived work.Derived) error {
	s, res, run := c.svc, t.res, t.run
	wanted, err := s.Ledger.At(ctx, t.Queries, res, run.Revision)
	if err != nil {
		return err
	}
	assumed := wanted.Spec
	wanted.Inputs, wanted.Halted = derived.Inputs, derived.Halted
	wanted.Protected, wanted.ProtectedAsAdopted = derived.Protected, false
	if derived.Blueprint != nil {
		wanted.BlueprintDigest, err = keepGenerated(ctx, t, derived)
		if err != nil {
			return err
		}
	}
	if err := s.Ledger.Shape(ctx, t.Queries, wanted); err != nil {
		return err
	}
	// The request was admitted, except for what only the cloud could tell.
	admitted := *res
	admitted.InstanceType, admitted.Cost = "", nil
	if err := s.Policy.Admit(&admitted, wanted, resource.Now()); err != nil {
		return err
	}
	if err := s.Judge.CheckQuota(ctx, t.Tx, &admitted, wanted); err != nil {
		return err
	}
	if !resource.SameJSON(assumed, wanted.Spec) {
		run.Revision, err = t.AddRevision(ctx, res.ID, wanted.Spec, run.Requester)
		if err != nil {
			return err
		}
	}
	if err := s.Judge.AdmitInputs(ctx, t.Queries, nil, wanted); err != nil {
		return err
	}
	if err := t.ClaimCost(ctx, run.ID, wanted.AskedMonthly()); err != nil {
		return err
	}
	// The object costs what it did before, so its adoption is no rise that needs approval.
	res.Revision, res.Spec, res.Halted = run.Revision, wanted.Spec, derived.Halted
	if err := s.Ledger.Appraise(ctx, t.Queries, res, true); err != nil {
		return err
	}
	return t.SaveResource(ctx, res)
}

// keepGenerated stores a blueprint that a worker wrote, and its code under the resource's id. It returns the digest.
func keepGenerated(ctx context.Context, t turn, derived work.Derived) (string, error) {
	bp, err := blueprint.FromArchive(derived.Blueprint)
	if err != nil {
		return "", err
	}
	if !strings.HasPrefix(bp.Name, resource.GeneratedPrefix) {
		return "", resource.Errorf(resource.CodeForbidden, "A worker cannot store a version of %s.", bp.Name)
	}
	if derived.Export != nil {
		export := *derived.Export
		export.ID, export.FinishedAt = t.res.ID, new(resource.Now())
		if err := t.PutExport(ctx, &export); err != nil {
			return "", err
		}
	}
	return bp.Digest, t.KeepBlueprint(ctx, bp.Digest, bp.Name, derived.Blueprint)
}

// Protect adds protection to what an adopt run asks for.
func (c *Control) Protect(ctx context.Context, lease work.Lease) error {
	return c.adopting(ctx, lease, func(t turn) error {
		wanted, err := c.svc.Ledger.At(ctx, t.Queries, t.res, t.run.Revision)
		if err != nil || wanted.Protected {
			return err
		}
		wanted.Protected, wanted.ProtectedAsAdopted = true, true
		t.run.Revision, err = t.AddRevision(ctx, t.res.ID, wanted.Spec, t.run.Requester)
		if err != nil {
			return err
		}
		return t.SaveRun(ctx, t.run)
	})
}
