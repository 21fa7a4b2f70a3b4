package resource

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// grounds reads NAME, with ! for a guard and <SOURCE for a promotion. The name _ is no environment.
func grounds(text string) (all []Ground) {
	for word := range strings.FieldsSeq(text) {
		parts := strings.Split(strings.ReplaceAll(word, "_", ""), "<")
		name, guarded := strings.CutSuffix(parts[0], "!")
		all = append(all, Ground{Name: name, Guarded: guarded, PromotedFrom: parts[1:]})
	}
	return all
}

func TestARolloutGoesFromDevelopmentToProduction(t *testing.T) {
	for _, c := range []struct{ grounds, stated, want string }{
		{"prod staging dev qa", "", "[[dev] [qa] [staging] [prod]]"},
		{"prod _ blue dev", "", "[[dev] [blue] [] [prod]]"},
		{"eu-prod prod2 pre-prod nonprod prod-test", "", "[[nonprod pre-prod] [eu-prod prod-test prod2]]"},
		{"product device dev", "", "[[dev] [device product]]"},
		{"alpha! beta _", "", "[[beta] [] [alpha]]"},
		{"dev! prod", "", "[[dev] [prod]]"},
		{"prod-eu! prod-us", "", "[[prod-us] [prod-eu]]"},
		{"a<b b<c c", "", "[[c] [b] [a]]"},
		{"a<b b<a c<a", "", "[[a b] [c]]"},
		{"dev<prod prod", "", "[[dev] [prod]]"},
		{"blue<green green!", "", "[[blue] [green]]"},
		{"dev prod green blue _", "green blue dev", "[[green] [blue] [dev] [] [prod]]"},
	} {
		require.Equal(t, c.want, fmt.Sprint(Stages(grounds(c.grounds), strings.Fields(c.stated))), c.grounds)
	}
}

func TestNoGuardOrPromotionPutsProductionFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(29, 0))
	names := []string{"", "dev", "qa", "staging", "blue", "green", "prod"}
	for range 500 {
		var all []Ground
		for _, name := range names {
			source := names[random.IntN(len(names))]
			all = append(all, Ground{Name: name, Guarded: name != "" && random.IntN(2) == 0, PromotedFrom: []string{source}})
		}
		stages := Stages(all, nil)
		require.ElementsMatch(t, names, slices.Concat(stages...))
		require.Equal(t, [][]string{{"dev"}, {"prod"}}, [][]string{stages[0], stages[len(stages)-1]})

		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		require.Equal(t, stages, Stages(all, nil))
	}
}
