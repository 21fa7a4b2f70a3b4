package resource

import "regexp"

// Placeholder stands in a generated module where the provider demands a value that is secret, or that an import does
// not return. No run writes it to the cloud.
const Placeholder = "kept-outside-this-module"

// bookkeeping matches the types of other providers than a cloud's whose loss costs nothing.
var bookkeeping = regexp.MustCompile(`^((null|time|terraform)_\w+|random_(id|integer|pet|shuffle|uuid))$`)

// HoldsData reports whether an object of a type may hold something that its code cannot make again. A type that is not
// known to hold nothing does.
func HoldsData(objectType string) bool {
	return !VendorOfType(objectType).Dataless.MatchString(objectType) && !bookkeeping.MatchString(objectType)
}

// ModuleProtected is the value of the module's variable protected.
func (s Spec) ModuleProtected() bool { return s.Protected && !s.ProtectedAsAdopted }
