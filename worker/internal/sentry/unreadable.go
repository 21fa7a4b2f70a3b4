package sentry

import (
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/provider"
)

// shortestSecret is the length from which a text does not stand elsewhere by chance.
const shortestSecret = 10

// noteUnreadable names, for an update, the attributes that a provider may be unable to read back: the secrets, and the
// versions that stand in for write-only arguments. A secret may be new, so it is hidden before an error can quote it.
func (s *Sentry) noteUnreadable(call provider.Call) {
	if s.planned == nil {
		return
	}
	for _, change := range s.planned.Raw.ResourceChanges {
		if change.Type != call.Type || !change.Change.Actions.Update() {
			continue
		}
		sensitive, _ := change.Change.AfterSensitive.(map[string]any)
		for name, given := range call.Values {
			if given != nil && (sensitive[name] == true || strings.HasSuffix(name, resource.WriteOnlyVersion)) {
				call.Unreadable[name] = true
			}
			text, _ := given.(string)
			if sensitive[name] == true && len(text) >= shortestSecret {
				s.Log.Secrets.Add(text)
			}
		}
	}
}
