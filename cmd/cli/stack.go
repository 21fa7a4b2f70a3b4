package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/client"
)

// members writes the table of a stack's members. It writes nothing for another resource.
func (s *screen) members(members []client.Member) {
	var rows fields
	for _, member := range members {
		drifted := member.Drift == client.DriftFound || member.Drift == client.DriftMissing
		status := string(member.Status)
		rows = append(rows, []cell{
			{"  " + member.Member, dim}, {member.Name, plain}, {member.Blueprint, plain}, {status, lookOf(status)},
			{when(member.Cost != nil, price(member.Cost)), plain},
			{when(len(member.After) > 0, "after "+strings.Join(member.After, ", ")), dim},
			{when(drifted, string(member.Drift)), yellow},
		})
	}
	s.section("Members", rows)
}

// outOfDate names the inputs and the members whose references have new values, and says what to apply.
func outOfDate(res *client.Resource) string {
	stale := slices.Clone(res.StaleReferences)
	for _, member := range res.Members {
		if member.Stale {
			stale = append(stale, "the member "+member.Member)
		}
	}
	return strings.Join(stale, ", ") +
		when(len(stale) > 0, " (rigger apply "+cmp.Or(res.Stack, res.Name)+" takes the new values)")
}

// parts returns what a stack's run asks of each member, or nil. The run shows all that matters without them, so a
// failure to read them is passed over.
func (a *app) parts(ctx context.Context, run *client.Run) []client.BatchItem {
	if run.LeadsBatchID == "" {
		return nil
	}
	batch, err := a.api.Batch(ctx, run.LeadsBatchID)
	if err != nil {
		return nil
	}
	return batch.Items
}

// shares writes each member's share in a stack's plan, with the inputs of those that cannot be planned yet.
func (s *screen) shares(whole *client.Plan, parts []client.BatchItem) {
	var rows fields
	for _, part := range parts {
		share, cost := cmp.Or(tally(part.Plan), "none"), ""
		if part.Plan != nil {
			cost = costOfShare(whole, part)
		}
		if part.Unplanned {
			share = "planned at its turn"
		}
		rows = append(rows, []cell{
			{"  " + part.Member, dim}, {part.Blueprint, plain}, {string(part.Action), plain}, {share, plain}, {cost, plain},
		})
	}
	s.section("Members", rows)
	for _, part := range parts {
		if part.Unplanned && part.Plan != nil {
			var inputs fields
			for _, input := range part.Plan.Inputs {
				inputs.add("  "+input.Path, difference(input, input.Before == nil))
			}
			s.section("Inputs of "+part.Member, inputs)
		}
	}
}

// costOfShare says why a member has no figure, if that is not for want of a price. Only the whole has its charges.
func costOfShare(whole *client.Plan, part client.BatchItem) string {
	if whole == nil || part.Plan.CostAfter != nil {
		return costChange(part.Plan)
	}
	has := func(basis client.Basis) bool {
		return slices.ContainsFunc(whole.Charges, func(charge client.Charge) bool {
			return charge.Basis == basis && strings.HasPrefix(charge.Address, part.Member+"/")
		})
	}
	if has(client.ByUse) && !has(client.PriceUnknown) {
		return "billed by use"
	}
	return costChange(part.Plan)
}

// headway says how far a stack's members have come, and which are at work.
func headway(parts []client.BatchItem) string {
	var busy []string
	done := 0
	for _, part := range parts {
		if part.Status == client.ItemSucceeded || part.Status == client.ItemUnchanged {
			done++
		}
		if part.Status == client.ItemRunning || part.Status == client.ItemPlanning {
			busy = append(busy, part.Member)
		}
	}
	return when(len(parts) > 0, fmt.Sprintf(", %d of %d members done", done, len(parts))) +
		when(len(busy) > 0, ", now "+strings.Join(busy, ", "))
}

func plannedLater(warning *client.Error) bool { return warning.Code == "planned_later" }
