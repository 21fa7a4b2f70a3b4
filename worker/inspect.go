package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
)

// inspect brings every kind of adoption down to one: a blueprint, its inputs, and the imports that its state lacks.
func (j *job) inspect(ctx context.Context) error {
	if err := j.attempt.Load(ctx); err != nil {
		return err
	}
	switch adoption := j.run.Options.Adoption; {
	case adoption == nil:
		return j.describe(ctx)
	case adoption.Type != "":
		return j.generate(ctx, adoption)
	default:
		j.imports = adoption.Imports
		return nil
	}
}

// describe reads an instance or a bucket afresh, whatever a scan saw, and makes its inputs the run's revision.
func (j *job) describe(ctx context.Context) error {
	res, id := j.attempt.Wanted, j.run.Options.CloudID
	found, err := j.finder().Describe(ctx, res, id)
	if err != nil {
		return err
	}
	if found.Obstacle != "" {
		return j.leaveAlone(found.Obstacle)
	}
	bp, err := j.service.Blueprint(ctx, res.BlueprintDigest)
	if err != nil {
		return err
	}
	j.imports = map[string]string{}
	for _, block := range bp.Resources {
		if block.Type == found.Type && !block.Keyed {
			j.imports[block.Address+map[bool]string{true: "[0]"}[block.Counted]] = id
		}
	}
	if len(j.imports) != 1 {
		return j.leaveAlone(fmt.Sprintf("The blueprint %s does not have just one %s.", bp.Name, found.Type))
	}
	j.journal.infof("Read the inputs of %s from %s.", res.Name, id)
	return j.attempt.Derive(ctx, service.Derived{Inputs: found.Inputs, Protected: found.Protected, Halted: found.Stopped})
}

// generate makes a module for an object and its parts the run's revision.
func (j *job) generate(ctx context.Context, adoption *resource.Adoption) error {
	export, err := j.exportFor(ctx, adoption)
	if err != nil {
		return err
	}
	bp, err := blueprint.Generated(j.attempt.Wanted.Blueprint, adoption.Type, export.Files)
	if err != nil {
		return err
	}
	j.imports = export.Imports()
	j.journal.infof("Wrote a module for %s. Objects in it: %d.", j.run.Options.CloudID, len(j.imports))
	for _, object := range export.Objects {
		if object.Skipped != "" {
			j.journal.warnf("Not adopting %s %s. %s", object.Type, object.CloudID, object.Skipped)
		}
	}
	for _, gap := range export.Unlisted {
		j.journal.warnf("Parts may be missing, of %s. %s", strings.Join(gap.Types, ", "), gap.Reason)
	}
	return j.attempt.Derive(ctx, service.Derived{Blueprint: bp, Inputs: map[string]any{}})
}

// exportFor returns the code that a person has read, or that an import has begun with. Without any, it writes new code.
func (j *job) exportFor(ctx context.Context, adoption *resource.Adoption) (*resource.Export, error) {
	res := j.attempt.Wanted
	if adoption.Export != "" {
		export, err := j.service.Store.Export(ctx, adoption.Export)
		return export, service.Missing(err, "export", adoption.Export)
	}
	earlier, err := j.service.Store.Adoption(ctx, res.ID)
	if err != nil {
		return nil, err
	}
	if earlier.AppliedAt != nil || j.run.Approval != nil {
		if export, err := j.service.Store.Export(ctx, res.ID); !errors.Is(err, store.ErrNotFound) {
			return export, err
		}
	}
	account, err := j.service.Policy.AccountFor(res.Scope(), res.AccountID)
	if err != nil {
		return nil, err
	}
	export := &resource.Export{ID: res.ID, CreatedAt: service.Now(), Selection: resource.Selection{
		Account: res.AccountID, Region: res.Region, Types: []string{adoption.Type}, CloudID: j.run.Options.CloudID, LeaveOut: adoption.LeaveOut,
	}}
	if err := j.finder().Generate(ctx, account, export); err != nil {
		return nil, err
	}
	return export, j.finder().Keep(ctx, export)
}
