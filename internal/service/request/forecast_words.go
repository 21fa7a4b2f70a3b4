package request

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// summarize puts a forecast into sentences: what happens, what it costs, and who must agree. kind is the blueprint's
// title.
func summarize(f *resource.Forecast, action resource.Action, kind string, wanted *resource.Resource, open unknowns) []string {
	sentences := append(happenings(f, action, kind, wanted), costSentence(f, action, wanted, open.cost))
	if f.ExpiresAt != nil && f.Effect != resource.EffectDestroy {
		sentences = append(sentences, "It expires, and is then destroyed, on "+f.ExpiresAt.UTC().Format("2 January 2006 at 15:04")+" UTC.")
	}
	return slices.DeleteFunc(append(sentences, waitSentence(f.Approval, open)), func(sentence string) bool { return sentence == "" })
}

func happenings(f *resource.Forecast, action resource.Action, kind string, wanted *resource.Resource) []string {
	subject := fmt.Sprintf("the %s %s", kind, wanted.Name)
	if wanted.InstanceType != "" && f.Effect != resource.EffectUpdate {
		subject += " (" + wanted.InstanceType + ")"
	}
	if subject += " in " + wanted.Region; wanted.Environment != "" {
		subject += " (" + wanted.Environment + ")"
	}
	switch f.Effect {
	case resource.EffectCreate:
		return []string{fmt.Sprintf("Rigger will create %s for %s, with a repository and a page in the catalog.", subject, resource.ShortRef(wanted.Owner))}
	case resource.EffectDestroy:
		return []string{fmt.Sprintf("Rigger will destroy %s, which belongs to %s, and archive its repository. This cannot be undone.", subject, resource.ShortRef(wanted.Owner))}
	case resource.EffectOther, resource.EffectRefused:
		return []string{fmt.Sprintf("Rigger will %s %s.", action, subject)}
	case resource.EffectNone:
		return append([]string{"Nothing here differs from " + subject + "."}, driftSentence(wanted))
	case resource.EffectUpdate:
	}
	var phrases []string
	consequences := map[string]bool{}
	for _, change := range f.Changes {
		phrases, consequences[change.Consequence] = append(phrases, phrase(change)), true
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
		return "What was changed outside Rigger will be put back: " + resource.Few(slices.Sorted(maps.Keys(res.Drift.Attributes()))) + "."
	case resource.DriftNone, resource.DriftUnknown:
	}
	return ""
}

// asks says what a request changes that no plan shows, for whoever must decide on it.
func asks(current, wanted *resource.Resource, order Order) (sentences []string) {
	if order.PromotedFrom != "" {
		sentences = append(sentences, "Take the inputs of "+order.PromotedFrom+".")
	}
	for _, change := range otherChanges(current, wanted) {
		text := "Change " + phrase(change)
		switch {
		case change.Field == "ttl" && wanted.ExpiresAt == nil:
			text = "Never expire"
		case change.Field == "ttl":
			text = "Expire after " + order.TTL
		case change.Field == "schedule":
			text = "Schedule: " + describeClock(&resource.Resource{ExpiresAt: wanted.ExpiresAt, Schedule: current.Schedule}, wanted)[0]
		case change.Field == "protected":
			text = map[bool]string{true: "Protect it", false: "Lift its protection"}[wanted.Protected]
		case change.Field == "deliver" && wanted.Deliver == nil:
			text = "Remove its secret from Vault"
		case change.Field == "deliver":
			text = deliveryAsk(wanted)
		case change.Field == "shared_with":
			text = "Share it with " + cmp.Or(resource.Wording(wanted.SharedWith), "nobody")
		case change.Field == "tags":
			text = fmt.Sprintf("Change its catalog tags from %s to %s", cmp.Or(resource.Wording(current.Tags), "none"), cmp.Or(resource.Wording(wanted.Tags), "none"))
		}
		sentences = append(sentences, text+".")
	}
	return sentences
}

func deliveryAsk(wanted *resource.Resource) string {
	return "Keep its outputs in Vault, at " + wanted.SecretPath()
}

// phrase names a change, with its values if they are short enough to read in a sentence.
func phrase(change resource.FieldChange) string {
	const longest = 40
	name := strings.ReplaceAll(strings.TrimPrefix(change.Field, "inputs."), "_", " ")
	before, after := resource.Wording(change.Before), resource.Wording(change.After)
	switch {
	case change.Field == "ttl":
		return "its expiry"
	case change.Field == "deliver":
		return "its secret in Vault"
	case change.Field == "upgrade":
		return "the version of its blueprint"
	case change.Sensitive || max(len(before), len(after)) > longest:
		return name
	case blank(change.After):
		return fmt.Sprintf("%s no longer %s", name, before)
	case blank(change.Before):
		return fmt.Sprintf("%s to %s", name, after)
	}
	return fmt.Sprintf("%s from %s to %s", name, before, after)
}

func waitSentence(wait *resource.Wait, open unknowns) string {
	switch {
	case wait == nil && open.cost && open.limitUSD > 0:
		return fmt.Sprintf("Nobody has to approve it, unless its plan may cost more than $%.2f a month%s.", open.limitUSD, map[bool]string{true: " or a rule objects"}[open.rules])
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
