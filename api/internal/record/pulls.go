package record

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

const (
	// mergeOverlap is how far before the latest known merge the next listing starts, as a forge may list merges late.
	mergeOverlap = time.Hour
	// maxOpenPulls bounds the plans and the calls to the forge that one repository can cause. The oldest go first.
	maxOpenPulls = 20 // Limit: open pull requests followed in a repository, oldest first.
	// codeManagedFile means that a pull request changes more than values. Next step: change only terraform.tfvars.
	codeManagedFile = "managed_file"
)

// look notes where the default branch is, and which pull requests are open or newly merged.
func (l *ledger) look(ctx context.Context) error {
	if l.looked {
		return nil
	}
	glance, err := l.forge.Glance(ctx, l.repository)
	if glance.Archived && l.res.RepoState == "" {
		err = l.examine(ctx)
	}
	if err == nil && glance.Pulls {
		err = l.listPulls(ctx)
	}
	if err != nil {
		return err
	}
	l.looked, l.record.Head = true, glance.Head
	return l.store.SaveRecord(ctx, l.record)
}

func (l *ledger) listPulls(ctx context.Context) error {
	// What was merged before the resource began belongs to an earlier user of the repository.
	since := l.res.CreatedAt
	latest, err := l.store.LatestMerge(ctx, l.res.ID)
	if err != nil {
		return err
	}
	if latest != nil && latest.Add(-mergeOverlap).After(since) {
		since = latest.Add(-mergeOverlap)
	}
	listed, err := l.forge.PullRequests(ctx, l.repository, since)
	if err != nil {
		return err
	}
	var open []int
	for _, found := range listed {
		if !found.IntoDefault || found.Open && len(open) == maxOpenPulls {
			continue
		}
		if found.Open {
			open = append(open, found.Number)
		}
		pull, err := l.notePull(ctx, found)
		if err == nil {
			err = l.store.SavePull(ctx, pull)
		}
		if err != nil {
			return err
		}
	}
	return l.store.ClosePulls(ctx, l.res.ID, open)
}

// notePull returns what is known of a pull request, with the forge's latest word on it. A merge is noted only once.
func (l *ledger) notePull(ctx context.Context, found repo.PullRequest) (*store.Pull, error) {
	pull, err := l.store.Pull(ctx, l.res.ID, found.Number)
	if errors.Is(err, store.ErrNotFound) {
		pull, err = &store.Pull{ID: uuid.NewString(), ResourceID: l.res.ID, Number: found.Number}, nil
	}
	if err != nil || pull.Merged() {
		return pull, err
	}
	if found.HeadSHA != pull.HeadSHA || found.Merged {
		pull.Read, pull.Edit, pull.Fault, pull.Refusal, pull.Proposal = false, nil, nil, nil, ""
	}
	if found.Merged {
		pull.MergedBy, pull.MergedAt, pull.RunID = found.MergedBy, &found.MergedAt, ""
	}
	pull.URL, pull.HeadSHA, pull.Done = found.URL, found.HeadSHA, false
	return pull, nil
}

// followPulls takes each live pull request as far as it can go now, and says on it where it stands.
func (l *ledger) followPulls(ctx context.Context) error {
	pulls, err := l.store.LivePulls(ctx, l.res.ID)
	problems := []error{err}
	// Merges come first and in order. Nothing overtakes one that waits.
	mayStart := true
	for _, pull := range pulls {
		if l.res.Retired() && !pull.Merged() {
			pull.Done = true
			problems = append(problems, l.store.SavePull(ctx, pull))
			continue
		}
		err := l.advance(ctx, pull, mayStart)
		if err == nil {
			err = l.announce(ctx, pull)
		}
		problems = append(problems, err)
		mayStart = mayStart && (!pull.Merged() || !pull.Waiting())
	}
	return errors.Join(problems...)
}

func (l *ledger) advance(ctx context.Context, pull *store.Pull, mayStart bool) error {
	if !pull.Read {
		if err := l.readPull(ctx, pull); err != nil {
			return err
		}
	}
	if !pull.Merged() && pull.Edit != nil && !pull.Waiting() {
		run, err := l.runOf(ctx, pull)
		if err != nil {
			return err
		}
		if displaced := run != nil && run.Error != nil && run.Error.Code == resource.CodeSuperseded; displaced ||
			pull.Basis != l.res.Revision {
			pull.RunID, pull.Refusal = "", nil
			if err := l.store.SavePull(ctx, pull); err != nil {
				return err
			}
		}
	}
	if !mayStart || !pull.Waiting() {
		return nil
	}
	return l.service.Repositories.StartPull(ctx, l.res, pull)
}

// runOf returns nil for a pull request that has no run.
func (l *ledger) runOf(ctx context.Context, pull *store.Pull) (*resource.Run, error) {
	if pull.RunID == "" {
		return nil, nil
	}
	return l.store.PullRun(ctx, pull)
}

// readPull works out what a pull request changes. A plan that still shows just that is kept.
func (l *ledger) readPull(ctx context.Context, pull *store.Pull) error {
	read := *pull
	read.Fault = nil
	var err error
	read.Edit, err = l.readEdit(ctx, &read)
	if faultOfContent(err) {
		read.Fault, _ = errors.AsType[*resource.Error](err)
	} else if err != nil {
		return err
	}
	if current, err := l.planShows(ctx, &read); err != nil {
		return err
	} else if !current {
		read.RunID = ""
	}
	read.Read = true
	if err := l.service.Repositories.SavePull(ctx, l.res, &read); err != nil {
		return err
	}
	*pull = read
	return nil
}

// faultOfContent tells what is wrong with a commit from what is wrong with the forge.
func faultOfContent(err error) bool {
	return slices.Contains([]string{
		codeManagedFile, resource.CodeInvalid, resource.CodeNotFound, repo.CodeTooLarge,
	}, resource.CodeOf(err))
}

// planShows reports whether the pull request has a run that did not fail and whose inputs are what its edit gives.
func (l *ledger) planShows(ctx context.Context, pull *store.Pull) (bool, error) {
	run, err := l.runOf(ctx, pull)
	if err != nil || run == nil || pull.Edit == nil ||
		run.Status == resource.RunFailed || run.Status == resource.RunCancelled {
		return false, err
	}
	planned, err := l.service.Ledger.At(ctx, l.service.Store.Queries, l.res, run.Revision)
	if err != nil {
		return false, err
	}
	return l.service.Repositories.Yields(ctx, l.res, pull.Edit, planned.Spec)
}

// readEdit returns nil for a pull request that leaves the values alone.
func (l *ledger) readEdit(ctx context.Context, pull *store.Pull) (*resource.Edit, error) {
	base, head, err := l.forge.Span(ctx, l.repository, pull.Number)
	if err != nil {
		return nil, err
	}
	if pull.Merged() {
		pull.HeadSHA = head
	}
	changed, err := l.forge.ChangedFiles(ctx, l.repository, repo.PullRequest{Number: pull.Number, HeadSHA: pull.HeadSHA})
	if err != nil {
		return nil, err
	}
	managed, err := l.render(ctx, l.record.Revision)
	if err != nil {
		return nil, err
	}
	if others := managed.Guarded(changed); len(others) > 0 {
		return nil, resource.Errorf(codeManagedFile, "The pull request changes %.300s.", strings.Join(others, ", ")).
			WithHint("Rigger takes only the values in %s from a repository; the code comes from the blueprint.", repo.ValuesFile)
	}
	if !slices.Contains(changed, repo.ValuesFile) {
		return nil, nil
	}
	after, err := l.forge.ReadFile(ctx, l.repository, pull.HeadSHA, repo.ValuesFile)
	if err != nil {
		return nil, err
	}
	before, err := l.forge.ReadFile(ctx, l.repository, base, repo.ValuesFile)
	if err != nil && !faultOfContent(err) {
		return nil, err
	}
	return l.parseEdit(ctx, l.res, before, after)
}

func (l *ledger) parseEdit(ctx context.Context, res *resource.Resource, before, after []byte) (*resource.Edit, error) {
	bp, err := l.service.Catalog.Blueprint(ctx, res.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	bp = bp.WithSensitive(res.SensitiveInputs)
	return bp.ReadEdit(before, after, res.Inputs, blueprint.ReservedOf(res, res.Spec))
}
