package blueprint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// CodeIrreversible means that a moved block gave an object another type, and the version asked for has the old one.
// Next step: keep to a version with the new type, or have one published that does without the fault.
const CodeIrreversible = "irreversible_move"

// asideSuffix ends the name of an object whose address has gone back to an earlier one. No module has such a block, so
// a plan shows its deletion. Should the address be free again before that, the object returns to it.
const asideSuffix = "_displaced_by_rigger"

// Route is the way between two versions of a blueprint, through the tree of them all.
type Route struct {
	// Back runs from the first version to the latest that both descend from, and Forth on from there. The last of them
	// all is the destination.
	Back, Forth []*Blueprint
	// Writers are further versions whose moved blocks may have put an object where it is.
	Writers []*Blueprint
	// Held are the addresses that the state had when the destination last wrote it. They decide where moved blocks alone
	// cannot tell whether an object was moved.
	Held []string
}

// journey is one object's way along a Route.
type journey struct {
	from, to address
	// lost is set if a version on the way had no place for it.
	lost bool
}

// Readdress returns the addresses that must change for the destination to find some objects, given all that a state
// has. It is empty if Terraform needs no help. An object whose type would have to change stays, and is named by the
// error, which leaves the rest of the answer good.
func (r Route) Readdress(objects []string) (changes map[string]string, refusal error) {
	goal, changes := r.destination(), map[string]string{}
	var journeys []journey
	needed := false
	for _, object := range objects {
		from := parseAddress(object)
		if from == nil {
			continue
		}
		j := r.travel(from)
		arrival := goal.moved(j.to)
		if j.to.objectType() != from.objectType() && arrival.objectType() != from.objectType() {
			if goal.place(arrival) != nil && !slices.Equal(arrival, goal.moved(from)) {
				refusal = cmp.Or(refusal, irreversible(from, arrival))
			}
			j.to = from
		} else if arrival.objectType() == from.objectType() {
			j.to = arrival
		}
		needed = needed || !slices.Equal(goal.moved(j.to), goal.moved(from))
		journeys = append(journeys, j)
	}
	if !needed {
		return changes, refusal
	}
	slices.SortStableFunc(journeys, func(a, b journey) int { return cmp.Compare(a.rank(), b.rank()) })
	taken := map[string]bool{}
	for _, j := range journeys {
		to := slices.Clone(j.to)
		for taken[to.String()] {
			to[len(to)-1].name += asideSuffix
		}
		taken[to.String()] = true
		if !slices.Equal(to, j.from) {
			changes[j.from.String()] = to.String()
		}
	}
	return changes, refusal
}

// rank orders the claims to one address. As in Terraform, an object that is there keeps another from moving in.
func (j journey) rank() int {
	switch {
	case j.lost:
		return 2
	case !slices.Equal(j.from, j.to):
		return 1
	}
	return 0
}

func irreversible(from, to address) error {
	return resource.Errorf(CodeIrreversible,
		"This version has %s where the state has %s. A moved block changed that object's type, "+
			"and Rigger cannot change it again without deleting the object.", to, from).
		WithHint("Upgrade to a version that has %s, or to the one with that moved block.", from.block())
}

func (r Route) destination() *Blueprint {
	all := slices.Concat(r.Back, r.Forth)
	return all[len(all)-1]
}

func (r Route) travel(from address) journey {
	j := journey{from: from, to: slices.Clone(from)}
	name, aside := strings.CutSuffix(from.last().name, asideSuffix)
	if aside {
		j.to[len(j.to)-1].name, j.lost = name, true
		return j
	}
	goal, passed := r.destination(), []address{from}
	arrive := func(version *Blueprint, at address) {
		placed := version.place(at)
		j.lost = j.lost || placed == nil
		if placed != nil && version != goal {
			at = placed
		}
		j.to, passed = at, append(passed, at)
	}
	// The first version may have been stopped before it made its own moves.
	if r.Back[0] != goal {
		j.to = r.Back[0].moved(from)
	}
	for i, earlier := range r.Back[1:] {
		back := r.undo(j.to, r.Back[i].moves, earlier)
		if back == nil {
			j.lost = j.lost || earlier.place(j.to) == nil
			continue
		}
		arrive(earlier, earlier.moved(back))
	}
	for _, later := range r.Forth {
		arrive(later, later.moved(j.to))
	}
	if goal.place(goal.moved(j.to)) != nil {
		return j
	}
	// The destination may have the outcome of a move without its block.
	for _, at := range passed {
		if goal.place(goal.moved(at)) != nil {
			return journey{from: from, to: at, lost: true}
		}
	}
	// The destination may be a later version with the code of an earlier one.
	var moves []move
	for _, version := range slices.Concat(r.Back, r.Forth, r.Writers) {
		moves = append(moves, version.moves...)
	}
	back := r.undo(j.to, moves, goal)
	if back != nil {
		j.to, j.lost = back, false
	}
	return j
}

// undo returns the address that some moves brought an object from, if an earlier version has a place for it there, and
// otherwise nil. Of several it takes one that is Held, or else the one furthest back.
func (r Route) undo(at address, moves []move, earlier *Blueprint) (best address) {
	sources, bestHeld := sourcesOf(at, moves), false
	for i, source := range sources {
		placed := earlier.place(earlier.moved(source))
		if placed == nil || i == 0 && earlier.place(source) == nil {
			continue
		}
		held := earlier == r.destination() && slices.Contains(r.Held, placed.String())
		if held || !bestHeld {
			best, bestHeld = source, held
		}
	}
	if bestHeld && r.stood(at, earlier) {
		return at
	}
	return best
}

// stood reports whether the destination had an object at an address too, so that no move can have gone there.
func (r Route) stood(at address, earlier *Blueprint) bool {
	return earlier.place(at) != nil && slices.Contains(r.Held, at.String())
}

// Attribute returns an ADDRESS.PATH of the first version as the destination has it. One that cannot follow its block,
// into a child module for instance, stays as it is.
func (r Route) Attribute(attribute string) string {
	block, path, ok := r.Back[0].SplitAttribute(attribute)
	if !ok {
		return attribute
	}
	_, to := r.block(block)
	if len(to) != 1 {
		return attribute
	}
	return to.block() + "." + path
}

// block follows one object of a resource block of the first version, and gives nil if none has a place in the
// destination. It tries the instances that a move names, and then any.
func (r Route) block(name string) (from, to address) {
	start, goal := r.Back[0], r.destination()
	plain := start.anInstanceOf(parseAddress(name))
	if plain == nil {
		return nil, nil
	}
	var objects []address
	for _, version := range slices.Concat(r.Back, r.Forth, r.Writers) {
		for _, m := range version.moves {
			objects = append(objects, keyedAs(plain, m.scope, m.from), keyedAs(plain, m.scope, m.to))
		}
	}
	for _, object := range append(objects, plain) {
		if object == nil || !slices.Equal(start.place(start.moved(object)), object) {
			continue
		}
		arrival := goal.place(goal.moved(r.travel(object).to))
		if arrival != nil {
			return object, arrival
		}
	}
	return nil, nil
}

// keyedAs returns an object's address with the keys of one end of a move, or nil if that end does not lead to it.
func keyedAs(object, scope, end address) address {
	length := len(scope) + len(end)
	if len(object) < length || object[:length].block() != slices.Concat(scope, end).block() {
		return nil
	}
	return slices.Concat(object[:len(scope)], end, object[length:])
}

func (b *Blueprint) anInstanceOf(block address) address {
	keys := map[repetition]string{counted: firstKey, keyed: `[""]`}
	instance := slices.Clone(block)
	for i := range instance {
		instance[i].key = keys[b.repetitions[block[:i+1].block()]]
	}
	return instance
}

// Arrivals returns the address that each of some objects has in a plan of the destination.
func (r Route) Arrivals(objects []string) map[string]string {
	arrivals, _ := r.Readdress(objects)
	goal := r.destination()
	for _, object := range objects {
		at := parseAddress(cmp.Or(arrivals[object], object))
		if at == nil {
			continue
		}
		arrivals[object] = at.String()
		placed := goal.place(goal.moved(at))
		if placed != nil {
			arrivals[object] = placed.String()
		}
	}
	return arrivals
}
