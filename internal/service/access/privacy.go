// Package access says who may change what, and who may read it.
package access

import (
	"cmp"
	"slices"

	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
)

// Privacy hides from a caller what a private owner, or a secret, keeps from them.
type Privacy struct {
	Policy *policy.Policy
}

// SpeaksFor returns a test of whether the caller may give a review.
func (s *Privacy) SpeaksFor(caller resource.Caller) func(resource.Signoff) bool {
	return func(review resource.Signoff) bool {
		scope := resource.Scope{Owner: review.Owner, Environment: review.Environment}
		if review.Secrets && !s.Policy.ReadsSecrets(caller, scope) {
			return false
		}
		return caller.Admin || caller.Holds(s.Policy.Deciders(review)...)
	}
}

// MayRead refuses whoever may not see a resource's inputs and outputs.
func (s *Privacy) MayRead(caller resource.Caller, res *resource.Resource) error {
	if s.Policy.MayRead(caller, res.Scope()) {
		return nil
	}
	return private(res.Name, res.Owner)
}

// MayReadRun refuses whoever may not see a run's plan and log. Those who must decide on it may.
func (s *Privacy) MayReadRun(caller resource.Caller, run *resource.Run) error {
	involved := caller.Is(run.Requester) || slices.ContainsFunc(run.Signoffs(), s.SpeaksFor(caller))
	// An item of a batch is decided on by its plan.
	if run.BatchID != "" && run.Plan != nil {
		involved = involved || slices.ContainsFunc(run.Plan.Reviews, s.SpeaksFor(caller))
	}
	// A transfer is its former owner's too, and is private if either is.
	now := resource.Scope{Owner: run.Owner, Environment: run.Environment}
	before := resource.Scope{Owner: cmp.Or(run.Options.From, run.Owner), Environment: run.Environment}
	if involved || s.Policy.Inside(caller, now) || s.Policy.Inside(caller, before) ||
		s.Policy.MayRead(caller, now) && s.Policy.MayRead(caller, before) {
		return nil
	}
	return private(run.ResourceName, run.Owner)
}

// MayReadLog refuses whoever may not see a run's log and the words of its error. A module can turn a secret into a form
// that no mask knows, so with secrets those are not even for another owner whose consent the run needs.
func (s *Privacy) MayReadLog(caller resource.Caller, run *resource.Run) error {
	if err := s.MayReadRun(caller, run); err != nil || !run.HasSecrets {
		return err
	}
	holder := resource.Scope{Owner: cmp.Or(run.Options.From, run.Owner), Environment: run.Environment}
	receiver := resource.Scope{Owner: run.Owner, Environment: run.Environment}
	handedOver := run.AppliedAt != nil && s.Policy.Inside(caller, receiver)
	if caller.Is(run.Requester) || s.Policy.Inside(caller, holder) || handedOver {
		return nil
	}
	return resource.Errorf(resource.CodeForbidden,
		"%s has sensitive inputs, so its logs and errors are for %s, its approvers and administrators.", run.ResourceName,
		holder.Owner)
}

func private(name, owner string) error {
	return resource.Errorf(resource.CodeForbidden,
		"The plans, logs, inputs and outputs of %s are for %s, its approvers and administrators.", name, owner)
}

// Conceal takes out of a reply what the caller may not read.
func (s *Privacy) Conceal(caller resource.Caller, reply any) {
	switch reply := reply.(type) {
	case *resource.Resource:
		if reply != nil && s.MayRead(caller, reply) != nil {
			reply.Conceal()
		} else if reply != nil && reply.HasSecrets && !s.Policy.Inside(caller, reply.Scope()) {
			reply.ConcealError()
		}
	case *resource.Run:
		if reply != nil && s.MayReadRun(caller, reply) != nil {
			reply.Conceal()
		} else if reply != nil && s.MayReadLog(caller, reply) != nil {
			reply.ConcealLog()
		}
	case resource.Page[*resource.Resource]:
		for _, item := range reply.Items {
			s.Conceal(caller, item)
		}
	case resource.Page[*resource.Run]:
		for _, item := range reply.Items {
			s.Conceal(caller, item)
		}
	case *resource.Submission:
		s.Conceal(caller, reply.Resource)
		s.Conceal(caller, reply.Run)
	case *resource.Forecast:
		s.Conceal(caller, reply.Current)
	}
}
