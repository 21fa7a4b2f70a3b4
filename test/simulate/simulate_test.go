// Package simulate plays seeded games on the real service, store, worker and keeper of repositories, with real PostgreSQL
// and Vault. The cloud, the forge and Terraform are models, and the clock is the test's. See docs/contributors/testing.md.
package simulate

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	faults   = flag.Int("faults", 100, "how many faults to inject")
	seed     = flag.Uint64("seed", 1, "the seed of all games")
	replay   = flag.String("moves", "", "the moves of one game, as a failure prints them")
	patience = flag.Duration("shrink", 2*time.Minute, "how long to look for a shorter sequence")
)

const movesAGame = 120

// total is for the last line.
var total struct{ faults, violations int }

func TestMain(m *testing.M) {
	code := m.Run()
	fmt.Printf("%d faults, %d violations\n", total.faults, total.violations)
	os.Exit(code)
}

func TestSimulation(t *testing.T) {
	random, counts := rand.New(rand.NewPCG(*seed, 0)), map[string]int{}
	for games := 1; total.faults < *faults; games++ {
		moves := make([]uint32, movesAGame)
		for i := range moves {
			moves[i] = random.Uint32()
		}
		if *replay != "" {
			moves, *faults = parse(t, *replay), 0
		}
		result := play(t, moves)
		for name, n := range result.counts {
			if counts[name] += n; strings.HasPrefix(name, "fault: ") {
				total.faults += n
			}
		}
		if result.violation != nil {
			total.violations++
			moves, result = shorten(t, moves[:result.played], result)
			t.Fatalf("Game %d of seed %d broke the rule %q: %s\n\n%s\n\nPlay it again with: make simulate MOVES=%s",
				games, *seed, result.violation.rule, result.violation.detail, strings.Join(result.story, "\n"), strings.Trim(strings.ReplaceAll(fmt.Sprint(moves), " ", ","), "[]"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if kind, asked := strings.CutPrefix(name, "asked: "); !asked {
			t.Logf("%6d %s", counts[name], name)
		} else if counts[name] >= 100 && counts["accepted: "+kind] == 0 {
			t.Errorf("Every %s was refused, so none was put to the test.", kind)
		}
	}
}

func parse(t *testing.T, list string) (moves []uint32) {
	for text := range strings.SplitSeq(list, ",") {
		move, err := strconv.ParseUint(text, 10, 32)
		require.NoError(t, err)
		moves = append(moves, uint32(move))
	}
	return moves
}

// shorten drops moves for as long as the same rule breaks. Each move is its own seed, so the rest choose as they did.
func shorten(t *testing.T, moves []uint32, failed outcome) ([]uint32, outcome) {
	deadline := time.Now().Add(*patience)
	try := func(fewer []uint32) bool {
		if len(fewer) == len(moves) || time.Now().After(deadline) {
			return false
		}
		result := play(t, fewer)
		same := result.violation != nil && result.violation.rule == failed.violation.rule
		if same {
			moves, failed = fewer[:result.played], result
		}
		return same
	}
	for _, name := range subjects {
		try(slices.DeleteFunc(slices.Clone(moves), func(move uint32) bool { return subjectOf(move) == name }))
	}
	for size, dropped := max(len(moves)/2, 1), false; size > 0; dropped = false {
		for from := 0; from < len(moves); {
			if try(slices.Delete(slices.Clone(moves), from, min(from+size, len(moves)))) {
				dropped = true
			} else {
				from += size
			}
		}
		if size > 1 || !dropped {
			size /= 2
		}
	}
	return moves, failed
}
