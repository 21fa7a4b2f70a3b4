package record

import (
	"context"
	"fmt"
	"slices"

	"github.com/rigger/rigger/api/internal/repo"
)

// maxDiffering bounds the paths that a resource lists as differing.
const maxDiffering = 50

// compare notes which managed files on the default branch are not what Rigger last recorded.
func (l *ledger) compare(ctx context.Context) error {
	if l.res.Retired() || l.record.Head == "" {
		return nil
	}
	merging, err := l.merging(ctx, l.record.Revision)
	if err != nil || l.record.Compared == l.comparison(merging) {
		return err
	}
	files, err := l.render(ctx, l.record.Revision)
	if err != nil {
		return err
	}
	paths, err := l.forge.Differs(ctx, l.repository, l.record.Head, files)
	if err != nil {
		return err
	}
	if i := slices.Index(paths, repo.ValuesFile); i >= 0 {
		values, err := l.acceptableValues(ctx, l.record.Revision, merging)
		if err != nil {
			return err
		}
		if values != nil {
			paths = slices.Delete(paths, i, i+1)
		}
	}
	return l.saveComparison(ctx, merging, paths[:min(len(paths), maxDiffering)])
}

// comparison names all that the result of compare depends on.
func (l *ledger) comparison(merging bool) string {
	return fmt.Sprintf("%s/%d/%t", l.record.Head, l.record.Revision, merging)
}

func (l *ledger) saveComparison(ctx context.Context, merging bool, paths []string) error {
	if !slices.Equal(paths, l.res.RepoDiffers) {
		if err := l.service.Repositories.RepositoryDiffers(ctx, l.res.ID, paths); err != nil {
			return err
		}
		l.res.RepoDiffers = paths
	}
	l.record.Compared = l.comparison(merging)
	return l.store.SaveRecord(ctx, l.record)
}

// merging reports whether a merge has put values in the repository that are on their way to a later revision.
func (l *ledger) merging(ctx context.Context, revision int) (bool, error) {
	pulls, err := l.store.LivePulls(ctx, l.res.ID)
	if err != nil {
		return false, err
	}
	for _, pull := range pulls {
		if !pull.Merged() {
			continue
		}
		run, err := l.runOf(ctx, pull)
		if err != nil {
			return false, err
		}
		if pull.Waiting() || run != nil && run.Revision > revision && !run.Status.Finished() {
			return true, nil
		}
		if run != nil && run.Revision > revision && run.AppliedAt != nil && !takenBack(run) {
			// A merge that failed half way is on its way no more once a later run has gone back to an earlier revision.
			if begun, err := l.store.LastBegun(ctx, l.res.ID); err != nil || begun >= run.Revision {
				return err == nil, err
			}
		}
	}
	return false, nil
}

// acceptableValues returns the values file on the default branch if a merge accounts for it, or if it means the same
// as Rigger's own at a revision. Otherwise it returns nil.
func (l *ledger) acceptableValues(ctx context.Context, revision int, merging bool) ([]byte, error) {
	values, err := l.forge.ReadFile(ctx, l.repository, l.record.Head, repo.ValuesFile)
	if faultOfContent(err) {
		return nil, nil
	} else if err != nil || merging {
		return values, err
	}
	res, err := l.service.Ledger.At(ctx, l.service.Store.Queries, l.res, revision)
	if err != nil {
		return nil, err
	}
	edit, err := l.parseEdit(ctx, res, nil, values)
	if faultOfContent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if same, err := l.service.Repositories.Yields(ctx, res, edit, res.Spec); !same {
		return nil, err
	}
	return values, nil
}

// spareValues keeps a commit of files from undoing a merge that waits, or the layout and comments of one that has been
// applied. It reports whether a merge waits.
func (l *ledger) spareValues(ctx context.Context, revision int, files repo.Files) (merging bool, err error) {
	// A repository with too many pull requests to list is still recorded.
	if err := l.look(ctx); err != nil && !faultOfContent(err) {
		return false, err
	}
	merging, err = l.merging(ctx, revision)
	if err != nil {
		return false, err
	}
	values, err := l.acceptableValues(ctx, revision, merging)
	if values != nil {
		files[repo.ValuesFile] = values
	}
	return merging, err
}
