package record

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// announce brings a pull request's comment and commit status up to date, and calls the forge only for a change.
func (l *ledger) announce(ctx context.Context, pull *store.Pull) error {
	run, err := l.runOf(ctx, pull)
	if err != nil {
		return err
	}
	notice, err := l.notice(pull, run)
	if err != nil {
		return err
	}
	if run != nil {
		notice.RunURL = l.runURL(run.ID)
	}
	// A first comment notifies people, so it waits until there is something to read.
	news := pull.Fault != nil || pull.Edit != nil && (pull.Merged() || notice.State != repo.Pending)
	if body := notice.Markdown(); (news || pull.Commented != "") && digest(body) != pull.Commented {
		if err := l.forge.Comment(ctx, l.repository, pull.Number, body); err != nil {
			return err
		}
		pull.Commented = digest(body)
		if err := l.store.SavePull(ctx, pull); err != nil {
			return err
		}
	}
	mark := digest(pull.HeadSHA, notice.State, notice.Description(), notice.RunURL)
	if mark != pull.Marked && l.mark(ctx, pull.HeadSHA, notice.State, notice.Description(), notice.RunURL) {
		pull.Marked = mark
	}
	// A merge whose run did not succeed is followed for as long as a retry could stand for it.
	pull.Done = pull.Merged() && !pull.Waiting() && pull.Marked == mark &&
		(run == nil ||
			run.Status.Finished() && (run.Revision <= l.record.Revision && run.Revision <= l.res.Revision || l.res.Retired()))
	return l.store.SavePull(ctx, pull)
}

func digest(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}

// notice says where a pull request stands. run is nil if it has none.
func (l *ledger) notice(pull *store.Pull, run *resource.Run) (repo.Notice, error) {
	switch objection := pull.Objection(); {
	case objection != nil && pull.Merged():
		notice := repo.Notice{
			State: repo.Failure, Headline: "Merged, but nothing was run", Reasons: []string{objection.Error()},
		}
		if !l.res.Retired() {
			notice.Advice = "An owner can restore the repository on the resource's page, or with `rigger repo restore`."
		}
		return notice, nil
	case objection != nil:
		return wouldNotApply(objection), nil
	case pull.Edit == nil:
		return repo.Notice{State: repo.Success, Headline: "Nothing that Rigger manages is changed"}, nil
	case pull.Merged():
		return mergeNotice(run), nil
	case run == nil || !run.Status.Finished():
		return repo.Notice{
			State: repo.Pending, Headline: "Planning", Advice: "The plan will appear here, after any other run of the resource.",
		}, nil
	case run.Status == resource.RunFailed:
		return repo.Notice{
			State: repo.Failure, Headline: "The plan failed", Reasons: []string{run.PublicError().Error()}, Plan: run.Plan,
			Advice: "Push a commit, or retry the run, to plan again.",
		}, nil
	case run.Status == resource.RunCancelled:
		return repo.Notice{
			State: repo.Errored, Headline: "The plan was cancelled", Advice: "Push a commit, or retry the run, to plan again.",
		}, nil
	}
	notice := repo.Notice{
		State: repo.Success, Headline: "Ready to merge", Plan: run.Plan,
		Advice: fmt.Sprintf("This is applied when `%s` or an administrator merges it.", l.res.Owner),
	}
	approval, err := resource.Gate(l.res, run, run.Plan, run.Plan.Reviews)
	if resource.IsFinal(err) {
		return wouldNotApply(err), nil
	}
	if approval != nil {
		notice.Headline, notice.Reasons = fmt.Sprintf("Will need a %s after the merge", approval.Kind), approval.Reasons
		notice.Advice = fmt.Sprintf("When `%s` or an administrator merges this, the run waits for %s.",
			l.res.Owner, awaited(approval))
	}
	return notice, err
}

// awaited says whom a merge's run waits for.
func awaited(approval *resource.Approval) string {
	people := 1
	for _, part := range approval.Reviews {
		people = max(people, part.Quorum())
	}
	switch {
	case approval.Kind == resource.Confirmation:
		return "an owner to confirm it"
	case people > 1:
		return fmt.Sprintf("%d approvers other than whoever merged", people)
	}
	return "an approver other than whoever merged"
}

func wouldNotApply(reason error) repo.Notice {
	return repo.Notice{
		State: repo.Failure, Headline: "This cannot be applied", Reasons: []string{reason.Error()},
		Advice: "Nothing was executed, and merging it as it is would execute nothing.",
	}
}

func mergeNotice(run *resource.Run) repo.Notice {
	if run == nil {
		return repo.Notice{
			State: repo.Pending, Headline: "Merged, and waiting for its turn",
			Advice: "It is applied when the resource's current run has ended.",
		}
	}
	notice := repo.Notice{State: repo.Pending, Plan: run.Plan}
	switch run.Status {
	case resource.RunSucceeded:
		notice.State, notice.Headline = repo.Success, "Applied"
		notice.Advice = fmt.Sprintf("The resource is at revision %d, as merged by `%s`.", run.Revision, run.Requester)
	case resource.RunWaiting:
		notice.Headline, notice.Reasons = fmt.Sprintf("Merged, and waiting for a %s", run.Approval.Kind), run.Approval.Reasons
		notice.Advice = fmt.Sprintf("The run waits for %s.", awaited(run.Approval))
	case resource.RunFailed, resource.RunCancelled:
		notice.State, notice.Headline, notice.Advice = repo.Failure, "Merged, but not applied", "An owner can retry the run."
		if run.AppliedAt != nil {
			notice.Headline = "Merged, but the apply did not finish"
		}
		notice.Reasons = []string{"The run was cancelled."}
		if run.Error != nil {
			notice.Reasons = []string{run.PublicError().Error()}
		}
	default:
		// Without the plan, which comes and goes with attempts, the comment is written once for the whole run.
		notice.Headline, notice.Plan = "Merged, and being applied", nil
	}
	return notice
}
