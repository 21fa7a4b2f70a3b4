package lease

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

const (
	// repositoryPatience is how long a create that has planned keeps its place. After that it waits in the queue.
	repositoryPatience = 15 * time.Second
	// repositoryPause is how often it looks for itself, in case a notification is lost.
	repositoryPause = time.Second
)

// Ahead reports whether the run is a create that is not yet known to have its repository.
func (t *Tenure) Ahead() bool { return t.ahead }

// AwaitRepository holds up a create that had a head start. Such a run is neither judged nor failed before its
// repository is ready, since people look for both outcomes in the catalog.
func (t *Tenure) AwaitRepository(ctx context.Context) error {
	if t.recorded.Load() {
		t.ahead = false
	}
	for deadline := time.Now().Add(repositoryPatience); t.ahead; {
		standing, err := t.lessor.Renew(ctx, t.Lease)
		if err != nil {
			return err
		}
		if standing.Recorded {
			t.ahead = false
			break
		}
		if time.Now().After(deadline) {
			late := resource.Errorf(resource.CodeUnavailable, "The repository is not ready, so the run waits for it.")
			late.Temporary = true
			return late
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-t.news:
		case <-time.After(repositoryPause):
		}
	}
	return nil
}
