package policy

import (
	"slices"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// OtherAccounts returns those in which a scope's aliases may work. The owner or the environment must grant each, and if
// both have a list, both must. Unlike other lists, an empty one allows nothing.
func (p *Policy) OtherAccounts(scope resource.Scope) (accounts []config.Account) {
	own, there := p.Guardrails(scope.Owner).OtherAccounts, p.Config().Environments[scope.Environment].OtherAccounts
	for _, name := range mergeList(there, own) {
		if own == nil || slices.Contains(own, name) {
			accounts = append(accounts, p.Config().Accounts[name])
		}
	}
	return accounts
}

// AccountsOf returns every account of a cloud in which a scope may create. Without one of its own it has none.
func (p *Policy) AccountsOf(scope resource.Scope, vendor *resource.Vendor) []config.Account {
	own, err := p.Account(scope, vendor)
	if err != nil {
		return nil
	}
	others := slices.DeleteFunc(p.OtherAccounts(scope), func(other config.Account) bool { return other.Vendor() != vendor })
	return append([]config.Account{own}, others...)
}

// OtherAccountFor is AccountFor where an alias works. It prefers the entry that the scope was granted, since another
// with the same id may have a wider role.
func (p *Policy) OtherAccountFor(scope resource.Scope, accountID string) (config.Account, error) {
	for _, account := range p.OtherAccounts(scope) {
		if account.ID == accountID {
			return account, nil
		}
	}
	return p.AccountFor(scope, accountID)
}

// admitOtherAccount refuses an alias in an account that the resource's scope was not granted.
func (p *Policy) admitOtherAccount(res *resource.Resource, alias resource.Alias) *resource.Error {
	granted := slices.ContainsFunc(p.OtherAccounts(res.Scope()), func(account config.Account) bool {
		return account.ID == alias.AccountID
	})
	if granted || alias.AccountID == res.AccountID {
		return nil
	}
	setting := "owner"
	if p.Config().Environments[res.Environment].OtherAccounts != nil {
		setting = "owner and environment"
	}
	return denied("blueprint", "%s may not use %s, where the provider %s works.",
		Layer{Scope: res.Scope()}, res.Vendor().Account(alias.AccountID), alias.Name).
		WithHint("Ask an administrator to add it to other_accounts for this %s in Rigger's configuration.", setting)
}

// admitAliases checks the account and the region of each alias that is new to a resource or to its owner.
func (p *Policy) admitAliases(before, after *resource.Resource, arrives bool) error {
	for _, alias := range after.Aliases {
		if alias.AccountID == after.AccountID || !arrives && before.Applied && slices.Contains(before.Aliases, alias) {
			continue
		}
		if refusal := p.admitOtherAccount(after, alias); refusal != nil {
			return refusal
		}
		for _, layer := range p.Layers(after.Scope()) {
			regions := orDefault(layer.Regions, after.Vendor().Regions)
			if alias.Region != "" && alias.Region != after.Region && !allows(regions, alias.Region) {
				refusal := notAllowed("blueprint", "region", layer, alias.Region, regions)
				refusal.Message += " The provider " + alias.Name + " works there."
				return refusal
			}
		}
	}
	return nil
}

// AdmitAccounts holds a plan against the accounts that the resource may use now. Once a grant is taken back, what is in
// that account can stay or be deleted, and nothing else.
func (p *Policy) AdmitAccounts(res *resource.Resource, plan *resource.Plan) error {
	others := res.OtherAccounts()
	for _, object := range plan.Objects {
		if object.AccountID == "" {
			continue
		}
		at := slices.IndexFunc(others, func(alias resource.Alias) bool { return alias.AccountID == object.AccountID })
		if at < 0 {
			return atObject(object, denied("", "%s has no provider in %s.", res.Name, res.Vendor().Account(object.AccountID)))
		}
		refusal := p.admitOtherAccount(res, others[at])
		if refusal != nil && object.Action != "" && object.Action != resource.Delete {
			return atObject(object, refusal)
		}
	}
	// A plan does not say through which alias it invokes an action.
	for _, alias := range others {
		if refusal := p.admitOtherAccount(res, alias); refusal != nil && len(plan.Actions) > 0 {
			return refusal
		}
	}
	return nil
}
