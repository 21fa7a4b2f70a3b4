package resource

import (
	"cmp"
	"regexp"
	"slices"
)

// Ground is what decides when a rollout comes to an environment. The name "" stands for no environment.
type Ground struct {
	Name string
	// Guarded says that it reviews every change, or has approvers of its own.
	Guarded bool
	// PromotedFrom names the environments whose resources have been promoted into it.
	PromotedFrom []string
}

// The tiers of environments, from where a mistake costs least to where it costs most.
const (
	tierDevelopment = iota
	tierTest
	tierStaging
	tierUnknown
	// A resource without an environment may be older than the environments, or adopted, and so may serve customers.
	tierNone
	tierGuarded
	tierProduction
)

// tierWords are tried in order. So "pre-prod" is not production, and "prod-test" is.
var tierWords = []struct {
	tier  int
	words *regexp.Regexp
}{
	{tierStaging, anyWord(`(pre|non)-?(prod|production|prd|live)`)},
	{tierProduction, anyWord(`prod|production|prd|live|dr`)},
	{tierStaging, anyWord(`stage|staging|stg|uat|acc|acceptance|perf|demo|canary`)},
	{tierTest, anyWord(`test|testing|tst|qa|ci|int|integration|sit|e2e`)},
	{tierDevelopment, anyWord(`dev|devel|develop|development|sandbox|sbx|scratch|playground|lab|local|preview|pr`)},
}

func anyWord(words string) *regexp.Regexp { return regexp.MustCompile(`(^|-)(` + words + `)\d*(-|$)`) }

func (g Ground) tier() int {
	if g.Name == "" {
		return tierNone
	}
	for _, known := range tierWords {
		if known.words.MatchString(g.Name) {
			return known.tier
		}
	}
	if g.Guarded {
		return tierGuarded
	}
	return tierUnknown
}

// Stages groups the names of some environments in the order in which a rollout takes them. Those that are stated come
// first, one a stage. The others follow by their names' tiers, within a tier those without a guard first, and among
// equals the source of a promotion before its target. A promotion never outranks a name or a guard, since people also
// copy from production to find a fault.
func Stages(grounds []Ground, stated []string) [][]string {
	ranks := map[string][]int{}
	for _, ground := range grounds {
		ranks[ground.Name] = ground.rank(stated)
	}
	depths := promotionDepths(grounds, func(a, b string) bool { return slices.Equal(ranks[a], ranks[b]) })
	compare := func(a, b string) int {
		return cmp.Or(slices.Compare(ranks[a], ranks[b]), cmp.Compare(depths[a], depths[b]))
	}
	var names []string
	for _, ground := range grounds {
		names = append(names, ground.Name)
	}
	slices.Sort(names)
	slices.SortStableFunc(names, compare)

	var stages [][]string
	for i, name := range names {
		if i == 0 || compare(names[i-1], name) != 0 {
			stages = append(stages, nil)
		}
		stages[len(stages)-1] = append(stages[len(stages)-1], name)
	}
	return stages
}

func (g Ground) rank(stated []string) []int {
	place := slices.Index(stated, g.Name)
	switch {
	case place >= 0:
		return []int{place}
	case g.Guarded:
		return []int{len(stated), g.tier(), 1}
	}
	return []int{len(stated), g.tier(), 0}
}

// promotionDepths counts, for each environment, its equals from which a chain of promotions leads to it, and itself.
// So a target counts more than its source, and those on a circle count the same.
func promotionDepths(grounds []Ground, equal func(a, b string) bool) map[string]int {
	sources := map[string][]string{}
	for _, ground := range grounds {
		sources[ground.Name] = ground.PromotedFrom
	}
	depths := map[string]int{}
	for _, ground := range grounds {
		reached := []string{ground.Name}
		for i := 0; i < len(reached); i++ {
			for _, source := range sources[reached[i]] {
				if equal(source, ground.Name) && !slices.Contains(reached, source) {
					reached = append(reached, source)
				}
			}
		}
		depths[ground.Name] = len(reached)
	}
	return depths
}
