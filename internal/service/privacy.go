package service

import (
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// MayRead refuses whoever may not see a resource's inputs and outputs.
func (s *Service) MayRead(caller resource.Caller, res *resource.Resource) error {
	if s.Policy.MayRead(caller, res.Owner) {
		return nil
	}
	return private(res.Name, res.Owner)
}

// MayReadRun refuses whoever may not see a run's plan and log. Those who must decide on it may.
func (s *Service) MayReadRun(caller resource.Caller, run *resource.Run) error {
	involved := caller.Is(run.Requester) || slices.ContainsFunc(run.Signoffs(), s.speaksFor(caller))
	// A transfer is its former owner's too, and is private if either is.
	owners := []string{run.Owner, run.Options.From}
	if run.Options.From == "" {
		owners = owners[:1]
	}
	insider := slices.ContainsFunc(owners, func(owner string) bool { return caller.Owns(owner) || caller.Is(s.Policy.Approvers(owner)...) })
	if involved || insider || !slices.ContainsFunc(owners, func(owner string) bool { return !s.Policy.MayRead(caller, owner) }) {
		return nil
	}
	return private(run.ResourceName, run.Owner)
}

func private(name, owner string) error {
	return resource.Errorf(resource.CodeForbidden, "The plans, logs, inputs and outputs of %s are for %s, its approvers and administrators.", name, owner)
}

// Conceal takes out of a reply what the caller may not read.
func (s *Service) Conceal(caller resource.Caller, reply any) {
	switch reply := reply.(type) {
	case *resource.Resource:
		if reply != nil && s.MayRead(caller, reply) != nil {
			reply.Conceal()
		}
	case *resource.Run:
		if reply != nil && s.MayReadRun(caller, reply) != nil {
			reply.Conceal()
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
