// Package policy decides who may do what, and where. It does no I/O. Owners are full entity references.
package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// Policy is the guardrails and rules in force, ready for use. Goroutines can share it while they change.
type Policy struct {
	current      atomic.Pointer[version]
	organization string
}

// New compiles a policy that is in the form config.Load gives.
func New(cfg config.Policy, forgeOrganization string) (*Policy, error) {
	first, err := compile(0, cfg)
	if err != nil {
		return nil, err
	}
	p := &Policy{organization: forgeOrganization}
	p.current.Store(first)
	return p, nil
}

// IsAdmin reports whether the configuration names the caller, or one of its groups, as an administrator.
func (p *Policy) IsAdmin(caller resource.Caller) bool {
	return caller.Holds(p.Config().Administrators...)
}

// Guardrails returns the owner's own settings over the defaults. A limit of zero is no limit, and no switch is nil.
func (p *Policy) Guardrails(owner string) config.Guardrails {
	c := p.Config()
	return merge(c.Owners[owner], c.Defaults)
}

func merge(own, base config.Guardrails) config.Guardrails {
	return config.Guardrails{
		Account:           cmp.Or(own.Account, base.Account),
		OtherAccounts:     mergeList(own.OtherAccounts, base.OtherAccounts),
		Regions:           mergeList(own.Regions, base.Regions),
		InstanceTypes:     mergeList(own.InstanceTypes, base.InstanceTypes),
		Blueprints:        mergeList(own.Blueprints, base.Blueprints),
		RepoOwners:        mergeList(own.RepoOwners, base.RepoOwners),
		Approvers:         mergeList(own.Approvers, base.Approvers),
		Approvals:         cmp.Or(own.Approvals, base.Approvals),
		SecretReaders:     mergeList(own.SecretReaders, base.SecretReaders),
		MaxResources:      max(0, cmp.Or(own.MaxResources, base.MaxResources)),
		MaxMonthlyUSD:     max(0, cmp.Or(own.MaxMonthlyUSD, base.MaxMonthlyUSD)),
		MaxTTL:            max(0, cmp.Or(own.MaxTTL, base.MaxTTL)),
		ApprovalAboveUSD:  max(0, cmp.Or(own.ApprovalAboveUSD, base.ApprovalAboveUSD)),
		ReviewOnly:        new(*cmp.Or(own.ReviewOnly, base.ReviewOnly, new(false))),
		ReviewEveryChange: new(*cmp.Or(own.ReviewEveryChange, base.ReviewEveryChange, new(false))),
		Private:           new(*cmp.Or(own.Private, base.Private, new(false))),
		Inputs:            mergeMap(own.Inputs, base.Inputs),
		Tags:              mergeMap(own.Tags, base.Tags),
	}
}

// mergeMap lets an owner's entries replace the defaults key by key.
func mergeMap[M ~map[string]V, V any](own, base M) M {
	if base == nil {
		return maps.Clone(own)
	}
	merged := maps.Clone(base)
	maps.Copy(merged, own)
	return merged
}

// mergeList lets an owner's list replace the default even when it is empty.
func mergeList(own, base []string) []string {
	if own != nil {
		return slices.Clone(own)
	}
	return slices.Clone(base)
}

// Approvers returns the users and groups that may review the owner's runs, administrators included.
func (p *Policy) Approvers(owner string) []string {
	approvers := slices.Concat(p.Guardrails(owner).Approvers, p.Config().Administrators)
	slices.Sort(approvers)
	return slices.Compact(approvers)
}

// Deciders returns the users and groups that may give one part of a review.
func (p *Policy) Deciders(review resource.Signoff) []string {
	switch {
	case review.Secrets:
		readers := slices.Concat(p.readerLists(resource.Scope{Owner: review.Owner, Environment: review.Environment})...)
		return append(readers, p.Config().Administrators...)
	case review.Consent:
		return append([]string{review.Owner}, p.Approvers(review.Owner)...)
	case review.Environment != "":
		return slices.Concat(p.Config().Environments[review.Environment].Approvers, p.Config().Administrators)
	}
	return p.Approvers(review.Owner)
}

// MayRead reports whether the caller may see the plans, logs, inputs and outputs in a scope.
func (p *Policy) MayRead(caller resource.Caller, scope resource.Scope) bool {
	return !p.Limits(scope).Private || p.Inside(caller, scope)
}

// Inside reports whether the caller is an owner or an approver in a scope.
func (p *Policy) Inside(caller resource.Caller, scope resource.Scope) bool {
	return caller.Owns(scope.Owner) && caller.Reaches(scope.Environment) ||
		slices.ContainsFunc(p.Layers(scope), func(l Layer) bool { return caller.Holds(p.Deciders(l.review)...) })
}

// ForgeCaller returns whom a forge login stands for when it merges a pull request.
func (p *Policy) ForgeCaller(login string) (resource.Caller, bool) {
	login = resource.Fold(login)
	refs, ok := p.Config().ForgeUsers[login]
	if !ok {
		return resource.Caller{}, false
	}
	// A namespace of its own keeps a login from gaining the rights of a catalog user who has the same name.
	caller := resource.Caller{User: "user:forge/" + login, Groups: append([]string{}, refs...), Via: "pull_request"}
	i := slices.IndexFunc(refs, isUser)
	if i >= 0 {
		caller.User, caller.Groups = refs[i], slices.Delete(caller.Groups, i, i+1)
	}
	caller.Admin = p.IsAdmin(caller)
	return caller, true
}

func isUser(ref string) bool {
	return strings.HasPrefix(ref, "user:")
}

func denied(field, format string, args ...any) *resource.Error {
	err := resource.Errorf(resource.CodeDenied, format, args...)
	err.Field = field
	return err
}
