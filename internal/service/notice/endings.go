package notice

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// ViaExpiry marks the destroy that an expiry starts.
const ViaExpiry = "expiry"

// changeTopic is that of the news of what someone else has done to an owner's resource.
const changeTopic = "change"

func nameOf(user string) string { return strings.TrimPrefix(user, "user:default/") }

// unaware returns the owners, both of them in a transfer, who did not ask for a run themselves. A schedule, a revert of
// drift and a followed reference are the owner's standing orders, and the last two have their own news.
func unaware(run *resource.Run) []string {
	if run.Caller == nil || run.Requester == resource.System && run.Via != ViaExpiry {
		return nil
	}
	return slices.DeleteFunc([]string{run.Owner, run.Options.From}, func(owner string) bool {
		return owner == "" || run.Caller.Is(owner)
	})
}

// endNews returns what an owner is to hear of a run that has just ended, or nil. told says that the end of its wait has
// been announced.
func endNews(res *resource.Resource, run *resource.Run, told bool) *resource.Notification {
	news := &resource.Notification{
		Recipients: unaware(run), Topic: changeTopic, Severity: "normal", Link: RunPath(run.ID),
		Scope: fmt.Sprintf("%s/%s/%d", run.ID, run.Status, run.Attempt),
	}
	switch {
	case run.Status == resource.RunSucceeded:
		if len(news.Recipients) == 0 || changedNothing(run) {
			return nil
		}
		wordSuccess(news, res, run)
	case run.Status == resource.RunFailed && !told && !res.OnlyPreviewed(run):
		news.Recipients, news.Topic, news.Severity = []string{res.Owner}, "failure", "high"
		news.Title, news.Description = subject(run)+" failed", endingOf(res, run)
		if slices.Contains(unaware(run), res.Owner) {
			news.Description += " " + nameOf(run.Requester) + " asked for it."
		}
	case run.Status == resource.RunCancelled && !told && cancelConcernsOwner(run):
		news.Recipients, news.Severity = []string{res.Owner}, "high"
		news.Title = subject(run) + " was cancelled by " + nameOf(run.CancelledBy)
		news.Description = strings.TrimSpace(endingOf(res, run) + " " + run.CancelComment)
	default:
		return nil
	}
	return news
}

func changedNothing(run *resource.Run) bool {
	return run.Action == resource.Apply && run.Plan != nil && run.Plan.Empty() && len(run.Asks) == 0 &&
		run.Options.From == "" && run.Title == resource.AppliedAgain
}

// cancelConcernsOwner holds if another person stopped the owner's run, or if anyone else's had begun to change things.
func cancelConcernsOwner(run *resource.Run) bool {
	if len(unaware(run)) > 0 {
		return run.AppliedAt != nil
	}
	return run.CancelledBy != resource.System && run.CancelledBy != run.Requester
}

func endingOf(res *resource.Resource, run *resource.Run) string {
	switch {
	case res.Error != nil && res.Error.RunID == run.ID:
		return res.Error.Error()
	case run.Error != nil:
		return run.Error.Error()
	}
	return "It changed nothing."
}

func wordSuccess(news *resource.Notification, res *resource.Resource, run *resource.Run) {
	sentences := slices.Clone(run.Asks)
	if run.Plan != nil && !run.Plan.Empty() {
		sentences = append(sentences, "Its plan had "+run.Plan.Totals())
	}
	who := nameOf(run.Requester)
	news.Title = subject(run) + " was done by " + who
	switch {
	case run.Via == ViaExpiry:
		news.Title, news.Topic = res.Name+" has expired and was destroyed", "expiry"
	case run.Action == resource.Destroy:
		news.Title = res.Name + " was destroyed by " + who
	}
	if run.Action.Retires() {
		news.Severity = "high"
	}
	news.Description = strings.Join(append(sentences, "The run has the details."), " ")
}

// TellOwner has the owner of a resource hear of a change that needed no run, unless the caller is that owner.
func (s *Sender) TellOwner(
	ctx context.Context, tx *store.Tx, caller resource.Caller, res *resource.Resource, what, detail string,
) error {
	if caller.Is(res.Owner) {
		return s.Tell(ctx, tx, res, nil)
	}
	return s.Tell(ctx, tx, res, &resource.Notification{
		Topic: changeTopic,
		Title: fmt.Sprintf("%s: %s %s", res.Name, nameOf(caller.User), what), Description: detail,
		Scope: res.ID + "/change/" + uuid.NewString(),
	})
}
