package bulk

import (
	"context"
	"fmt"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// refuseRival refuses a claim of which an unfinished batch has a part, and says what can be done about that batch.
func refuseRival(ctx context.Context, q store.Queries, claim store.Claim) error {
	rival, err := q.Rival(ctx, claim)
	if rival == nil {
		return err
	}
	standing, steps := "is still "+string(rival.Status), []string{"Follow it: rigger batch follow " + rival.ID}
	switch rival.Status {
	case resource.BatchWaiting:
		standing, steps = "awaits approval", []string{"Approve it: rigger approve " + rival.ID}
	case resource.BatchPaused:
		steps = []string{"Resume it: rigger batch resume " + rival.ID}
	case resource.BatchStopped:
		standing, steps = "has stopped at "+resource.Few(rival.Broken), resource.Resumptions(rival.ID, rival.Broken)
	}
	steps = append(steps, "Cancel it: rigger batch cancel "+rival.ID)
	message := fmt.Sprintf("Batch %s (%s, by %s) is in the way: it %s.", rival.ID, rival.Title, rival.Requester, standing)
	return &resource.Error{
		Code: resource.CodeConflict, Message: message, Hint: strings.Join(steps, "\n"), BatchID: rival.ID,
	}
}

// maxRivalsWoken bounds a request's work. The sweep sees to any others within seconds.
const maxRivalsWoken = 20

// wakeRivals has the rollouts that rest look at their versions, so that one whose version has just been retired or
// followed by another is not in the way of the next.
func (s *Desk) wakeRivals(ctx context.Context, asked Request) error {
	if asked.Rollout == nil {
		return nil
	}
	for _, status := range []resource.BatchStatus{resource.BatchStopped, resource.BatchWaiting, resource.BatchPaused} {
		filter := store.BatchFilter{Kind: resource.BatchRollout, Statuses: []string{string(status)}}
		resting, err := s.Store.Batches(ctx, filter, store.Paging{Limit: maxRivalsWoken})
		if err != nil {
			return err
		}
		for _, rival := range resting.Items {
			if err := s.Batches.Advance(ctx, rival.ID); err != nil {
				return err
			}
		}
	}
	return nil
}
