package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
)

const (
	// The jobs and the requests that work on repositories stay well under the database pool, as each holds a
	// connection for its lock.
	recordsAtOnce = 6
	ledgersAtOnce = 4
	recordTimeout = 3 * time.Minute
	// refusedWait spaces the tries at a repository that will take a person to mend.
	refusedWait = 15 * time.Minute
)

// recordWorker brings a repository up to date with its resource. It goes by what the database says now, not by what the
// job was queued for, so jobs may be lost, repeated or reordered.
type recordWorker struct {
	river.WorkerDefaults[store.RecordJob]
	*server
}

// Timeout leaves time to wait for another job's lock.
func (*recordWorker) Timeout(*river.Job[store.RecordJob]) time.Duration { return 2 * recordTimeout }

// Work makes one try, and schedules the next if that fails.
func (w *recordWorker) Work(ctx context.Context, job *river.Job[store.RecordJob]) error {
	return w.withLedger(ctx, job.Args.ResourceID, func(ctx context.Context, l *ledger) error {
		if l.record.DueAt == nil {
			return nil
		}
		err := l.catchUp(ctx)
		if err == nil || resource.CodeOf(err) == repo.CodeGone {
			return w.store.RecordCaughtUp(ctx, l.record)
		}
		wait := periodic.Backoff(l.record.Failures + 1)
		if limit, ok := errors.AsType[*repo.RateLimitError](err); ok {
			wait = limit.Wait
		} else if resource.IsFinal(err) {
			wait = refusedWait
		}
		w.log.Warn("a repository lags behind", "resource", l.res.Name, "retry_in", wait, "error", err)
		return w.store.PostponeRecord(ctx, l.res.ID, wait)
	})
}

// ledger is one resource's repository, held against every other writer.
type ledger struct {
	*server
	res        *resource.Resource
	record     *store.Record
	repository repo.Repository
	// looked is set once the forge has been asked for news under this hold.
	looked bool
}

// requestLedger is withLedger for a caller who waits for the answer.
func (s *server) requestLedger(ctx context.Context, resourceID string, fn func(context.Context, *ledger) error) error {
	if err := s.ledgers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.ledgers.Release(1)
	err := s.withLedger(ctx, resourceID, fn)
	if err == nil || resource.CodeOf(err) != "" || store.Unreachable(err) || store.Refused(err) {
		return err
	}
	s.log.WarnContext(ctx, "a request could not reach a repository", "resource_id", resourceID, "error", err)
	return resource.Errorf(resource.CodeUnavailable, "The forge does not answer, or limits Rigger's requests.").WithHint("Try again shortly.")
}

func (s *server) withLedger(ctx context.Context, resourceID string, fn func(context.Context, *ledger) error) error {
	res, err := s.store.Resource(ctx, resourceID)
	if err != nil {
		return err
	}
	// The lock goes by the repository's name, which a destroyed resource shares with its successor.
	return s.store.Exclusive(ctx, "repository:"+strings.ToLower(res.Repo.Name), recordTimeout, func(ctx context.Context) error {
		l := &ledger{server: s}
		// The record is read first: a change after this point raises its generation, and is not taken for recorded.
		if l.record, err = s.store.Record(ctx, resourceID); err != nil {
			return err
		}
		if l.res, err = s.store.Resource(ctx, resourceID); err != nil {
			return err
		}
		if !strings.EqualFold(l.res.Repo.Name, res.Repo.Name) {
			return errors.New("the repository got another name while its lock was awaited")
		}
		if l.record.Repository != nil {
			if err := json.Unmarshal(l.record.Repository, &l.repository); err != nil {
				return err
			}
		}
		return fn(ctx, l)
	})
}

func (l *ledger) catchUp(ctx context.Context) error {
	if l.res.RepoURL == "" {
		if created, err := l.create(ctx); err != nil || !created {
			return err
		}
	}
	if l.res.Retired() {
		if succeeded, err := l.store.Succeeded(ctx, l.res); err != nil || succeeded {
			return err
		}
	}
	// Each part goes ahead though another fails: a status that is rate-limited must not hold a merge up.
	var unseen error
	if l.record.Unread && !l.res.Retired() {
		unseen = l.look(ctx)
	}
	unreported, unfollowed := l.reportRuns(ctx), l.followPulls(ctx)
	if l.res.Retired() && resource.IsFinal(unfollowed) {
		unfollowed = nil // A last comment that the forge refuses is not worth keeping the repository open for.
	}
	if err := errors.Join(unseen, unreported, unfollowed, l.compare(ctx)); err != nil || l.res.Settled != resource.Destroyed {
		return err
	}
	return l.forge.Archive(ctx, l.repository)
}

func (l *ledger) reportRuns(ctx context.Context) error {
	reports, err := l.store.OpenReports(ctx, l.res.ID)
	for i := 0; err == nil && i < len(reports); i++ {
		err = l.report(ctx, reports[i])
	}
	return err
}

// create makes the repository that a queued create waits for. If the forge refuses, that run fails.
func (l *ledger) create(ctx context.Context) (bool, error) {
	if l.res.Status != resource.Creating && l.res.Status != resource.Adopting {
		return false, nil
	}
	run, err := l.store.Run(ctx, l.res.ActiveRunID)
	if err != nil {
		return false, err
	}
	earlier, err := l.store.Predecessors(ctx, l.res)
	if err != nil {
		return false, err
	}
	moved, err := l.move(ctx, append(earlier, l.res.ID))
	if moved {
		return false, err
	}
	if err == nil {
		l.repository, err = l.forge.Ensure(ctx, l.res.Repo, l.res.Description, l.res.ID, earlier)
	}
	if err == nil {
		l.res.Repo = resource.Repo{Owner: l.repository.Owner, Name: l.repository.Name}
		err = l.commit(ctx, run.Revision, "Create "+l.res.Name, run.Requester)
	}
	if refusal, ok := errors.AsType[*resource.Error](err); ok && !refusal.Temporary {
		return false, l.service.RepositoryRefused(ctx, run.ID, refusal)
	} else if err != nil {
		return false, err
	}
	l.res.RepoURL, l.res.CatalogURL = l.repository.URL, l.repository.CatalogURL
	return true, l.service.RepositoryReady(ctx, l.res.ID, l.res.Repo, l.res.RepoURL, l.res.CatalogURL)
}

// render returns the managed files at a revision.
func (l *ledger) render(ctx context.Context, revision int) (repo.Files, error) {
	res, err := l.service.At(ctx, l.res, revision)
	if err != nil {
		return nil, err
	}
	bp, err := l.service.Blueprint(ctx, res.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	files := repo.Render(res, res.Spec, bp, l.service.Config.Backstage.AppURL)
	if res.Settled == resource.Released {
		files.KeepIgnoring(res.Ignore, l.service.Config.AWS.IgnoreTags)
	}
	return files, nil
}

func (l *ledger) commit(ctx context.Context, revision int, message, author string) error {
	files, err := l.render(ctx, revision)
	if err != nil {
		return err
	}
	var merging bool
	if l.res.RepoURL != "" && !l.res.Retired() {
		if merging, err = l.spareValues(ctx, revision, files); err != nil {
			return err
		}
	}
	head, err := l.forge.Commit(ctx, l.repository, files, message, author)
	if err != nil {
		return err
	}
	l.record.Revision, l.record.CommitSHA, l.record.Head = revision, head, head
	if l.record.Repository, err = json.Marshal(l.repository); err != nil {
		return err
	}
	return l.saveComparison(ctx, merging, nil)
}

// report commits a run's inputs once it has begun to apply them, so that a rejected or previewed change leaves no
// commit, and shows the run's status on the commit that it belongs to.
func (l *ledger) report(ctx context.Context, r *store.Report) error {
	var err error
	switch {
	case r.Action == resource.Release && r.Status == resource.RunSucceeded:
		if l.res.Settled != resource.Released {
			return nil // It ended after the resource was read, and has queued the job that will report it.
		}
		err = l.commit(ctx, r.Revision, "Release "+l.res.Name+" from Rigger", r.Requester)
	case r.Action.CarriesSpec() && r.AppliedAt != nil && r.Revision != l.record.Revision:
		err = l.commit(ctx, r.Revision, fmt.Sprintf("Update %s to revision %d", l.res.Name, r.Revision), r.Requester)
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
		if err := l.forge.SetStatus(ctx, l.repository, r.CommitSHA, repo.Success, "Superseded by a later revision", l.runURL(r.ID)); err != nil {
			return err
		}
	}
	if err := l.forge.SetStatus(ctx, l.repository, l.record.CommitSHA, state, description, l.runURL(r.ID)); err != nil {
		return err
	}
	r.Reported, r.CommitSHA = string(state), l.record.CommitSHA
	return l.store.SaveReport(ctx, r)
}

func commitStatus(run *resource.Run) (repo.State, string) {
	switch run.Status {
	case resource.RunSucceeded:
		return repo.Success, fmt.Sprintf("The %s succeeded", run.Action)
	case resource.RunFailed:
		return repo.Failure, fmt.Sprintf("The %s failed: %s", run.Action, run.Error.Message)
	case resource.RunCancelled:
		return repo.Errored, fmt.Sprintf("The %s was cancelled", run.Action)
	}
	return repo.Pending, fmt.Sprintf("The %s is under way", run.Action)
}

// runURL is a run's page in the portal, or "" if there is no portal.
func (s *server) runURL(runID string) string {
	if app := s.service.Config.Backstage.AppURL; app != "" {
		return app + service.RunPath(runID)
	}
	return ""
}
