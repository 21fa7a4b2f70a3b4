package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/wire"
)

// codePlanFailed means that a plan of an upgrade failed, so nothing was upgraded. Next step: read that plan's log.
const codePlanFailed = "plan_failed"

// previewsAtOnce leaves room in the queue, and under the API's limit on streams, for everybody else.
const previewsAtOnce = 4

const maxBatch = 50

// The results of an upgrade, beside the status of a run that did not succeed.
const (
	planned     = "planned"
	skipped     = "skipped"
	upgraded    = "upgraded"
	proposed    = "pull_request"
	needsInputs = "needs_inputs"
)

// upgrade is one resource's move to its blueprint's current digest, and to the newest providers that this allows.
type upgrade struct {
	Name           string          `json:"name"`
	From           string          `json:"from"`
	To             string          `json:"to"`
	Result         string          `json:"result"`
	Plan           *client.Plan    `json:"plan,omitempty"`
	RunID          string          `json:"run_id,omitempty"`
	PullRequestURL string          `json:"pull_request_url,omitempty"`
	Error          *resource.Error `json:"error,omitempty"`
	// Needs are the required inputs that it lacks, and Drops those of its own that the new version does not take.
	Needs []string `json:"needs,omitempty"`
	Drops []string `json:"drops,omitempty"`

	blueprint, fromLabel, toLabel string
	adopted                       bool
	// takes are the inputs of the new version. request is what is planned and then applied.
	takes   []client.Variable
	renames resource.Renames
	request client.Request
}

// pace says how a rollout goes.
type pace struct {
	batch                int
	dryRun, allowReplace bool
	inputs               inputFlags
	// providers are the versions to move to in place of the newest.
	providers map[string]string
}

func (a *app) upgradeCommand() *cobra.Command {
	var filter client.ResourceFilter
	how := pace{batch: 1}
	cmd := a.remote("upgrade [NAME...]",
		"Plan the move to the current blueprints and newest providers, then roll it out until one fails",
		func(ctx context.Context, names []string) error {
			return a.upgrade(ctx, filter, names, how)
		})
	return a.paceFlags(a.filterFlags(cmd, &filter), &how)
}

func (a *app) rolloutCommand() *cobra.Command {
	how := pace{batch: 5}
	return a.paceFlags(a.remote("rollout BLUEPRINT",
		"Move a blueprint's resources to its current version and providers, in batches",
		func(ctx context.Context, args []string) error {
			info, err := a.blueprintNamed(ctx, args[0])
			if err != nil {
				return err
			}
			return a.upgrade(ctx, client.ResourceFilter{Blueprint: info.Name}, nil, how)
		}), &how)
}

func (a *app) paceFlags(cmd *cobra.Command, how *pace) *cobra.Command {
	how.inputs.register(cmd)
	cmd.Flags().IntVar(&how.batch, "batch", how.batch, "how many to apply at once")
	cmd.Flags().StringToStringVar(&how.providers, "provider", nil,
		"move a provider to a version in place of the newest, as `SOURCE=VERSION`")
	cmd.Flags().BoolVar(&how.dryRun, "dry-run", false, "only show the plans")
	cmd.Flags().BoolVar(&how.allowReplace, "allow-replace", false,
		"confirm beforehand the replacements and deletions that the plans show")
	cmd.Flags().BoolVar(&a.waitApproval, "wait-approval", false, "wait for a run that needs approval, instead of stopping")
	cmd.Flags().BoolVarP(&a.quiet, "quiet", "q", false, "leave out the runs' logs")
	return a.yesFlag(cmd)
}

func (a *app) upgrade(ctx context.Context, filter client.ResourceFilter, names []string, how pace) error {
	if how.batch < 1 || how.batch > maxBatch {
		return usage("A batch has 1 to %d resources.", maxBatch)
	}
	asked, err := resource.ParseProviders(how.providers)
	if err != nil {
		return err
	}
	all, err := a.outdated(ctx, filter, names, asked)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return a.result(all, func() { a.out.say(green, "Nothing to upgrade.") })
	}
	due := slices.DeleteFunc(slices.Clone(all), func(u *upgrade) bool { return u.Result == skipped })
	if err := a.giveInputs(ctx, due, how.inputs); err != nil && len(due) > 0 {
		return err
	}
	if err := a.askForInputs(ctx, due); err != nil {
		return err
	}
	if err = refuseLacking(due); err == nil {
		err = a.previewAll(ctx, due)
	}
	if err == nil && !how.dryRun && len(due) > 0 {
		err = a.rollOut(ctx, due, how)
	}
	_ = a.result(all, func() { tabulate(a, all, "NAME FROM TO CHANGES RESULT NOTE", (*upgrade).row) })
	return err
}

func (u *upgrade) row() []string {
	note := strings.Join(strings.Fields(providersNote(u.Plan)+" "+u.inputsNote()+" "+u.PullRequestURL), " ")
	if u.Error != nil {
		note = u.Error.Message
	}
	return []string{u.Name, cmp.Or(u.fromLabel, resource.ShortDigest(u.From)), cmp.Or(u.toLabel,
		resource.ShortDigest(u.To)), tally(u.Plan), u.Result, note}
}

// outdated returns the resources on an old digest or an old provider: those named or, without names, all that the
// caller owns.
func (a *app) outdated(
	ctx context.Context, filter client.ResourceFilter, names []string, asked resource.Providers,
) ([]*upgrade, error) {
	me, err := a.api.Me(ctx)
	if err != nil {
		return nil, err
	}
	current, err := a.currentVersions(ctx)
	if err != nil {
		return nil, err
	}
	labels := map[string]string{}
	// An API of the release before has no labels.
	for version := range a.api.BlueprintVersions(ctx, "") {
		labels[version.Digest] = version.Label
	}
	named := map[string]bool{}
	for _, name := range names {
		res, err := a.api.Resource(ctx, name)
		if err != nil {
			return nil, err
		}
		named[res.ID] = true
	}
	all, known, unknown := []*upgrade{}, renamesByMove{}, maps.Clone(asked)
	for res, err := range a.api.Resources(ctx, filter) {
		if err != nil {
			return nil, err
		}
		chosen := named[res.ID] || len(names) == 0 && wire.As[resource.Caller](me).Owns(res.Owner)
		next, offered := current[res.Blueprint]
		// A blueprint that was written for an adoption has no other version.
		adopted := !offered && strings.HasPrefix(res.Blueprint, resource.GeneratedPrefix)
		if adopted {
			next.Digest = res.BlueprintDigest
		}
		// An upgrade that is half done may have moved the providers already.
		halfDone := res.Previous != nil && res.Previous.Unfinished
		if chosen {
			maps.DeleteFunc(unknown, func(source, _ string) bool { return res.Providers[source] != "" })
		}
		if !chosen || next.Digest == res.BlueprintDigest && !providersMove(res, asked) && !halfDone {
			continue
		}
		u := &upgrade{Name: res.Name, From: res.BlueprintDigest, To: next.Digest, blueprint: res.Blueprint, adopted: adopted}
		u.fromLabel, u.toLabel = labels[u.From], labels[u.To]
		if u.To == "" {
			u.Result, u.Error = skipped, resource.Errorf(client.CodeNotFound,
				"The blueprint %s is no longer offered.", res.Blueprint)
		} else if res.Status != client.Ready && res.Status != client.Stopped {
			u.Result, u.Error = skipped, resource.Errorf(client.CodeConflict, "Its status is %s.", res.Status)
		} else {
			renames, err := known.of(ctx, a.api, u)
			if err != nil {
				return nil, err
			}
			u.compare(res, next, renames)
			u.request.Providers = asked
		}
		all = append(all, u)
	}
	if len(all) == 0 && len(unknown) > 0 {
		return nil, resource.Invalid("providers", "None of these resources uses %s.",
			resource.Few(slices.Sorted(maps.Keys(unknown)))).WithHint("rigger get NAME lists a resource's providers.")
	}
	return all, nil
}

func (a *app) currentVersions(ctx context.Context) (map[string]client.BlueprintInfo, error) {
	current := map[string]client.BlueprintInfo{}
	for info, err := range a.api.Blueprints(ctx) {
		if err != nil {
			return nil, err
		}
		current[info.Name] = info
	}
	return current, nil
}

// previewAll plans every upgrade, and fails if any plan does.
func (a *app) previewAll(ctx context.Context, due []*upgrade) error {
	progress := startProgress(a.log)
	defer progress.stop()
	progress.set(fmt.Sprintf("planned 0 of %d", len(due)))
	var done, failed atomic.Int64
	previews, ctx := errgroup.WithContext(ctx)
	previews.SetLimit(previewsAtOnce)
	for _, u := range due {
		previews.Go(func() error {
			if err := a.preview(ctx, u); err != nil {
				end := explain(ctx, err)
				if end.code == exitInterrupted || end.code == exitUnavailable {
					return err
				}
				u.Result, u.Error = string(client.RunFailed), end.problem
				failed.Add(1)
			}
			progress.set(fmt.Sprintf("planned %d of %d", done.Add(1), len(due)))
			if u.Plan != nil && (!u.Plan.Empty() || len(u.Plan.Warnings)+len(providerMoves(u.Plan)) > 0) {
				progress.above(func() {
					a.log.say(bold, "%s", u.Name)
					a.log.plan(u.Plan)
					a.log.write("\n")
				})
			}
			return nil
		})
	}
	if err := previews.Wait(); err != nil || failed.Load() == 0 {
		return err
	}
	return resource.Errorf(codePlanFailed, "%d of %d plans failed, so nothing was upgraded.", failed.Load(), len(due)).
		WithHint("Mend those resources, or name the others.")
}

func (a *app) preview(ctx context.Context, u *upgrade) error {
	request := u.request
	request.Action = client.PlanOnly
	submission, err := a.api.Submit(ctx, request)
	if err != nil {
		return err
	}
	run, err := a.api.Wait(ctx, submission.Run.ID, client.RunWaiting)
	if err != nil {
		return err
	}
	u.Result, u.Plan, u.RunID = planned, run.Plan, run.ID
	// The apply gets the versions that were shown, whatever comes into the mirror meanwhile.
	u.request.Providers = run.Providers
	return verdict(run)
}
