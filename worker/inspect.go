package worker

import (
	"context"
	"fmt"
	"strings"

	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/discovery"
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
	account, err := j.service.Policy.AccountFor(res.Scope(), res.AccountID)
	if err != nil {
		return err
	}
	bp, err := j.service.Catalog.Blueprint(ctx, res.BlueprintDigest)
	if err != nil {
		return err
	}
	found, err := j.finder().Describe(ctx, account, res, bp, id)
	if err != nil {
		return err
	}
	if found.Exclusion != nil {
		return j.leaveAlone(found.Exclusion.Reason)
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
	return j.attempt.Derive(ctx, service.Derived{Inputs: found.Fit.Inputs, Protected: found.Fit.Protected, Halted: found.Fit.Stopped})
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
func (j *job) exportFor(ctx context.Context, asked *resource.Adoption) (*resource.Export, error) {
	if export, err := discovery.Settled(ctx, j.service, j.run); export != nil || err != nil {
		return export, err
	}
	res := j.attempt.Wanted
	account, err := j.service.Policy.AccountFor(res.Scope(), res.AccountID)
	if err != nil {
		return nil, err
	}
	export := &resource.Export{ID: res.ID, CreatedAt: resource.Now(), Selection: resource.Selection{
		Account: res.AccountID, Region: res.Region, Types: []string{asked.Type}, CloudID: j.run.Options.CloudID, LeaveOut: asked.LeaveOut,
	}}
	if err := j.finder().Generate(ctx, account, export); err != nil {
		return nil, err
	}
	return export, discovery.Finish(ctx, j.service, &adoption.Errand{Export: export})
}
