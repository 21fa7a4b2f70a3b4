package terraform

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
)

// Providers have no codes for these, so they are known by their words.
var (
	unanswered = regexp.MustCompile(`(?i)cancell?ed|deadline exceeded|StatusCode: (5\d\d|0)\b|Error 5\d\d\b|` +
		`request send failed|\bEOF\b|connection (reset|refused)|timeout`)
	duplicate = regexp.MustCompile(`(?i)already ?(exist|own)|duplicate|ResourceInUse`)
	absent    = regexp.MustCompile(`(?i)non-existent|not ?found|couldn't find|could not find|empty result|` +
		`does not exist|NoSuch|no \w+ found`)
)

// Unanswered reports whether a create returned no object, and may have gone through all the same.
func (c Create) Unanswered() bool {
	return c.Attributes == nil && (c.Errors == nil || slices.ContainsFunc(c.Errors, unanswered.MatchString))
}

// Collided reports whether a create was refused as a duplicate, perhaps of what its own first call had made.
func (c Create) Collided() bool { return slices.ContainsFunc(c.Errors, duplicate.MatchString) }

// Values returns the attributes of the object that a create returned.
func (c Create) Values() (values map[string]any) {
	_ = exact.Unmarshal(c.Attributes, &values) // They were encoded from an object.
	return values
}

// IsDuplicate reports whether a command failed because the cloud has one of its objects already.
func IsDuplicate(err *resource.Error) bool {
	return err.Code == resource.CodeExists || err.Code == CodeFailed && duplicate.MatchString(err.Message)
}

// IsAbsent reports whether an import failed because there is no such object.
func IsAbsent(err error) bool { return resource.IsFinal(err) && absent.MatchString(err.Error()) }

// Marked reports whether a plan's mask, of what is unknown or of what is sensitive, marks anything.
func Marked(mask any) bool {
	switch mask := mask.(type) {
	case []any:
		return slices.ContainsFunc(mask, Marked)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(mask)), Marked)
	}
	return mask == true
}

// Planner is a Workspace, or a model of one.
type Planner interface {
	Plan(context.Context, PlanOptions) (*PlanResult, error)
	Apply(context.Context) error
}

// Refresh brings the state and its outputs in line with the cloud, and changes nothing there.
func Refresh(ctx context.Context, workspace Planner) error {
	planned, err := workspace.Plan(ctx, PlanOptions{RefreshOnly: true})
	// Terraform refuses to apply a refresh that found nothing while an output still waits for its first value.
	if err != nil || !planned.Pending {
		return err
	}
	return workspace.Apply(ctx)
}
