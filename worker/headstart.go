package worker

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
)

const (
	// repositoryPatience is how long a create that has planned keeps its place. After that it waits in the queue.
	repositoryPatience = 15 * time.Second
	repositoryPause    = 20 * time.Millisecond
)

// awaitRepository holds up a create that had a head start. Such a run is neither judged nor failed before its repository
// is ready, since people look for both outcomes in the catalog.
func (j *job) awaitRepository(ctx context.Context) error {
	for deadline := time.Now().Add(repositoryPatience); j.ahead; {
		res, err := j.service.Store.Resource(ctx, j.run.ResourceID)
		if err != nil {
			return err
		}
		if j.ahead = j.run.AwaitsRepository(res); !j.ahead {
			break
		}
		if time.Now().After(deadline) {
			late := resource.Errorf(resource.CodeUnavailable, "The repository is not ready, so the run waits for it.")
			late.Temporary = true
			return late
		}
		if periodic.Sleep(ctx, repositoryPause) != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}
