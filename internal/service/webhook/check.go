package webhook

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/service/access"
)

// behind is the age at which a backlog is worth a word, even if the receiver takes other events.
const behind = 15 * time.Minute

// Check is for rigger doctor. It goes by the latest attempts, and posts nothing.
func (s *Sender) Check(ctx context.Context) (string, error) {
	if len(s.Config.Webhooks) == 0 {
		return "none is configured", nil
	}
	list, err := s.List(ctx, access.System("doctor"))
	if err != nil {
		return "", &probe.Warning{Message: "The database did not say how they are doing.", Hint: "Mend the database first."}
	}
	var sound, troubles []string
	for _, w := range list {
		switch {
		case w.Failure != "":
			troubles = append(troubles, fmt.Sprintf("%s is failing, with a backlog of %d. %s", w.Name, w.Backlog, w.Failure))
		case w.OldestAt != nil && time.Since(*w.OldestAt) > behind:
			troubles = append(troubles, fmt.Sprintf("%s is behind, with a backlog of %d.", w.Name, w.Backlog))
		default:
			sound = append(sound, fmt.Sprintf("%s: %d delivered, %d dropped", w.Name, w.Delivered, w.Dropped))
		}
	}
	if len(troubles) > 0 {
		return "", &probe.Warning{
			Message: strings.Join(troubles, "\n"), Hint: "Mend the receiver, and run rigger webhook test.",
		}
	}
	return strings.Join(sound, "; "), nil
}
