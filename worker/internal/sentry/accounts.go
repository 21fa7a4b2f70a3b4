package sentry

import (
	"cmp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/provider"
)

// siteIn returns the resource's site, moved to one of its accounts.
func (s *Sentry) siteIn(account string) identity.Site {
	site := s.Site
	site.Account = cmp.Or(account, site.Account)
	return site
}

// accountOf returns the account of an object or a read in the plan.
func (m *Memory) accountOf(change *tfjson.ResourceChange) string {
	return m.planned.Elsewhere[change.Address]
}

// refuseUnplannedAccount holds the providers to what the gate was told. That came from the module's text, while a call
// shows which credentials it really has.
func (s *Sentry) refuseUnplannedAccount(call provider.Call) error {
	if call.Account == "" || call.Deed != provider.Create && call.Deed != provider.Update {
		return nil
	}
	planned := slices.ContainsFunc(s.planned.Raw.ResourceChanges, func(change *tfjson.ResourceChange) bool {
		return change.Type == call.Type && s.accountOf(change) == call.Account && !change.Change.Actions.NoOp()
	})
	if planned {
		return nil
	}
	return resource.Errorf(resource.CodeDenied, "The plan has no change to any %s in %s, so Rigger has not let one be made.",
		call.Type, s.Dialect.Account(call.Account)).
		WithHint("Have the publisher pass that provider to its module under providers.")
}
