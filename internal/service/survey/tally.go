package survey

import (
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/compliance"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// count adds a resource to its owner's figures.
func count(figures *resource.OwnerCompliance, finding compliance.Finding) {
	figures.Resources++
	switch finding.Gravest() {
	case config.EffectDeny:
		figures.Denied++
	case config.EffectReview:
		figures.Held++
	case resource.EffectUnknown:
		figures.Unknown++
	}
}

// occasions counts the resources for which each rule holds, or not, by the occasion.
type occasions map[string]int

func (o occasions) add(finding compliance.Finding) {
	for _, name := range finding.Occasional {
		o[name]++
	}
}

func (o occasions) list() []resource.OccasionalRule {
	rules := []resource.OccasionalRule{}
	for _, name := range slices.Sorted(maps.Keys(o)) {
		rules = append(rules, resource.OccasionalRule{Name: name, Resources: o[name]})
	}
	return rules
}

// place orders resources by owner and then by name, and is the cursor of a page.
func place(owner, name string) string { return owner + " " + name }
