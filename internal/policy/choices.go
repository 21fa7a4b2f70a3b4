package policy

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
)

// Choices returns what a form may offer the owner, out of the blueprints that exist, with prices for one region.
// Instance types come by family, and the cheapest first.
func (p *Policy) Choices(owner, region string, blueprints []string, prices *price.Table) resource.Choices {
	g := p.Guardrails(owner)
	choices := resource.Choices{
		Regions: g.Regions, Blueprints: []string{}, InstanceTypes: []resource.InstanceType{}, ReviewOnly: *g.ReviewOnly,
	}
	if len(g.Regions) == 0 {
		choices.Regions = slices.Clone(resource.Regions)
	}
	if g.MaxTTL > 0 {
		choices.MaxTTL = resource.FormatDuration(g.MaxTTL)
	}
	for _, name := range blueprints {
		if allows(g.Blueprints, name) {
			choices.Blueprints = append(choices.Blueprints, name)
		}
	}

	// The guardrails may name a type that is newer than the prices.
	names := append(prices.Types(), g.InstanceTypes...)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		cost := prices.Monthly(region, name)
		if instanceTypePattern.MatchString(name) && allows(g.InstanceTypes, name) && (cost != nil || g.MaxMonthlyUSD == 0) {
			choices.InstanceTypes = append(choices.InstanceTypes, resource.InstanceType{Name: name, Cost: cost})
		}
	}
	slices.SortStableFunc(choices.InstanceTypes, byFamilyAndPrice)
	return choices
}

func byFamilyAndPrice(a, b resource.InstanceType) int {
	familyA, _, _ := strings.Cut(a.Name, ".")
	familyB, _, _ := strings.Cut(b.Name, ".")
	unknown := &resource.Cost{MonthlyUSD: math.MaxFloat64}
	return cmp.Or(
		cmp.Compare(familyA, familyB),
		cmp.Compare(cmp.Or(a.Cost, unknown).MonthlyUSD, cmp.Or(b.Cost, unknown).MonthlyUSD),
	)
}

// allows reports whether value matches one of the patterns. An empty list allows anything.
func allows(patterns []string, value string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, err := path.Match(pattern, value)
		return err == nil && matched
	})
}
