package work

import "github.com/rigger/rigger/internal/resource"

// Crossing takes the objects of a state from one version of a blueprint to another. From is empty if it is not known.
type Crossing struct {
	From, To  string
	Addresses []string
}

// Readdressing is what a Crossing does to a state.
type Readdressing struct {
	// Changes has the new addresses, by the old.
	Changes map[string]string
	// Refusal is set if an object cannot cross, so that a plan would delete it and make it anew.
	Refusal *resource.Error
}
