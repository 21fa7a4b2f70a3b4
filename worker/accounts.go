package worker

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

// An alias of the cloud's provider may work in another account. Throughout the worker, "" names the resource's own.

// sessionIn returns the credentials for an account.
func (b *bench) sessionIn(account string) cloud.Session {
	if account == "" {
		return b.session
	}
	return b.otherSessions[account]
}

// sessions returns one for each place that the resource works in, its own first.
func (b *bench) sessions() []cloud.Placed {
	placed := []cloud.Placed{{Session: b.session}}
	seen := map[cloud.Target]bool{}
	for _, alias := range b.wanted.OtherAccounts() {
		target, session := b.targetOf(alias), b.otherSessions[alias.AccountID]
		if session != nil && !seen[target] {
			placed = append(placed, cloud.Placed{Account: alias.AccountID, Session: session.Region(target.Region)})
		}
		seen[target] = true
	}
	return placed
}

// targetOf returns where an alias works. A region that the module gives is known only from the objects.
func (b *bench) targetOf(alias resource.Alias) cloud.Target {
	region := cmp.Or(alias.Region, b.state.Parsed().RegionOf(alias.Name), b.wanted.Region)
	return cloud.Target{AccountID: alias.AccountID, Region: region}
}

// placeAliases keeps an alias that has no region on record where its objects are.
func (b *bench) placeAliases(aliases resource.Aliases) resource.Aliases {
	aliases = slices.Clone(aliases)
	for i, alias := range aliases {
		aliases[i].Region = b.targetOf(alias).Region
	}
	return aliases
}

// refuseCrossings refuses a plan in which a block has passed to a provider in another account. Terraform would look for
// its object there, make a second one, and forget the first.
func (p *proposal) refuseCrossings() error {
	held := map[string]statefile.Object{}
	for _, object := range p.state.Parsed().Objects {
		held[object.Address] = object
	}
	accounts := map[string]string{}
	for _, change := range p.planned.Raw.ResourceChanges {
		accounts[cmp.Or(change.PreviousAddress, change.Address)] = p.planned.Elsewhere[change.Address]
	}
	for _, address := range slices.Sorted(maps.Keys(accounts)) {
		object, exists := held[address]
		from, to := object.OtherAccount(p.wanted), accounts[address]
		if exists && from != to {
			return resource.Errorf(resource.CodeDenied,
				"%s is in %s, and the module now gives it a provider in %s. Nothing was changed.", address,
				p.dialect.Account(cmp.Or(from, p.wanted.AccountID)), p.dialect.Account(cmp.Or(to, p.wanted.AccountID))).
				WithHint("An object cannot move between accounts. Give the block another name, without a moved block, " +
					"so that one object is deleted and another made.")
		}
	}
	return nil
}
