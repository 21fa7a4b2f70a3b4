package resource

import (
	"cmp"
	"slices"
)

// Alias is where an alias of the cloud's provider works for one resource. The configuration decides that once, so no
// later edit of it can point a plan at another place than the objects are in.
type Alias struct {
	// Name is NAME.ALIAS, such as aws.dns.
	Name      string `json:"alias"`
	AccountID string `json:"account_id"`
	// Region is empty if the module gives its own.
	Region string `json:"region,omitempty"`
}

// Aliases have distinct names.
type Aliases []Alias

// Named returns the one with a name.
func (a Aliases) Named(name string) (Alias, bool) {
	at := slices.IndexFunc(a, func(alias Alias) bool { return alias.Name == name })
	if at < 0 {
		return Alias{}, false
	}
	return a[at], true
}

// With adds those of some others whose names are new.
func (a Aliases) With(others Aliases) Aliases {
	all := slices.Clone(a)
	for _, alias := range others {
		if _, known := all.Named(alias.Name); !known {
			all = append(all, alias)
		}
	}
	slices.SortFunc(all, func(a, b Alias) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// AllAliases returns those that the resource asks for, and those through which it may still have objects.
// Where the two differ in the account, it is that of the objects.
func (r *Resource) AllAliases() Aliases {
	all := r.UsedAliases.With(r.Aliases)
	for i, alias := range all {
		if asked, ok := r.Aliases.Named(alias.Name); ok && asked.AccountID == alias.AccountID {
			all[i] = asked
		}
	}
	return all
}

// ShedAliases forgets those that the resource no longer asks for. It is for when a whole apply has succeeded.
func (r *Resource) ShedAliases() {
	r.UsedAliases = slices.DeleteFunc(r.AllAliases(), func(alias Alias) bool {
		_, asked := r.Aliases.Named(alias.Name)
		return !asked
	})
}

// OtherAccounts returns those of AllAliases that work in another account than the resource's own.
func (r *Resource) OtherAccounts() Aliases {
	return slices.DeleteFunc(r.AllAliases(), func(alias Alias) bool { return alias.AccountID == r.AccountID })
}

// OtherAccountIDs returns the accounts of OtherAccounts, sorted and each once.
func (r *Resource) OtherAccountIDs() (ids []string) {
	for _, alias := range r.OtherAccounts() {
		ids = append(ids, alias.AccountID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// OtherAccountOf returns the account in which a NAME.ALIAS works, or "" if that is the resource's own.
func (r *Resource) OtherAccountOf(name string) string {
	alias, _ := r.OtherAccounts().Named(name)
	return alias.AccountID
}
