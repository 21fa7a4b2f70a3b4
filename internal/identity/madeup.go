package identity

import (
	"crypto/rand"
	"encoding/json"
	"strings"
)

// MadeUp reports whether a provider's answer to an import is one that it would give whatever the id. The import of a
// Vault policy invents one, and that of a database returns the region's only one. So the answer is compared with that
// for an id which nothing has.
//
// fits says that the answer has the arguments that were asked for. ask imports another id, and returns nil on any
// failure, since that shows that the id matters.
func MadeUp(id string, found map[string]any, fits bool, ask func(id string) map[string]any) bool {
	controlID := id + "-" + strings.ToLower(rand.Text()[:8])
	anything := ask(controlID)
	if anything == nil {
		return false
	}
	// Both were decoded from JSON or its like.
	answer, _ := json.Marshal(found)
	control, _ := json.Marshal(anything)

	// One object can read differently twice, as a database's latest restorable time does.
	sameID := textOf(found, "id") != "" && textOf(found, "id") == textOf(anything, "id")
	if sameID || string(answer) == string(control) {
		return !fits
	}
	return string(answer) == strings.ReplaceAll(string(control), controlID, id)
}
