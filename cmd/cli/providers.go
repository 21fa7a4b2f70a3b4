package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) rollbackCommand() *cobra.Command {
	var inputs inputFlags
	var dryRun bool
	request := client.Request{Action: client.Apply, Rollback: true}
	cmd := a.remote("rollback NAME", "Take the last upgrade back: the blueprint's version and the providers",
		func(ctx context.Context, args []string) error {
			return a.rollBack(ctx, args[0], request, inputs, dryRun)
		})
	inputs.register(cmd)
	previewFlag(cmd, &request)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only show the plan")
	cmd.Flags().BoolVar(&request.AllowReplace, "allow-replace", false,
		"confirm beforehand the replacements and deletions that the plan shows")
	return a.yesFlag(a.followFlags(cmd))
}

// rollBack shows the plan of a rollback, and applies just that plan. A person at the terminal is asked first.
func (a *app) rollBack(ctx context.Context, name string, request client.Request, flags inputFlags, dryRun bool) error {
	res, err := a.api.Resource(ctx, name)
	if err != nil {
		return err
	}
	request.Name, request.IfRevision, request.SensitiveInputs = res.Name, &res.Revision, flags.secrets()
	request.Inputs, request.References, err = flags.read(ctx, a.in)
	if err != nil {
		return err
	}
	if err := a.readForPrevious(ctx, res, request.Inputs); err != nil {
		return err
	}
	if dryRun {
		request.Action = client.PlanOnly
		return a.submit(ctx, request)
	}
	unasked := !request.Preview && !a.noWait && (a.yes || !a.interactive)
	request.Preview = true
	submission, err := a.api.Submit(ctx, request)
	if err != nil {
		return err
	}
	a.warn(submission.Warnings)
	w := a.watch(submission.Run)
	if unasked {
		if err := a.confirmPreview(ctx, w, request.AllowReplace); err != nil {
			return err
		}
	}
	return a.conclude(ctx, submission, w)
}

// readForPrevious reads typed values as the version that a rollback returns to takes them.
func (a *app) readForPrevious(ctx context.Context, res *client.Resource, inputs map[string]any) error {
	if len(inputs) == 0 || res.Previous == nil {
		return nil
	}
	info, err := a.api.Blueprint(ctx, res.Blueprint, res.Previous.BlueprintDigest)
	if err != nil {
		return err
	}
	for _, variable := range info.Variables {
		value, given := inputs[variable.Name]
		if given {
			inputs[variable.Name] = readFor(variable, value)
		}
	}
	return nil
}

// confirmPreview shows a run's plan and confirms it, unless it loses something that was not allowed.
func (a *app) confirmPreview(ctx context.Context, w *watcher, allowReplace bool) error {
	run, err := a.api.Wait(ctx, w.run.ID, client.RunWaiting)
	if err != nil || run.Status != client.RunWaiting || run.Plan == nil || run.Approval.Kind != client.Confirmation {
		return err
	}
	if run.Plan.Destroy > 0 && !allowReplace {
		return nil
	}
	a.log.plan(run.Plan)
	w.digest = run.Plan.Digest
	w.run, err = a.api.Approve(ctx, run.ID, client.Decision{PlanDigest: run.Approval.PlanDigest})
	return err
}

// providerMoves words what a plan does to the versions of providers.
func providerMoves(plan *client.Plan) (moves []client.AttributeChange) {
	if plan == nil {
		return nil
	}
	for _, change := range plan.Providers {
		if change.Before != "" {
			moves = append(moves, client.AttributeChange{Path: change.Source, Before: change.Before, After: change.After})
		}
	}
	return moves
}

// providersNote is providerMoves for a table.
func providersNote(plan *client.Plan) string {
	return strings.Join(each(providerMoves(plan), func(move client.AttributeChange) string {
		return fmt.Sprintf("Moves %s from %s to %s.", move.Path, move.Before, move.After)
	}), " ")
}

// addProviders says what a resource runs on, what it could be upgraded to, and what it could be taken back to.
func (f *fields) addProviders(res *client.Resource) {
	f.add("Providers", resource.Providers(res.Providers).String())
	f.add("Newer providers", resource.Providers(res.NewerProviders).String())
	if res.Previous == nil {
		return
	}
	before := []string{resource.ShortDigest(res.Previous.BlueprintDigest)}
	for _, move := range resource.Providers(res.Providers).MovesTo(res.Previous.Providers) {
		before = append(before, move.Source+" "+move.After)
	}
	f.add("Before its upgrade", strings.Join(before, ", ")+when(res.Previous.Unfinished, "; the upgrade is half done"))
}

// usesOf words the providers that a version's resources are held to.
func usesOf(version client.BlueprintVersion) string {
	return strings.Join(each(version.Providers, func(use client.ProviderUse) string {
		return fmt.Sprintf("%s %s (%d%s)", use.Source, use.Version, use.Resources, when(use.Newer != "", ", behind"))
	}), ", ")
}
