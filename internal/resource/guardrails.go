package resource

import "time"

// GuardrailsVersion is one version of the guardrails, environments and rules.
type GuardrailsVersion struct {
	Version   int
	Digest    string
	Text      string
	Changes   []string
	Host      string
	CreatedAt time.Time
	// Problems are set on the version in force, while some API process cannot follow its file.
	Problems []string
}
