package gate_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
)

const owner, neighbour = "group:default/owner", "group:default/neighbour"

// recolouring is an apply that takes the input colour of an existing resource from red to blue.
func recolouring() gate.Change {
	held := &resource.Resource{ID: "id", Name: "web", Applied: true}
	held.Spec = resource.Spec{Owner: owner, Inputs: map[string]any{"colour": "red"}}
	wanted := *held
	wanted.Inputs = map[string]any{"colour": "blue"}
	run := &resource.Run{Action: resource.Apply, CreatedAt: time.Now()}
	return gate.Change{
		Change:   policy.Change{Run: run, Before: held, After: &wanted, Plan: &resource.Plan{Digest: "plan"}},
		Existing: held, Held: held, Wanted: &wanted,
		Inputs: gate.Inputs{Before: held.Inputs, After: wanted.Inputs},
	}
}

func judge(t *testing.T, settings config.Policy, c gate.Change) (gate.Verdict, error) {
	t.Helper()
	rules, err := policy.New(settings, "infra")
	require.NoError(t, err)
	return gate.Judge(rules, c)
}

func passes(t *testing.T, c gate.Change) gate.Passes {
	t.Helper()
	verdict, err := judge(t, config.Policy{}, c)
	require.NoError(t, err)
	require.Nil(t, verdict.Approval)
	return gate.Passes{verdict.Pass}
}

func TestOnlyAChangeThatNothingHoldsUpGetsAPass(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	chance := func() bool { return random.IntN(4) == 0 }
	for range 100 {
		var settings config.Policy
		c := recolouring()
		limited, denied, reviewed, shared, previewed := chance(), chance(), chance(), chance(), chance()
		if limited {
			settings.Defaults.Inputs = map[string][]string{"colour": {"red"}}
		}
		if denied {
			settings.Rules = append(settings.Rules, config.Rule{Name: "no", When: "true", Effect: "deny"})
		}
		if reviewed {
			settings.Rules = append(settings.Rules, config.Rule{Name: "look", When: "true", Effect: "review"})
		}
		if shared {
			c.Consents = []resource.Signoff{{Owner: neighbour, Consent: true, Reasons: []string{"It uses theirs."}}}
		}
		c.Run.Options.Preview = previewed

		verdict, err := judge(t, settings, c)
		refused, waits := limited || denied, reviewed || shared || previewed
		require.Equal(t, refused, err != nil, err)
		require.Equal(t, waits && !refused, verdict.Approval != nil)
		require.Equal(t, !refused && !waits, gate.Passes{verdict.Pass}.Cover(c.Existing, c.Wanted))
	}
}

func TestAnApprovalOpensTheGateForItsOwnPlanAndReviews(t *testing.T) {
	c := recolouring()
	c.Consents = []resource.Signoff{{Owner: neighbour, Consent: true, Reasons: []string{"It uses theirs."}}}
	waits := func() *resource.Approval {
		verdict, err := judge(t, config.Policy{}, c)
		require.NoError(t, err)
		return verdict.Approval
	}
	c.Run.Approval = waits()
	c.Run.Approval.Decision = resource.Rejected
	require.NotNil(t, waits())
	c.Run.Approval.Decision = resource.Approved
	require.Nil(t, waits())

	c.Plan.Digest = "another plan"
	require.NotNil(t, waits())
	c.Plan.Digest = "plan"
	c.Consents = append(c.Consents, resource.Signoff{Owner: "group:default/third", Reasons: []string{"And theirs."}})
	require.NotNil(t, waits())
}

func TestAPassCoversOnlyWhatWasJudged(t *testing.T) {
	c := recolouring()
	given := passes(t, c)
	require.False(t, given.Cover(c.Existing, changed(c.Wanted, func(r *resource.Resource) { r.Protected = true })))
	require.False(t, given.Cover(c.Existing, changed(c.Wanted, func(r *resource.Resource) { r.ID = "another" })))
	require.False(t, given.CoverState("id"))

	c.Run.Options.Edit = &resource.HandEdit{Forget: "a.b"}
	require.True(t, passes(t, c).CoverState("id"))
	require.False(t, passes(t, c).CoverState("another"))

	c.Unplanned = true
	expiring := changed(c.Existing, func(r *resource.Resource) { r.ExpiresAt = new(time.Now().Add(time.Hour)) })
	require.True(t, passes(t, c).Cover(c.Existing, expiring))
	require.False(t, passes(t, c).Cover(c.Existing, c.Wanted), "a Spec needs a plan")
	require.False(t, passes(t, c).CoverState("id"))
}

func changed(res *resource.Resource, change func(*resource.Resource)) *resource.Resource {
	other := *res
	change(&other)
	return &other
}

func TestWhatMayBeStoredWithoutAPass(t *testing.T) {
	type res = resource.Resource
	past, future := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	reprieve := func(r *res) { r.ExpiresAt, r.Expiry = new(future.Add(time.Hour)), resource.ExpiryWarned }
	for name, c := range map[string]struct {
		was     res
		change  func(*res)
		covered bool
	}{
		"a status":                  {res{Applied: true}, func(r *res) { r.Status = resource.Failed }, true},
		"the Spec of nothing":       {res{}, func(r *res) { r.Protected = true }, true},
		"the Spec of what exists":   {res{Applied: true}, func(r *res) { r.Protected = true }, false},
		"coming into being":         {res{}, func(r *res) { r.UnsettledAt = &past }, false},
		"becoming applied":          {res{UnsettledAt: &past}, func(r *res) { r.Applied = true }, false},
		"a schedule":                {res{Applied: true}, func(r *res) { r.Schedule = &resource.Schedule{} }, false},
		"the end of an expiry":      {res{Applied: true, ExpiresAt: &future}, func(r *res) { r.ExpiresAt = nil }, false},
		"a reprieve that is due":    {res{Applied: true, ExpiresAt: &past}, reprieve, true},
		"a reprieve before its day": {res{Applied: true, ExpiresAt: &future}, reprieve, false},
	} {
		require.Equal(t, c.covered, gate.Passes{{}}.Cover(&c.was, changed(&c.was, c.change)), name)
	}
}

func TestAWithdrawalPassesOnlyTheExpiryThatItsRunShowed(t *testing.T) {
	c := recolouring()
	shown := changed(c.Existing, func(r *resource.Resource) { r.ExpiresAt = new(time.Now().Add(time.Hour)) })
	require.False(t, gate.Passes{gate.Withdraw(c.Run, new(*shown))}.Cover(shown, c.Existing))

	c.Run.Timing = &resource.Timing{TTL: "1h", Replaced: new(c.Existing.Clock())}
	restored := *shown
	given := gate.Passes{gate.Withdraw(c.Run, &restored)}
	require.Nil(t, restored.ExpiresAt)
	require.True(t, given.Cover(shown, &restored))
	require.False(t, given.Cover(shown, c.Wanted))
}
