package judge

import (
	"github.com/rigger/rigger/internal/resource"
)

// reviewOperation holds a review-only owner's operation for review, since no pull request can show it.
func (s *Judge) reviewOperation(c Change, reviews []resource.Signoff) []resource.Signoff {
	asked := c.Run.Options
	if !asked.Operates() {
		return reviews
	}
	reason := "It would replace " + resource.Few(asked.Replace)
	if asked.Invoke != "" {
		reason = "It would invoke " + asked.Invoke
	}
	for _, scope := range []resource.Scope{c.Held.Scope(), c.Wanted.Scope()} {
		if s.Policy.Limits(scope).ReviewOnly {
			reviews = resource.Demand(reviews, resource.Signoff{Owner: scope.Owner}, reason+", with no pull request.")
		}
	}
	return reviews
}
