package resource

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAClearanceCoversWhatWasShownAndNoMore(t *testing.T) {
	costing := func(usd float64, changes ...Change) *Plan {
		return &Plan{Digest: "new", Add: 1, CostBefore: &Cost{}, CostAfter: &Cost{MonthlyUSD: usd}, Changes: changes}
	}
	due := func(reasons ...string) []Signoff { return []Signoff{{Owner: "a", Reasons: reasons}} }
	shown := due("The cost rises to 30.00 USD a month.")
	shown[0].ApprovedBy = "lead"
	loose := Clearance{Loose: true, Cost: &Cost{MonthlyUSD: 30}, Reviews: shown}
	strict, stale, watched := loose, loose, Clearance{Loose: true, Watched: true}
	strict.Loose, strict.Digest, stale.Stale = false, "old", true
	invoking := costing(30)
	invoking.Actions = []Invocation{{Address: "action.x.y"}}

	for name, c := range map[string]struct {
		clearance Clearance
		plan      *Plan
		reviews   []Signoff
		waits     ApprovalKind
	}{
		"as shown":              {loose, costing(30), due("The cost rises to 30.00 USD a month."), ""},
		"cheaper":               {loose, costing(20), due("The cost rises to 20.00 USD a month."), ""},
		"dearer":                {loose, costing(31), nil, Review},
		"a deletion":            {loose, costing(30, Change{Address: "x.y", Action: Delete}), nil, Review},
		"an action":             {loose, invoking, nil, Review},
		"another rule":          {loose, costing(30), due("It is public."), Review},
		"another's consent":     {loose, costing(30), []Signoff{{Owner: "b", Consent: true, Reasons: []string{"x"}}}, Review},
		"another plan":          {strict, costing(30), nil, Review},
		"a changed resource":    {stale, costing(30), nil, Review},
		"dearer than previewed": {watched, costing(1), nil, Confirmation},
	} {
		run := &Run{Action: Apply, Clearance: &c.clearance, Options: Options{AllowReplace: true}}
		approval, err := Gate(&Resource{}, run, c.plan, c.reviews)
		require.NoError(t, err)
		if c.waits == "" {
			require.Nil(t, approval, name)
			continue
		}
		require.NotNil(t, approval, name)
		require.Equal(t, c.waits, approval.Kind, name)

		approval.Decision, run.Approval = Approved, approval
		approval, err = Gate(&Resource{}, run, c.plan, c.reviews)
		require.NoError(t, err)
		require.Nil(t, approval, "%s asks only once", name)
	}
}

func TestAClearanceCoversWhatAnInterruptionLeavesOfItsPlan(t *testing.T) {
	creates := func(digest string, addresses ...string) *Plan {
		plan := &Plan{Digest: digest, Add: len(addresses)}
		for _, address := range addresses {
			plan.Changes = append(plan.Changes, Change{Address: address, Action: Create})
		}
		return plan
	}
	run := &Run{
		Action: Apply, AppliedAt: new(time.Now()), Plan: creates("shown", "x.a", "x.b"),
		Clearance: &Clearance{Digest: "shown", Watched: true},
	}
	waits := func(plan *Plan) bool {
		approval, err := Gate(&Resource{}, run, plan, nil)
		require.NoError(t, err)
		return approval != nil
	}
	require.False(t, waits(creates("rest", "x.b")))
	require.True(t, waits(creates("more", "x.c")))
	// The worker died after the gate had stored that plan, and before the run was held.
	run.Plan = creates("more", "x.c")
	require.True(t, waits(run.Plan))
}
