package blueprint

import "slices"

// WithSensitive returns the blueprint as if its module marked some further inputs sensitive. A resource keeps its
// secrets through this when it moves to a version that does not mark them.
func (b *Blueprint) WithSensitive(names []string) *Blueprint {
	if len(names) == 0 {
		return b
	}
	marked := *b
	marked.Variables = slices.Clone(b.Variables)
	for i, variable := range marked.Variables {
		if slices.Contains(names, variable.Name) {
			marked.Variables[i].Sensitive = true
		}
	}
	return &marked
}
