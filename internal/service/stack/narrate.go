package stack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// The steps of a stack's run.
const (
	stepPlan  = "plan"
	stepApply = "apply"
)

// wordings are what a member does during each action, and what it is afterwards.
var wordings = map[resource.Action]struct{ during, after string }{
	resource.Apply:   {"applying", "ready"},
	resource.Destroy: {"destroying", "destroyed"},
	resource.Stop:    {"stopping", "stopped"},
	resource.Start:   {"starting", "started"},
	resource.Check:   {"checking", "checked"},
}

// narrate returns the lines of a stack's log that tell of some members' new statuses.
func narrate(moved []*resource.BatchItem) (lines []resource.LogLine) {
	for _, item := range moved {
		level, text := tell(item)
		if text == "" {
			continue
		}
		line := resource.LogLine{Time: resource.Now(), Level: level, Step: stepApply, Text: item.Member + ": " + text}
		if item.RunID == "" {
			line.Step = stepPlan
		}
		lines = append(lines, line)
	}
	return lines
}

func tell(item *resource.BatchItem) (level, text string) {
	switch item.Status {
	case resource.ItemPlanning:
		return resource.LevelInfo, "planning (run " + item.PlanRunID + ")"
	case resource.ItemPlanned:
		return resource.LevelInfo, tellPlan(item)
	case resource.ItemRunning:
		return resource.LevelInfo, fmt.Sprintf("%s %s (run %s)", wordings[item.Action].during, item.Name, item.RunID)
	case resource.ItemWaiting:
		return resource.LevelWarn, "waits for a decision on what the plan of the whole did not show"
	case resource.ItemSucceeded:
		return resource.LevelInfo, wordings[item.Action].after
	case resource.ItemUnchanged:
		return resource.LevelInfo, "no changes"
	case resource.ItemFailed:
		return resource.LevelError, "failed. " + causeOf(item).Message
	case resource.ItemCancelled:
		return resource.LevelWarn, "cancelled"
	case resource.ItemSkipped:
		return resource.LevelWarn, "not begun"
	case resource.ItemPending, resource.ItemProposed:
	}
	return "", ""
}

func tellPlan(item *resource.BatchItem) string {
	switch {
	case item.Action != resource.Apply && item.Action != resource.Destroy || item.Plan == nil:
		return ""
	case item.Unplanned:
		return plannedLater(item)
	}
	return item.Plan.Totals()
}

// plannedLater says of a member that it has no plan yet, and names those that it follows by their keys.
func plannedLater(item *resource.BatchItem) string {
	if len(item.After) == 0 {
		return "is planned at its turn"
	}
	var keys []string
	for _, name := range item.After {
		keys = append(keys, strings.TrimPrefix(name, strings.TrimSuffix(item.Name, item.Member)))
	}
	return "is planned at its turn, after " + strings.Join(keys, ", ")
}

func causeOf(item *resource.BatchItem) *resource.Error {
	return cmp.Or(item.Error, resource.Errorf(resource.CodeItemFailed, "Its run was cancelled."))
}

// statusAfter returns how the run of a failed batch ends. If people have only called members off, nothing has failed.
func statusAfter(b *resource.Batch) resource.RunStatus {
	has := func(status resource.ItemStatus) bool {
		return slices.ContainsFunc(b.Items, func(item *resource.BatchItem) bool { return item.Status == status })
	}
	if has(resource.ItemCancelled) && !has(resource.ItemFailed) {
		return resource.RunCancelled
	}
	return resource.RunFailed
}

// failureOf says why a stack's batch has failed. It keeps the code of the first member to blame, which clients act on.
func failureOf(b *resource.Batch, stack string) *resource.Error {
	var failure *resource.Error
	for _, item := range b.Items {
		// The batch itself calls off those that wait, once another has failed.
		if !item.Status.Broken() || item.Status == resource.ItemCancelled && statusAfter(b) == resource.RunFailed {
			continue
		}
		cause := causeOf(item)
		sentence := fmt.Sprintf("The member %s failed. %s", item.Member, cause.Message)
		if item.Status == resource.ItemCancelled {
			sentence = fmt.Sprintf("The member %s was called off. %s", item.Member, cause.Message)
		}
		if failure != nil {
			failure.Message += " " + sentence
			continue
		}
		failure = &resource.Error{Code: cause.Code, Message: sentence, Hint: ownAdvice(cause.Hint)}
		// A stack takes these two for what it has seen of its members, and would drop them at the next look.
		if cause.Code == resource.CodeMissing || cause.Code == resource.CodeMemberFailed {
			failure.Code = resource.CodeItemFailed
		}
	}
	return cmp.Or(failure, b.Error, resource.Errorf(resource.CodeItemFailed, "A member of %s failed.", stack))
}

// ownAdvice leaves out of a member's hint what holds only for a resource on its own.
func ownAdvice(hint string) string {
	advice, _, _ := strings.Cut(hint, "The run left ")
	return strings.TrimSpace(advice)
}

func joinSentences(sentences ...string) string {
	return strings.TrimSpace(strings.Join(sentences, " "))
}
