package catalog_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

// seat is where one version has an object, with the moved blocks about it in the root and in its own child module.
type seat struct{ call, callKey, name, key, rootMoves, childMoves string }

func (s seat) local() string { return "terraform_data." + s.name + s.key }

func (s seat) address() string {
	if s.call == "" {
		return s.local()
	}
	return "module." + s.call + s.callKey + "." + s.local()
}

func movedBlock(from, to string) string {
	return fmt.Sprintf("moved {\nfrom = %s\nto = %s\n}\n", from, to)
}

// refactored returns a seat after one change. Only a new name keeps the earlier blocks, which then form a chain.
func (s seat) refactored(dice *rand.Rand, fresh string) seat {
	next := seat{call: s.call, callKey: s.callKey, name: s.name, key: s.key}
	otherKey := func(key string) string {
		keys := slices.DeleteFunc([]string{"", "[0]", `["` + fresh + `"]`}, func(other string) bool { return other == key })
		return keys[dice.IntN(len(keys))]
	}
	own := &next.rootMoves
	if s.call != "" {
		own = &next.childMoves
	}
	switch choice := dice.IntN(5); {
	case choice == 0:
		next.rootMoves, next.childMoves, next.name = s.rootMoves, s.childMoves, fresh
		*own += movedBlock("terraform_data."+s.name, "terraform_data."+fresh)
	case choice == 1:
		next.key = otherKey(s.key)
		*own = movedBlock(s.local(), next.local())
	case s.call == "":
		next.call, next.callKey = fresh, otherKey("none")
		next.rootMoves = movedBlock(s.address(), next.address())
	case choice == 2:
		next.childMoves, next.call = s.childMoves, fresh
		next.rootMoves = movedBlock("module."+s.call, "module."+fresh)
	case choice == 3:
		next.callKey = otherKey(s.callKey)
		next.rootMoves = movedBlock("module."+s.call+s.callKey, "module."+s.call+next.callKey)
	default:
		next.call, next.callKey = "", ""
		next.rootMoves = movedBlock(s.address(), next.address())
	}
	return next
}

func repeating(key string) string {
	switch key {
	case "":
		return ""
	case "[0]":
		return "count = 1\n"
	}
	return "for_each = toset(" + key + ")\n"
}

func filesOf(seats []seat, number int) map[string][]byte {
	files := st.Bundle("hook", fmt.Sprintln("#", number))
	for i, s := range seats {
		code := fmt.Sprintf("resource \"terraform_data\" %q {\n%sinput = %d\n}\n", s.name, repeating(s.key), i)
		if s.call != "" {
			files[fmt.Sprintf("module/m%d/main.tf", i)] = []byte(code + s.childMoves)
			code = fmt.Sprintf("module %q {\n%ssource = \"./m%d\"\n}\n", s.call, repeating(s.callKey), i)
		}
		files["module/main.tf"] = append(files["module/main.tf"], code+s.rootMoves...)
	}
	return files
}

type member struct {
	seats  []seat
	files  map[string][]byte
	digest string
}

func (m member) addresses() (addresses []string) {
	for _, s := range m.seats {
		addresses = append(addresses, s.address())
	}
	return addresses
}

// publishFamily publishes versions that each refactor any earlier one.
func publishFamily(w *st.World, dice *rand.Rand, size int) (family []member) {
	publish := func(m member) member {
		version, err := w.Catalog.Publish(w.T.Context(), st.Publisher, m.files, "", "")
		require.NoError(w.T, err)
		m.digest = version.Digest
		return m
	}
	seats := []seat{{name: "a"}, {name: "b", key: "[0]"}, {call: "c", name: "c"}}
	family = append(family, publish(member{seats: seats, files: filesOf(seats, 0)}))
	for number := 1; number < size; number++ {
		before := publish(family[max(dice.IntN(number), dice.IntN(number))])
		seats := slices.Clone(before.seats)
		for i := range seats {
			if dice.IntN(3) > 0 {
				seats[i] = seats[i].refactored(dice, fmt.Sprintf("n%d_%d", number, i))
			}
		}
		family = append(family, publish(member{seats: seats, files: filesOf(seats, number)}))
	}
	return family
}

func TestAnyWalkOverVersionsKeepsEveryObject(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := st.Staged(t, config.Environment{}, st.WithPublishers)
			family := publishFamily(w, rand.New(rand.NewPCG(seed, 28)), 10)
			for _, from := range family {
				for _, to := range family {
					route, err := w.Catalog.Route(t.Context(), w.Store.Queries, from.digest, to.digest)
					require.NoError(t, err)
					arrivals := route.Arrivals(from.addresses())
					for i, address := range from.addresses() {
						require.Equal(t, to.addresses()[i], arrivals[address], "%s\nto\n%s", from.files, to.files)
					}
				}
			}
		})
	}
}

// Terraform itself judges the states here, some of which an upgrade has claimed without getting as far as to write.
func TestSlowTerraformFindsEveryObjectOnAnyWalk(t *testing.T) {
	tools := sandboxtest.Tools(t)
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w, dice := st.Staged(t, config.Environment{}, st.WithPublishers), rand.New(rand.NewPCG(seed, 29))
			family := publishFamily(w, dice, 10)
			apply := func(m member, state []byte) []byte {
				dir := t.TempDir()
				files := maps.Clone(m.files)
				files["module/terraform.tfstate"] = state
				for name, content := range files {
					require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
					require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
				}
				for _, args := range [][]string{{"get"}, {"apply", "-auto-approve"}} {
					cmd := exec.CommandContext(t.Context(), tools.Bin("terraform"), append(args, "-no-color")...)
					cmd.Dir, cmd.Env = filepath.Join(dir, "module"), tools.Env(dir)
					out, err := cmd.CombinedOutput()
					require.NoError(t, err, "%s\n%s", out, m.files)
					if state != nil && args[0] == "apply" {
						require.Contains(t, string(out), "0 added, 0 changed, 0 destroyed", "%s\n%s", state, m.files)
					}
				}
				state, err := os.ReadFile(filepath.Join(dir, "module/terraform.tfstate"))
				require.NoError(t, err)
				return state
			}
			at := family[dice.IntN(len(family))]
			state := apply(at, nil)
			for range 12 {
				to := family[dice.IntN(len(family))]
				route, err := w.Catalog.Route(t.Context(), w.Store.Queries, at.digest, to.digest)
				require.NoError(t, err)
				addresses, err := statefile.Addresses(state)
				require.NoError(t, err)
				changes, err := route.Readdress(addresses)
				require.NoError(t, err)
				state, err = statefile.Readdressed(state, changes)
				require.NoError(t, err)
				if dice.IntN(4) > 0 {
					state = apply(to, state)
				}
				at = to
			}
		})
	}
}

func TestGoingBackOverUnusualMoves(t *testing.T) {
	data := func(names ...string) (code string) {
		for _, name := range names {
			code += fmt.Sprintf("resource \"terraform_data\" %q {}\n", name)
		}
		return code
	}
	const a, b, c = "terraform_data.a", "terraform_data.b", "terraform_data.c"
	const aside = a + "_displaced_by_rigger"
	for name, test := range map[string]struct {
		versions      []string
		from, to      int
		objects, held []string
		changes       map[string]string
		refusal       string
	}{
		"an ordinary upgrade is left to Terraform": {
			versions: []string{data("a"), data("b") + movedBlock(a, b)}, to: 1, objects: []string{a},
		},
		"a later version has the old code": {
			versions: []string{data("a"), data("b") + movedBlock(a, b), data("b"), data("a") + "# again"},
			from:     2, to: 3, objects: []string{b}, changes: map[string]string{b: a},
		},
		"the address has passed to a new object": {
			versions: []string{data("a"), data("b") + movedBlock(a, b), data("a", "b")},
			from:     2, objects: []string{a, b}, changes: map[string]string{a: aside, b: a},
		},
		"which gets it back if the way back is given up": {
			versions: []string{data("a"), data("b") + movedBlock(a, b), data("a", "b")},
			to:       2, objects: []string{a, aside}, changes: map[string]string{a: b, aside: a},
		},
		"a merged block takes back only what came from the other": {
			versions: []string{data("a", "c"), data("c") + movedBlock(a, c)},
			from:     1, objects: []string{c}, held: []string{c},
		},
		"and does take back that": {
			versions: []string{data("a", "c"), data("c") + movedBlock(a, c)},
			from:     1, objects: []string{c}, held: []string{a}, changes: map[string]string{c: a},
		},
		"an object that is new stays, for the plan to show": {
			versions: []string{data("a"), data("a", "b")}, from: 1, objects: []string{a, b},
		},
		"another type is Terraform's going forwards": {
			versions: []string{`resource "null_resource" "a" {}`, data("a") + movedBlock("null_resource.a", a)},
			to:       1, objects: []string{"null_resource.a"},
		},
		"and is refused going back": {
			versions: []string{`resource "null_resource" "a" {}`, data("a") + movedBlock("null_resource.a", a)},
			from:     1, objects: []string{a}, refusal: blueprint.CodeIrreversible,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := st.Staged(t, config.Environment{}, st.WithPublishers)
			var digests []string
			for _, module := range test.versions {
				version, err := w.Catalog.Publish(t.Context(), st.Publisher, st.Bundle("hook", module), "", "")
				require.NoError(t, err)
				digests = append(digests, version.Digest)
			}
			route, err := w.Catalog.Route(t.Context(), w.Store.Queries, digests[test.from], digests[test.to])
			require.NoError(t, err)
			route.Held = test.held
			changes, err := route.Readdress(test.objects)
			require.Equal(t, test.refusal, resource.CodeOf(err))
			require.True(t, maps.Equal(test.changes, changes), changes)
		})
	}
}
