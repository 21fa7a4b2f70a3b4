package resource

import (
	"strings"
	"time"
)

// The kinds of Breach.
const (
	ByRule      = "rule"
	ByGuardrail = "guardrail"
	// ByState is of a resource whose state could not be read.
	ByState = "state"
)

// EffectUnknown stands beside a rule's effects, for a Breach that cannot be told.
const EffectUnknown = "unknown"

// How a Breach under proposed guardrails compares with today's.
const (
	BreachNew    = "new"
	BreachKept   = "kept"
	BreachMended = "mended"
)

// Breach is what one rule or guardrail has against a resource.
type Breach struct {
	Kind, By, Effect, Message string
	// Change is set only in a Trial.
	Change string
}

// IsBy reports whether a name is that of its rule or guardrail. The name inputs also covers inputs.ami.
func (b Breach) IsBy(name string) bool {
	by, name := Fold(b.By), Fold(name)
	return by == name || b.Kind == ByGuardrail && strings.HasPrefix(by, name+".")
}

// Offender is a resource with its breaches.
type Offender struct {
	Name, Owner, Environment string
	Breaches                 []Breach
}

// OwnerCompliance counts an owner's resources. Each that has a breach counts once, under its gravest effect.
type OwnerCompliance struct {
	Owner                            string
	Resources, Denied, Held, Unknown int
	// Concealed are private, and count under no effect.
	Concealed int
}

// OccasionalRule is one that would hold for some resources, or not, by who asks and when.
type OccasionalRule struct {
	Name      string
	Resources int
}

// Compliance is what breaks the guardrails in force.
type Compliance struct {
	GuardrailsVersion int
	AsOf              time.Time
	// Pending counts the resources that are yet to be judged, and are in no other figure.
	Pending    int
	Owners     []OwnerCompliance
	Occasional []OccasionalRule
	Items      []Offender
	NextCursor string
}

// Trial is what proposed guardrails say of the resources that exist.
type Trial struct {
	// GuardrailsVersion is the one that they are compared with.
	GuardrailsVersion int
	// Denied, Held and Unknown count resources, as in OwnerCompliance. New and Mended count breaches.
	Resources, Denied, Held, Unknown int
	New, Mended                      int
	Occasional                       []OccasionalRule
	Items                            []Offender
}
