package resource

import "slices"

// Share is one member's part in the plan of its stack.
type Share struct {
	Member string
	// Plan is nil if the member is left as it is, and Cost is then what it is billed, for Charges.
	Plan    *Plan
	Cost    *Cost
	Charges []Charge
}

// Join returns the plan of a stack: those of its members, with each address under its member's key.
func Join(shares []Share) *Plan {
	whole := &Plan{CostBefore: &Cost{}, CostAfter: &Cost{}}
	digests := map[string]string{}
	for _, share := range shares {
		key, plan := share.Member, share.Plan
		if plan == nil {
			cost := Summand(share.Cost, share.Charges)
			whole.CostBefore, whole.CostAfter = whole.CostBefore.Add(cost), whole.CostAfter.Add(cost)
			continue
		}
		digests[key] = digest([]any{plan.Digest, plan.Inputs})
		whole.Add += plan.Add
		whole.Change += plan.Change
		whole.Destroy += plan.Destroy
		whole.Import += plan.Import
		whole.Changes = append(whole.Changes, changesWithin(key, plan.Changes)...)
		whole.Charges = append(whole.Charges, chargesWithin(key, plan.Charges)...)
		whole.Warnings = append(whole.Warnings, plan.Warnings...)
		for _, action := range plan.Actions {
			action.Address = Within(key, action.Address)
			whole.Actions = append(whole.Actions, action)
		}
		for _, finding := range plan.Findings {
			finding.Member = key
			whole.Findings = append(whole.Findings, finding)
		}
		for _, name := range plan.Unpriced {
			whole.Unpriced = append(whole.Unpriced, Within(key, name))
		}
		for _, move := range plan.Providers {
			if !slices.Contains(whole.Providers, move) {
				whole.Providers = append(whole.Providers, move)
			}
		}
		before, after := Summand(plan.CostBefore, plan.Charges), Summand(plan.CostAfter, plan.Charges)
		if plan.CostWhileRunning {
			before, after = before.At(PowerStopped), after.At(PowerStopped)
		}
		whole.CostBefore, whole.CostAfter = whole.CostBefore.Add(before), whole.CostAfter.Add(after)
	}
	SortFindings(whole.Findings)
	whole.Digest = digest(digests)
	return whole
}
