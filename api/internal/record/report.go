package record

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/notice"
	"github.com/rigger/rigger/internal/store"
)

func (l *ledger) reportRuns(ctx context.Context) error {
	reports, err := l.store.OpenReports(ctx, l.res.ID)
	for i := 0; err == nil && i < len(reports); i++ {
		err = l.report(ctx, reports[i], i < len(reports)-1 || l.res.Retired())
	}
	return err
}

// report commits a run's inputs once it has begun to apply them, so that a rejected or previewed change leaves no
// commit, and shows the run's status on the commit that it belongs to. A run that is overtaken, by a later one or by
// the resource's end, goes without its status rather than wait: reporting it again would commit over what came later.
func (l *ledger) report(ctx context.Context, r *store.Report, overtaken bool) error {
	var err error
	switch {
	case r.Action == resource.Release && r.Status == resource.RunSucceeded:
		if l.res.Settled != resource.Released {
			return nil // It ended after the resource was read, and has queued the job that will report it.
		}
		err = l.commit(ctx, r.Revision, "Release "+l.res.Name+" from Rigger", r.Requester)
	case takenBack(&r.Run):
		err = l.takeBack(ctx, r)
	case r.Action.CarriesSpec() && r.AppliedAt != nil && r.Revision != l.record.Revision:
		err = l.commit(ctx, r.Revision, fmt.Sprintf("Update %s to revision %d", l.res.Name, r.Revision), r.Requester)
	case r.Action.CarriesSpec() && r.AppliedAt != nil && len(l.record.Providers.ChangesTo(l.res.Providers)) > 0:
		err = l.commit(ctx, r.Revision, "Hold "+l.res.Name+" to "+l.res.Providers.String(), r.Requester)
	}
	if err != nil {
		return err
	}
	state, description := commitStatus(&r.Run)
	if string(state) == r.Reported && r.CommitSHA == l.record.CommitSHA {
		return nil
	}
	// The commit that the run started from must not stay pending for ever.
	if r.CommitSHA != "" && r.CommitSHA != l.record.CommitSHA {
		left, why := repo.Success, "Superseded by a later revision"
		if takenBack(&r.Run) {
			left, why = state, description
		}
		l.mark(ctx, r.CommitSHA, left, why, l.runURL(r.ID))
	}
	if !l.mark(ctx, l.record.CommitSHA, state, description, l.runURL(r.ID)) && !overtaken {
		return nil
	}
	r.Reported, r.CommitSHA = string(state), l.record.CommitSHA
	return l.store.SaveReport(ctx, r)
}

// takenBack holds for a run that ended early and left nothing changed, so that its inputs must leave the repository.
// Those of a merge that failed stay for its retry, as its pull request says.
func takenBack(run *resource.Run) bool {
	failed := run.Status == resource.RunFailed && run.Options.PullRequest == 0
	return run.Action.CarriesSpec() && run.Undone && (failed || run.Status == resource.RunCancelled)
}

// takeBack returns the repository to what it held before a run.
func (l *ledger) takeBack(ctx context.Context, r *store.Report) error {
	before, err := l.store.RevisionBefore(ctx, &r.Run)
	if err != nil || before == 0 || before == r.Revision || l.record.Revision != r.Revision {
		return err
	}
	message := fmt.Sprintf("Return %s to revision %d, as revision %d was not applied", l.res.Name, before, r.Revision)
	return l.commit(ctx, before, message, cmp.Or(r.CancelledBy, r.Requester))
}

// mark sets a commit status, and reports whether that is dealt with. After a failure that may pass, the rest of the
// work goes on without statuses, and catchUp asks for another try at its end.
func (l *ledger) mark(ctx context.Context, sha string, state repo.State, description, link string) bool {
	if l.unmarked != nil {
		return false
	}
	err := l.forge.SetStatus(ctx, l.repository, sha, state, description, link)
	if resource.CodeOf(err) == repo.CodeStatusRefused {
		l.log.Warn("a commit goes without its status", "resource", l.res.Name, "error", err)
		return true
	}
	l.unmarked = err
	return err == nil
}

func commitStatus(run *resource.Run) (repo.State, string) {
	switch run.Status {
	case resource.RunSucceeded:
		return repo.Success, fmt.Sprintf("The %s succeeded", run.Action)
	case resource.RunFailed:
		return repo.Failure, fmt.Sprintf("The %s failed: %s", run.Action, run.PublicError().Message)
	case resource.RunCancelled:
		if run.Error != nil && run.Error.Code == resource.CodeRejected {
			return repo.Errored, fmt.Sprintf("The %s was rejected", run.Action)
		}
		if run.AppliedAt != nil && !run.Undone {
			return repo.Errored, fmt.Sprintf("The %s was cancelled, and may be done in part", run.Action)
		}
		return repo.Errored, fmt.Sprintf("The %s was cancelled", run.Action)
	}
	return repo.Pending, fmt.Sprintf("The %s waits or is under way", run.Action)
}

// runURL is a run's page in the portal, or "" if there is no portal.
func (k *Keeper) runURL(runID string) string {
	if app := k.service.Config.Backstage.AppURL; app != "" {
		return app + notice.RunPath(runID)
	}
	return ""
}
