package policy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// Account returns the account in a cloud in which new resources go: the environment's if it has any, or else the
// owner's. A cloud's sole account serves everyone, unless some guardrails name it.
func (p *Policy) Account(scope resource.Scope, vendor *resource.Vendor) (config.Account, error) {
	c, bounded, setting := p.Config(), scope.Owner, "owner"
	name := cmp.Or(c.AccountOf(c.Owners[scope.Owner], vendor), c.AccountOf(c.Defaults, vendor))
	environment := c.Environments[scope.Environment]
	if len(environment.AccountNames()) > 0 {
		name, bounded, setting = c.AccountOf(environment.Guardrails, vendor), "The environment "+scope.Environment,
			"environment"
	} else if all := c.AccountsIn(vendor); name == "" && len(all) == 1 && (len(c.Accounts) == 1 || !p.named(all[0])) {
		name = all[0]
	}
	_, known := c.Accounts[name]
	if known {
		return c.Named(name), nil
	}
	return config.Account{}, denied(setting, "%s has no %s %s.", bounded, vendor.Name, vendor.AccountNoun).
		WithHint("Ask an administrator to set accounts for this %s in Rigger's configuration.", setting)
}

func (p *Policy) named(account string) bool {
	all := slices.Collect(maps.Values(p.Config().Owners))
	for _, environment := range p.Config().Environments {
		all = append(all, environment.Guardrails)
	}
	return slices.ContainsFunc(all, func(g config.Guardrails) bool { return slices.Contains(g.AccountNames(), account) })
}

// AccountFor returns the way into the account where a resource lives. It prefers the owner's entry, and otherwise takes
// any with that id, so that a resource can still be destroyed after its owner has moved to another account.
func (p *Policy) AccountFor(scope resource.Scope, accountID string) (config.Account, error) {
	for _, name := range slices.Sorted(maps.Keys(p.Config().Accounts)) {
		account := p.Config().Named(name)
		if account.ID == accountID {
			if own, err := p.Account(scope, account.Vendor()); err == nil && own.ID == accountID {
				return own, nil
			}
			return account, nil
		}
	}
	return config.Account{}, denied("", "The account %s is not configured any more.", accountID).
		WithHint("Ask an administrator to put it back under accounts in Rigger's configuration.")
}
