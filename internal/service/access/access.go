package access

import (
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
)

// MayUse reports whether a requester, who may be unknown, can have an owner's resource use another without asking.
func MayUse(requester *resource.Caller, owner string, source *resource.Resource) bool {
	person := requester != nil && requester.User != resource.System
	return source.Owner == owner || slices.Contains(source.SharedWith, owner) || person && requester.Owns(source.Owner)
}

// System is the caller behind the runs that Rigger starts by itself.
func System(via string) resource.Caller {
	return resource.Caller{User: resource.System, Admin: true, Via: via}
}

// MayChange refuses whoever may not change a resource.
func MayChange(caller resource.Caller, res *resource.Resource) error {
	if caller.Owns(res.Owner) {
		return MayReach(caller, res.Environment)
	}
	return resource.Errorf(resource.CodeForbidden, "%s belongs to %s. Only its members and administrators may do this.",
		res.Name, res.Owner)
}

// MayReadSecrets refuses whoever may not read a resource's sensitive outputs.
func MayReadSecrets(p *policy.Policy, caller resource.Caller, res *resource.Resource) error {
	switch {
	case !p.NamesReaders(res.Scope()):
		return MayChange(caller, res)
	case p.ReadsSecrets(caller, res.Scope()):
		return nil
	}
	return resource.Errorf(resource.CodeForbidden, "The secrets of %s are for its secret_readers and administrators.",
		res.Name).WithHint("Have them delivered to Vault for the application, or ask an administrator.")
}

// MayReach refuses a sign-in that does not cover an environment.
func MayReach(caller resource.Caller, environment string) error {
	if caller.Reaches(environment) {
		return nil
	}
	return resource.Errorf(resource.CodeForbidden, "This sign-in covers only the resources in %s.",
		strings.Join(caller.Environments, ", ")).At("environment")
}

// RequireAdmin refuses everyone but an administrator.
func RequireAdmin(caller resource.Caller) error {
	if caller.Admin {
		return nil
	}
	return resource.Errorf(resource.CodeForbidden, "Only an administrator may do this.")
}
