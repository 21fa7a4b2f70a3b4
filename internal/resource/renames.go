package resource

import "slices"

// Renames says what another version of a blueprint calls the inputs of one. It holds only the names that change. An
// empty one marks an input that is gone, and whose name has passed to another.
type Renames map[string]string

// Of returns the name that an input takes.
func (r Renames) Of(name string) string {
	renamed, changes := r[name]
	if !changes {
		return name
	}
	return renamed
}

// Names returns, in order, the names that some inputs take.
func (r Renames) Names(names []string) []string {
	if len(r) == 0 {
		return names
	}
	var renamed []string
	for _, name := range names {
		renamed = append(renamed, r.Of(name))
	}
	return Distinct(slices.DeleteFunc(renamed, func(name string) bool { return name == "" }))
}

// Renamed returns the values of some inputs under the names that they take.
func Renamed[T any](r Renames, values map[string]T) map[string]T {
	if len(r) == 0 || values == nil {
		return values
	}
	renamed := map[string]T{}
	for name, value := range values {
		renamed[r.Of(name)] = value
	}
	delete(renamed, "")
	return renamed
}

// Spec returns one with its inputs renamed. Its Secrets stay sealed under the old names.
func (r Renames) Spec(spec Spec) Spec {
	spec.Inputs, spec.References = Renamed(r, spec.Inputs), Renamed(r, spec.References)
	spec.SensitiveInputs = r.Names(spec.SensitiveInputs)
	spec.Overrides, spec.PromotedReferences = r.Names(spec.Overrides), r.Names(spec.PromotedReferences)
	return spec
}
