package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/wire"
)

// previewsAtOnce leaves room in the queue, and under the API's limit on streams, for everybody else.
const previewsAtOnce = 4

// The results of an upgrade, beside the status of a run that did not succeed.
const (
	planned  = "planned"
	skipped  = "skipped"
	upgraded = "upgraded"
	proposed = "pull_request"
)

// upgrade is one resource's move to its blueprint's current digest.
type upgrade struct {
	Name           string          `json:"name"`
	From           string          `json:"from"`
	To             string          `json:"to"`
	Result         string          `json:"result"`
	Plan           *client.Plan    `json:"plan,omitempty"`
	RunID          string          `json:"run_id,omitempty"`
	PullRequestURL string          `json:"pull_request_url,omitempty"`
	Error          *resource.Error `json:"error,omitempty"`
}

func (a *app) upgradeCommand() *cobra.Command {
	var filter client.ResourceFilter
	var dryRun, allowReplace bool
	cmd := a.remote("upgrade [NAME...]", "Plan the move to the current blueprints, then roll it out until one fails", func(ctx context.Context, names []string) error {
		all, err := a.outdated(ctx, filter, names)
		if err != nil {
			return err
		}
		if len(all) == 0 {
			return a.result(all, func() { a.out.say(green, "Nothing to upgrade.") })
		}
		due := slices.DeleteFunc(slices.Clone(all), func(u *upgrade) bool { return u.Result == skipped })
		if err = a.previewAll(ctx, due); err == nil && !dryRun && len(due) > 0 {
			err = a.rollOut(ctx, due, allowReplace)
		}
		_ = a.result(all, func() { tabulate(a, all, "NAME FROM TO CHANGES RESULT NOTE", (*upgrade).row) })
		return err
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only show the plans")
	cmd.Flags().BoolVar(&allowReplace, "allow-replace", false, "confirm beforehand the replacements and deletions that the plans show")
	cmd.Flags().BoolVar(&a.waitApproval, "wait-approval", false, "wait for a run that needs approval, instead of stopping")
	cmd.Flags().BoolVarP(&a.quiet, "quiet", "q", false, "leave out the runs' logs")
	return a.yesFlag(a.filterFlags(cmd, &filter))
}

func (u *upgrade) row() []string {
	note := u.PullRequestURL
	if u.Error != nil {
		note = u.Error.Message
	}
	return []string{u.Name, shortDigest(u.From), shortDigest(u.To), tally(u.Plan), u.Result, note}
}

// outdated returns the resources on an old digest: those named or, without names, all that the caller owns.
func (a *app) outdated(ctx context.Context, filter client.ResourceFilter, names []string) ([]*upgrade, error) {
	me, err := a.api.Me(ctx)
	if err != nil {
		return nil, err
	}
	current := map[string]string{}
	for info, err := range a.api.Blueprints(ctx) {
		if err != nil {
			return nil, err
		}
		current[info.Name] = info.Digest
	}
	named := map[string]bool{}
	for _, name := range names {
		res, err := a.api.Resource(ctx, name)
		if err != nil {
			return nil, err
		}
		named[res.ID] = true
	}
	all := []*upgrade{}
	for res, err := range a.api.Resources(ctx, filter) {
		if err != nil {
			return nil, err
		}
		chosen := named[res.ID] || len(names) == 0 && wire.As[resource.Caller](me).Owns(res.Owner)
		if !chosen || current[res.Blueprint] == res.BlueprintDigest {
			continue
		}
		u := &upgrade{Name: res.Name, From: res.BlueprintDigest, To: current[res.Blueprint]}
		if u.To == "" {
			u.Result, u.Error = skipped, resource.Errorf(client.CodeNotFound, "The blueprint %s is no longer offered.", res.Blueprint)
		} else if res.Status != client.Ready && res.Status != client.Stopped {
			u.Result, u.Error = skipped, resource.Errorf(client.CodeConflict, "Its status is %s.", res.Status)
		}
		all = append(all, u)
	}
	return all, nil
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
			if u.Plan != nil && !u.Plan.Empty() {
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
	return resource.Errorf("plan_failed", "%d of %d plans failed, so nothing was upgraded.", failed.Load(), len(due)).
		WithHint("Mend those resources, or name the others.")
}

func (a *app) preview(ctx context.Context, u *upgrade) error {
	submission, err := a.api.Submit(ctx, client.Request{Action: client.PlanOnly, Name: u.Name, Upgrade: true})
	if err != nil {
		return err
	}
	run, err := a.api.Wait(ctx, submission.Run.ID, client.RunWaiting)
	if err != nil {
		return err
	}
	u.Result, u.Plan, u.RunID = planned, run.Plan, run.ID
	return verdict(run)
}

func (a *app) rollOut(ctx context.Context, due []*upgrade, allowReplace bool) error {
	changing := slices.DeleteFunc(slices.Clone(due), func(u *upgrade) bool { return u.Plan == nil || u.Plan.Empty() })
	a.log.say(bold, "%d to upgrade, %d of them with changes in AWS.", len(due), len(changing))
	if err := a.confirm(ctx, "Roll it out?"); err != nil {
		return err
	}
	for i, u := range due {
		a.log.write(a.log.paint(dim, fmt.Sprintf("\n[%d/%d] ", i+1, len(due))))
		if err := a.upgradeOne(ctx, u, allowReplace); err != nil {
			return err
		}
	}
	a.log.write("\n")
	return nil
}

func (a *app) upgradeOne(ctx context.Context, u *upgrade, allowReplace bool) error {
	// A loss that the preview did not show still stops for confirmation.
	foreseen := u.Plan != nil && u.Plan.Destroy > 0
	submission, err := a.api.Submit(ctx, client.Request{Action: client.Apply, Name: u.Name, Upgrade: true, AllowReplace: allowReplace && foreseen})
	if err != nil {
		u.Result, u.Error = string(client.RunFailed), explain(ctx, err).problem
		return fmt.Errorf("%s: %w", u.Name, err)
	}
	w := a.watch(submission.Run)
	if u.Plan != nil {
		w.digest = u.Plan.Digest
	}
	err = a.settle(ctx, submission, w)
	u.Result, u.RunID, u.Error, u.PullRequestURL = string(w.run.Status), w.run.ID, (*resource.Error)(w.run.Error), submission.PullRequestURL
	if err != nil || w.run.Status != client.RunSucceeded {
		return cmp.Or(err, verdict(w.run))
	}
	if u.Result = upgraded; u.PullRequestURL != "" {
		u.Result = proposed
	}
	return nil
}
