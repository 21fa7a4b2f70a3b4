package forecast

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
)

// summarize puts a forecast into sentences: what happens, what it costs, and who must agree. kind is the blueprint's
// title.
func summarize(
	f *resource.Forecast, action resource.Action, kind string, wanted *resource.Resource, open unknowns,
) []string {
	cost := costSentence(f, action, wanted, isOpen(open.estimate))
	sentences := append(happenings(f, action, kind, wanted), membersSentence(f), cost)
	if f.ExpiresAt != nil && f.Effect != resource.EffectDestroy {
		sentences = append(sentences,
			"It expires, and is then destroyed, on "+f.ExpiresAt.UTC().Format("2 January 2006 at 15:04")+" UTC.")
	}
	return slices.DeleteFunc(append(sentences, waitSentence(f.Approval, open)),
		func(sentence string) bool { return sentence == "" })
}

func happenings(f *resource.Forecast, action resource.Action, kind string, wanted *resource.Resource) []string {
	subject := fmt.Sprintf("the %s %s", kind, wanted.Name)
	if wanted.CanPower() && f.Effect != resource.EffectUpdate {
		subject += " (" + wanted.InstanceType + ")"
	}
	subject += " in " + wanted.Region
	if wanted.Environment != "" {
		subject += " (" + wanted.Environment + ")"
	}
	switch f.Effect {
	case resource.EffectCreate:
		return []string{fmt.Sprintf("Rigger will create %s for %s, with a repository and a page in the catalog.", subject,
			resource.ShortRef(wanted.Owner))}
	case resource.EffectDestroy:
		return []string{fmt.Sprintf("Rigger will destroy %s, which belongs to %s, and archive its repository. "+
			"This cannot be undone.", subject, resource.ShortRef(wanted.Owner))}
	case resource.EffectOther, resource.EffectRefused:
		return []string{fmt.Sprintf("Rigger will %s %s.", action, subject)}
	case resource.EffectNone:
		return append([]string{"Nothing here differs from " + subject + "."}, driftSentence(wanted))
	case resource.EffectUpdate:
	}
	if len(f.Changes) == 0 {
		return []string{"Rigger will apply " + subject + " again.", driftSentence(wanted)}
	}
	var phrases []string
	consequences := map[string]bool{}
	for _, change := range f.Changes {
		phrases, consequences[change.Consequence] = append(phrases, request.Phrase(change)), true
	}
	sentences := []string{fmt.Sprintf("Rigger will change %s: %s.", subject, strings.Join(phrases, "; "))}
	switch {
	case consequences[resource.Replaces]:
		sentences = append(sentences, "That replaces it with a new one, so what it holds is lost.")
	case consequences[resource.Restarts] && wanted.Halted:
		sentences = append(sentences, "It stays stopped.")
	case consequences[resource.Restarts]:
		sentences = append(sentences, "That restarts it, and its public address may change.")
	}
	return append(sentences, driftSentence(wanted))
}

func driftSentence(res *resource.Resource) string {
	switch res.Drift.Status {
	case resource.DriftMissing:
		return "What was deleted outside Rigger will be created again."
	case resource.DriftFound:
		return "What was changed outside Rigger will be put back: " +
			resource.Few(slices.Sorted(maps.Keys(res.Drift.Attributes()))) + "."
	case resource.DriftNone, resource.DriftUnknown:
	}
	return ""
}

func waitSentence(wait *resource.Wait, open unknowns) string {
	unpriced := isOpen(open.estimate) || len(open.estimate.Unpriced) > 0
	switch {
	case wait == nil && open.limitUSD > 0 && exceeds(open.estimate, open.limitUSD):
		return fmt.Sprintf("Expect it to wait for a review, as more than $%.2f a month needs approval.", open.limitUSD)
	case wait == nil && open.limitUSD > 0 && unpriced:
		unless := fmt.Sprintf("its plan may cost more than $%.2f a month", open.limitUSD)
		if open.rules {
			unless += " or a rule objects"
		}
		return "Nobody has to approve it, unless " + unless + "."
	case wait == nil && open.rules:
		return "Nobody has to approve it, unless a rule objects to its plan."
	case wait == nil:
		return "Nobody has to approve it."
	}
	var names []string
	for _, ref := range wait.Approvers {
		names = append(names, resource.ShortRef(ref))
	}
	who, why := strings.Join(names, " or "), strings.Join(wait.Reasons, " ")
	switch wait.Kind {
	case resource.ByPullRequest:
		return fmt.Sprintf("Nothing changes until someone in %s merges the pull request that this opens. %s", who, why)
	case string(resource.Review):
		return fmt.Sprintf("Nothing changes until someone else approves it (%s). %s", who, why)
	}
	return fmt.Sprintf("Nothing changes until someone in %s confirms the plan. %s", who, why)
}
