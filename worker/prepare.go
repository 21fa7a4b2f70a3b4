package worker

import (
	"context"
	"errors"
	"time"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// stopGrace is how long credentials outlive a deadline, for Terraform to stop in.
const stopGrace = 2 * time.Minute

// prepare lays out a workspace from the stored blueprint and the validated inputs. Nothing in it comes from the
// resource's repository.
func (j *job) prepare(ctx context.Context) (err error) {
	if err := j.attempt.Load(ctx, 0); err != nil {
		return err
	}
	res := j.attempt.Wanted
	j.runLog.infof("Starting the %s of %s, revision %d, in %s.", j.run.Action, res.Name, res.Revision, res.Region)
	if j.state, err = j.openState(ctx); err != nil {
		return err
	}
	backend, stop, err := j.engine.Serve(j.state.load, j.state.upload)
	if err != nil {
		return err
	}
	j.backend, j.cleanups = backend, append(j.cleanups, stop)
	if err := j.openWorkspace(ctx, j.runLog.add); err != nil {
		return err
	}
	j.cleanups = append(j.cleanups, j.workspace.Close)
	return j.authorize(ctx, reading)
}

func (j *job) openWorkspace(ctx context.Context, log func(level, text string)) (err error) {
	res := j.attempt.Wanted
	if j.blueprint, err = j.blueprintAt(ctx, res.BlueprintDigest); err != nil {
		return err
	}
	options := j.workspaceOptions(j.attempt.Inputs)
	options.Backend, options.Log = j.backend, log
	j.keepSecrets(&options)
	if j.workspace, err = j.engine.Open(ctx, options); err == nil {
		context.AfterFunc(j.tenure.held, j.workspace.Kill)
	}
	return err
}

// under does some work as if the run were of another revision, on the same state. Terraform's words on it stay out of
// the log, where they would read as the run's own plan.
func (j *job) under(ctx context.Context, revision int, work func(context.Context) error) error {
	attempt, bp, workspace := *j.attempt, j.blueprint, j.workspace
	defer func() { *j.attempt, j.blueprint, j.workspace = attempt, bp, workspace }()
	if err := j.attempt.Load(ctx, revision); err != nil {
		return err
	}
	if err := j.openWorkspace(ctx, func(_, _ string) {}); err != nil {
		return err
	}
	j.workspace.UseCredentials(j.session.Credentials())
	return errors.Join(work(ctx), j.workspace.Close())
}

func (j *job) workspaceOptions(inputs map[string]any) terraform.Options {
	res := j.attempt.Wanted
	labels := cloud.Labels{ResourceID: res.ID, Owner: res.Owner}
	if j.run.Action == resource.Release || j.unlabelled {
		labels = cloud.Labels{}
	}
	state := j.state.parsed()
	options := terraform.Options{
		Label: res.ID, Provider: j.cloud.Provider(j.target(), labels), Others: j.providerSettings, Creates: journal{j},
		Guard: j.sentry.guard, Recall: j.sentry.recall,
		IgnoreChanges: map[string][]string{}, StateTypes: state.Types, StateProviders: state.Providers, Permit: j.tenure.safe,
	}
	options.Files = j.blueprint.Layout(inputs, blueprint.ReservedOf(res, res.Spec))
	options.Mode = j.blueprint.Mode
	for _, attribute := range res.Ignore {
		if address, path, ok := j.blueprint.SplitAttribute(attribute); ok {
			options.IgnoreChanges[address] = append(options.IgnoreChanges[address], path)
		}
	}
	return options
}

// authorize gets the credentials for a phase. Where an account has no read-only role, one set serves both phases,
// which spares starting the provider twice.
func (j *job) authorize(ctx context.Context, p phase) error {
	if j.writable {
		return nil
	}
	res, account, limits := j.attempt.Wanted, j.attempt.Account, j.config.Worker
	access, role, ttl := cloud.Access{Account: account, Name: "rigger-" + j.run.ID}, account.Role, limits.ApplyTimeout+stopGrace
	switch {
	case p == reading && account.PlanRole != "":
		// They may have to last through an apply that changes nothing, but that is a matter of a few calls.
		access.ReadOnly, role, ttl = true, account.PlanRole, limits.PlanTimeout+stopGrace
	case p == reading:
		ttl += limits.PlanTimeout
	}
	session, err := j.cloud.Connect(ctx, j.target(), access, ttl)
	if err != nil {
		return err
	}
	j.cleanups = append(j.cleanups, func() error { return session.Close(ctx) })
	j.runLog.infof("Vault issued credentials of %s for %s %s.", role, j.dialect.AccountNoun, res.AccountID)
	j.session, j.writable = session, !access.ReadOnly
	j.workspace.UseCredentials(session.Credentials())
	return nil
}

func (j *job) target() cloud.Target {
	return cloud.Target{AccountID: j.attempt.Wanted.AccountID, Region: j.attempt.Wanted.Region}
}
