package judge

import (
	"fmt"

	"github.com/rigger/rigger/internal/resource"
)

// demandsOfCopy returns what the use of a snapshot calls for. No consent to a reference covers it, or one approval
// would hand over all later data too. The source is nil if nothing tells whose the snapshot is.
func (s *Judge) demandsOfCopy(c Change, source *resource.Resource, use resource.Use, permit string) []Demand {
	if source == nil {
		return unowned(c, use, permit)
	}
	deed := describeUse(use, source)
	demands := s.demandsOf(c, source, deed, permit)
	if c.Run.Caller == nil || c.Run.Caller.Reaches(source.Environment) {
		return demands
	}
	reason := fmt.Sprintf("It would %s, which is outside the environments of the requester's sign-in.", deed)
	return append(demands, Demand{resource.Signoff{Owner: source.Owner, Consent: true}, reason, source.ID, permit})
}

// unowned keeps data that may be any team's from all but an administrator, until an approver has looked.
func unowned(c Change, use resource.Use, permit string) []Demand {
	caller := c.Run.Caller
	if caller != nil && caller.Admin && caller.User != resource.System {
		return nil
	}
	what := use.CloudID
	if use.Hidden {
		what = "a snapshot"
	}
	reason := fmt.Sprintf("It would use %s (%s), and nothing tells whose data that is.", what, use.Argument)
	return []Demand{{Review: resource.Signoff{Owner: c.Wanted.Owner}, Reason: reason, Permit: permit}}
}
