package sentry

import (
	"strings"

	"github.com/rigger/rigger/worker/internal/provider"
)

// noteUnreadable names, for an update, the attributes that a provider may be unable to read back: the secrets, and the
// versions that stand in for write-only arguments.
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
			if given != nil && (sensitive[name] == true || strings.HasSuffix(name, "_wo_version")) {
				call.Unreadable[name] = true
			}
		}
	}
}
