package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// rollOut applies upgrades in order, a batch at a time, and starts no batch after one in which a run did not succeed.
func (a *app) rollOut(ctx context.Context, due []*upgrade, how pace) error {
	changing := slices.DeleteFunc(slices.Clone(due), func(u *upgrade) bool { return u.Plan == nil || u.Plan.Empty() })
	a.log.say(bold, "%d to upgrade, %d of them with changes in the cloud.", len(due), len(changing))
	for _, u := range due {
		if len(u.Drops) > 0 {
			a.log.say(yellow, "%s loses the inputs that the new version does not take: %s.", u.Name, strings.Join(u.Drops, ", "))
		}
	}
	if at := slices.IndexFunc(due, (*upgrade).loses); at >= 0 && !how.allowReplace {
		a.log.say(yellow, "It will stop at %s, whose plan replaces or deletes something.", due[at].Name)
	}
	if err := a.confirm(ctx, "Roll it out?"); err != nil {
		return err
	}
	for done := 0; done < len(due); {
		batch := nextBatch(due[done:], how.batch)
		if err := a.applyBatch(ctx, batch, how, done, len(due)); err != nil {
			return err
		}
		done += len(batch)
	}
	a.log.write("\n")
	return nil
}

func (u *upgrade) loses() bool { return u.Plan != nil && u.Plan.Destroy > 0 }

// nextBatch gives an upgrade that loses something a batch of its own, so that nothing after it starts beside it.
func nextBatch(due []*upgrade, size int) []*upgrade {
	if at := slices.IndexFunc(due, (*upgrade).loses); at >= 0 {
		size = min(size, max(at, 1))
	}
	return due[:min(size, len(due))]
}

func (a *app) applyBatch(ctx context.Context, batch []*upgrade, how pace, done, total int) (failure error) {
	current, err := a.currentVersions(ctx)
	if err != nil {
		return err
	}
	var submissions []*client.Submission
	for _, u := range batch {
		if !u.adopted && current[u.blueprint].Digest != u.To {
			failure = resource.Errorf(client.CodeConflict,
				"The version that was planned for %s is no longer the current one.", u.Name).WithHint("Start the rollout again.")
			break
		}
		// A loss that the preview did not show still stops for confirmation.
		request := u.request
		request.Action, request.AllowReplace = client.Apply, how.allowReplace && u.loses()
		submission, err := a.api.Submit(ctx, request)
		if err != nil {
			u.Result, u.Error = string(client.RunFailed), explain(ctx, err).problem
			failure = fmt.Errorf("%s: %w", u.Name, err)
			break
		}
		submissions = append(submissions, submission)
	}
	for i, submission := range submissions {
		a.log.write(a.log.paint(dim, fmt.Sprintf("\n[%d/%d] ", done+i+1, total)))
		failure = cmp.Or(failure, a.followUpgrade(ctx, batch[i], submission))
	}
	return failure
}

func (a *app) followUpgrade(ctx context.Context, u *upgrade, submission *client.Submission) error {
	w := a.watch(submission.Run)
	if u.Plan != nil {
		w.digest = u.Plan.Digest
	}
	err := a.settle(ctx, submission, w)
	u.Result, u.RunID, u.Error, u.PullRequestURL = string(
		w.run.Status,
	), w.run.ID, (*resource.Error)(w.run.Error), submission.PullRequestURL
	if err != nil || w.run.Status != client.RunSucceeded {
		return cmp.Or(err, verdict(w.run))
	}
	u.Result = upgraded
	if u.PullRequestURL != "" {
		u.Result = proposed
	}
	return nil
}
