package repo

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
)

const (
	// callTimeout bounds one method of Forge, retries and waits included.
	callTimeout = 2 * time.Minute
	// maxFaults is how many passing faults a method meets before it leaves the waiting to its caller.
	maxFaults = 3
	// propagation is how long after its creation a repository may still answer 404 or 409.
	propagation = 30 * time.Second
)

// errUnsettled marks an outcome that is expected to change in a moment. It is retried until callTimeout.
var errUnsettled = errors.New("the repository is still changing")

// attempt runs the whole of op again after a passing fault, so op must first look at what an earlier try achieved.
// The activity completes the sentence "The forge did not let Rigger ...".
func attempt[T any](ctx context.Context, activity string, op func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	faults := 0
	for tries := 1; ; tries++ {
		result, err := op(ctx)
		if err == nil {
			return result, nil
		}
		err = explain(activity, err)
		if !errors.Is(err, errUnsettled) {
			faults++
		}
		_, limited := errors.AsType[*RateLimitError](err)
		if limited || resource.IsFinal(err) || faults == maxFaults || periodic.Eager.Sleep(ctx, tries) != nil {
			var none T
			return none, err
		}
	}
}

// do is attempt for work that has no result.
func do(ctx context.Context, activity string, op func(context.Context) error) error {
	_, err := attempt(ctx, activity, func(ctx context.Context) (struct{}, error) { return struct{}{}, op(ctx) })
	return err
}

// within is attempt for work inside a repository. It hands op the repository as it is now, which may have been renamed
// or given another default branch, and never a stranger's repository that has taken its name.
func within[T any](ctx context.Context, f *Forge, repo Repository, activity string, op func(
	context.Context, Repository,
) (T, error)) (T, error) {
	return attempt(ctx, activity+" "+repo.String(), func(ctx context.Context) (result T, err error) {
		now, err := f.refresh(ctx, repo)
		missing := hasStatus(err, http.StatusNotFound)
		if err == nil {
			result, err = op(ctx, now)
		}
		switch {
		case hasStatus(err, http.StatusNotFound, http.StatusConflict) && time.Since(repo.CreatedAt) < propagation:
			return result, errUnsettled
		case missing:
			return result, gone(repo)
		}
		return result, err
	})
}
