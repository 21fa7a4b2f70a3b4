package blueprint_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
)

// graph is a random stack. needs holds, by key, the members that each follows, and optional those with a condition.
type graph struct {
	keys     []string
	needs    map[string][]string
	optional map[string]bool
}

// randomGraph lets a member follow those before it and, rarely, any other.
func randomGraph(dice *rand.Rand) graph {
	g := graph{needs: map[string][]string{}, optional: map[string]bool{}}
	for i := range 1 + dice.IntN(12) {
		g.keys = append(g.keys, fmt.Sprint("m", i))
	}
	for i, key := range g.keys {
		g.optional[key] = dice.IntN(3) == 0
		for j, other := range g.keys {
			if j < i && dice.IntN(3) == 0 || dice.IntN(60) == 0 {
				g.needs[key] = append(g.needs[key], other)
			}
		}
	}
	dice.Shuffle(len(g.keys), func(i, j int) { g.keys[i], g.keys[j] = g.keys[j], g.keys[i] })
	return g
}

// manifest makes a member's first tie a reference, and lists the rest under after.
func (g graph) manifest() string {
	inputs, members := "", ""
	for _, key := range g.keys {
		members += fmt.Sprintf("  %s:\n    blueprint: part\n", key)
		if needs := g.needs[key]; needs != nil {
			members += fmt.Sprintf("    references: {text: %s.id}\n    after: [%s]\n", needs[0], strings.Join(needs[1:], ", "))
		}
		if g.optional[key] {
			inputs += key + ": {default: true},"
			members += fmt.Sprintf("    when: ${inputs.%s}\n", key)
		}
	}
	return "name: random\ninputs: {" + inputs + "}\nmembers:\n" + members
}

// hasCycle takes away the members that need none of the rest, for as long as there are any.
func (g graph) hasCycle() bool {
	rest := g.keys
	for range g.keys {
		remains := func(key string) bool { return slices.Contains(rest, key) }
		rest = slices.DeleteFunc(slices.Clone(rest), func(key string) bool { return !slices.ContainsFunc(g.needs[key], remains) })
	}
	return len(rest) > 0
}

func TestAnyStackIsRefusedForACycleOrExpandsInOrder(t *testing.T) {
	find, cycles := finderOf(t), 0
	const seeds = 300
	for seed := range uint64(seeds) {
		dice := rand.New(rand.NewPCG(seed, 1))
		g := randomGraph(dice)
		b, err := readStack(find, g.manifest())
		if g.hasCycle() {
			require.ErrorContains(t, err, "form a cycle", "seed %d", seed)
			cycles++
			continue
		}
		require.NoError(t, err, "seed %d", seed)

		inputs := map[string]any{}
		for _, key := range b.InputNames() {
			inputs[key] = dice.IntN(2) == 0
		}
		absent := func(key string) bool { return inputs[key] == false }
		members := expand(t, b, inputs)
		var made []string
		for _, member := range members {
			require.ElementsMatch(t, slices.DeleteFunc(slices.Clone(g.needs[member.Key]), absent), member.After, "seed %d", seed)
			require.Subset(t, made, member.After, "seed %d", seed)
			for _, source := range member.References {
				require.Contains(t, member.After, source.Member, "seed %d", seed)
			}
			made = append(made, member.Key)
		}
		require.ElementsMatch(t, slices.DeleteFunc(g.keys, absent), made, "seed %d", seed)

		stored, err := blueprint.FromArchive(b.Archive())
		require.NoError(t, err)
		require.Equal(t, b.Digest, stored.Digest, "seed %d", seed)
		require.Equal(t, members, expand(t, stored, inputs), "seed %d", seed)
	}
	require.Greater(t, min(cycles, seeds-cycles), seeds/10, "both outcomes must be common")
}

// A manifest with any piece cut out or doubled is refused with a reason, or else is a stack that can be stored.
func TestADamagedManifestIsRefusedOrWhole(t *testing.T) {
	find := finderOf(t)
	for seed := range uint64(2000) {
		dice := rand.New(rand.NewPCG(seed, 2))
		from := dice.IntN(len(optionalStack))
		to := min(from+1+dice.IntN(30), len(optionalStack))
		manifest := optionalStack[:from] + strings.Repeat(optionalStack[from:to], 2*dice.IntN(2)) + optionalStack[to:]
		b, err := readStack(find, manifest)
		if err != nil {
			require.NotEmpty(t, blueprint.Problems(err), "%v\n%s", err, manifest)
			continue
		}
		stored, err := blueprint.FromArchive(b.Archive())
		require.NoError(t, err, manifest)
		require.Equal(t, b.Info(), stored.Info(), manifest)
		_, err = b.Entity()
		require.NoError(t, err, manifest)
	}
}
