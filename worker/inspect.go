package worker

import (
	"context"
	"fmt"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// inspect brings every kind of adoption down to one: a blueprint, its inputs, and the imports that its state lacks.
func (j *job) inspect(ctx context.Context) error {
	if err := j.attempt.Load(ctx, 0); err != nil {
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
	bp, err := j.blueprintAt(ctx, res.BlueprintDigest)
	if err != nil {
		return err
	}
	found, err := j.finder().Describe(ctx, j.attempt.Account, res, bp, id)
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
	j.runLog.infof("Read the inputs of %s from %s.", res.Name, id)
	return j.attempt.Derive(ctx, work.Derived{Inputs: found.Fit.Inputs, Protected: found.Fit.Protected, Halted: found.Fit.Stopped})
}

// generate makes a module for an object and its parts the run's revision.
func (j *job) generate(ctx context.Context, adoption *resource.Adoption) error {
	// Code that a person has read, or that an import has begun with, is not written again.
	var written *resource.Export
	export, err := j.control.Export(ctx, j.lease)
	if export == nil && err == nil {
		written, err = j.writeExport(ctx, adoption)
		export = written
	}
	if err != nil {
		return err
	}
	bp, err := blueprint.Generated(j.attempt.Wanted.Blueprint, adoption.Type, export.Files)
	if err != nil {
		return err
	}
	j.imports = export.Imports()
	j.runLog.infof("Wrote a module for %s. Objects in it: %d.", j.run.Options.CloudID, len(j.imports))
	for _, object := range export.Objects {
		if object.Skipped != "" {
			j.runLog.warnf("Not adopting %s %s. %s", object.Type, object.CloudID, object.Skipped)
		}
	}
	for _, gap := range export.Unlisted {
		j.runLog.warnf("Parts may be missing, of %s. %s", strings.Join(gap.Types, ", "), gap.Reason)
	}
	return j.attempt.Derive(ctx, work.Derived{Blueprint: bp.Archive(), Export: written, Inputs: map[string]any{}})
}

func (j *job) writeExport(ctx context.Context, asked *resource.Adoption) (*resource.Export, error) {
	res := j.attempt.Wanted
	export := &resource.Export{ID: res.ID, CreatedAt: resource.Now(), Selection: resource.Selection{
		Account: res.AccountID, Region: res.Region, Types: []string{asked.Type}, CloudID: j.run.Options.CloudID, LeaveOut: asked.LeaveOut,
	}}
	return export, j.finder().Generate(ctx, j.attempt.Account, export)
}
