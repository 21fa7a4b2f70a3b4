package resource

import "slices"

// At returns what is billed with some power, given the cost while running. An unknown cost stays unknown.
func (c *Cost) At(power Power) *Cost {
	if c == nil || power != PowerStopped {
		return c
	}
	return &Cost{MonthlyUSD: c.StoppedUSD, StoppedUSD: c.StoppedUSD, Approximate: c.Approximate && c.StoppedUSD > 0}
}

// Billed is what the resource costs as it is.
func (r *Resource) Billed() *Cost { return r.Cost.At(r.Power) }

// Compare turns the running costs before and after a change into the pair that people are shown: what is billed. If the
// instances stay stopped, that would hide a resize, so it returns the running costs and says so.
func Compare(before, after *Cost, was, will Power) (shownBefore, shownAfter *Cost, whileRunning bool) {
	if was == PowerStopped && will == PowerStopped {
		return before, after, true
	}
	return before.At(was), after.At(will), false
}

// WithDormant adds to the charges of stopped instances what earlier ones say that they pay while they run. A stopped
// instance shows no public address, and has one again once it starts.
func WithDormant(charges, earlier []Charge, power Power) []Charge {
	if power != PowerStopped {
		return charges
	}
	charges = slices.Clone(charges)
	for _, old := range earlier {
		stays := slices.ContainsFunc(charges, func(charge Charge) bool { return charge.Address == old.Address })
		listed := slices.ContainsFunc(charges, func(charge Charge) bool {
			return charge.Address == old.Address && charge.Item == old.Item
		})
		if old.WhileRunning && !old.IsMachine() && stays && !listed {
			charges = append(charges, old)
		}
	}
	return charges
}
