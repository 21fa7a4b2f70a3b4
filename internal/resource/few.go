package resource

import (
	"fmt"
	"strings"
)

// Few lists names for a message, and only counts those past the fifth.
func Few(names []string) string {
	const named = 5
	if len(names) <= named {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
}
