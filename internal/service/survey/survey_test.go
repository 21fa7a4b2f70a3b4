package survey_test

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/seal"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/service/survey"
	"github.com/rigger/rigger/internal/store"
)

type settings = map[string]any

// fleet has team A's small and large, and team B's other.
func fleet(t *testing.T) *st.World {
	w := st.NewWorld(t, func(c *config.Config) { c.Rules, c.Defaults.MaxMonthlyUSD = nil, 0 })
	w.KeepStates()
	w.Do(st.MemberOfA, st.Creation("small", st.TeamA, "t3.micro"))
	w.Do(st.MemberOfA, st.Creation("large", st.TeamA, "m5.large"))
	w.Do(st.MemberOfB, st.Creation("other", st.TeamB, "m5.large"))
	return w
}

func rules(conditions map[string]string) settings {
	var list []any
	for name, when := range conditions {
		list = append(list, settings{"name": name, "when": when, "effect": "deny", "message": "No."})
	}
	return settings{"rules": list}
}

func try(w *st.World, proposed settings) *resource.Trial {
	trial, err := w.Surveys.Try(w.T.Context(), st.Admin, proposed)
	require.NoError(w.T, err)
	return trial
}

func lines(offenders []resource.Offender) (all []string) {
	for _, offender := range offenders {
		for _, breach := range offender.Breaches {
			all = append(all, fmt.Sprint(offender.Name, " ", breach.Effect, " ", breach.By, " ", breach.Change))
		}
	}
	return all
}

func storeState(w *st.World, name, sealedFor, attributes string) {
	data := fmt.Appendf(nil, `{"version": 4, "resources": [{"mode": "managed", "type": "aws_db_instance", "name": "this",
		"instances": [{"attributes": %s, "sensitive_attributes": [[{"type": "get_attr", "value": "password"}]]}]}]}`, attributes)
	sealed, err := w.Secrets.Vault.Seal(w.T.Context(), data, seal.StateContext(w.Get(sealedFor).ID))
	require.NoError(w.T, err)
	state := &store.State{StateVersion: resource.StateVersion{Source: store.StateUploaded}, Sealed: sealed}
	st.AddState(w.T, w.Service, w.Get(name).ID, state)
}

func TestATrialSaysWhatIsNewKeptAndMended(t *testing.T) {
	w := fleet(t)
	_, err := w.Try(st.MemberOfA, st.Creation("only-asked", st.TeamA, "m5.large"))
	require.NoError(t, err)
	w.Govern(func(c *config.Config) { c.Defaults.InstanceTypes = []string{"t3.*"} })

	proposed := rules(map[string]string{
		"no-micro": `plan.objects.exists(o, o.action != "none" && o.values.?instance_type.orValue("") == "t3.micro")`,
	})
	proposed["defaults"] = settings{"instance_types": []any{"t3.*"}, "review_every_change": true}
	proposed["owners"] = settings{
		"team-a": settings{"inputs": settings{"instance_type": "t3.*"}},
		"team-b": settings{"instance_types": []any{}, "regions": "eu-west-1", "max_ttl": "30d", "approval_above_usd": 50},
	}
	trial := try(w, proposed)
	require.Equal(t, []string{
		"large deny inputs.instance_type new", "large deny instance_types kept", "small deny no-micro new",
		"other review approval_above_usd new", "other deny max_ttl new", "other deny regions new",
		"other deny instance_types mended",
	}, lines(trial.Items))
	require.Equal(t, []int{3, 3, 0, 5, 1}, []int{trial.Resources, trial.Denied, trial.Held, trial.New, trial.Mended})
}

func TestATrialIsOfTheFileAndLeavesTheStoredVersionInForce(t *testing.T) {
	w := fleet(t)
	_, err := w.Rulebook.Follow(t.Context(), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	trial := try(w, rules(map[string]string{"small": `resource.name == "small"`}))
	require.Equal(t, []string{"small deny small new"}, lines(trial.Items))
	require.Equal(t, 1, trial.GuardrailsVersion)
	require.Empty(t, w.Policy.Config().Rules)
}

func TestATagThatIsNotRolledOutIsABreach(t *testing.T) {
	w := fleet(t)
	storeState(w, "small", "small", `{"tags_all": {"CostCentre": "42", "Tier": "old"}}`)
	trial := try(w, settings{
		"defaults": settings{"tags": settings{"CostCentre": "1", "Tier": "new", "Team": "a"}},
		"owners":   settings{"team-a": settings{"tags": settings{"CostCentre": "42"}}},
	})
	require.Equal(t, []string{"small deny tags.Team new", "small deny tags.Tier new"}, lines(trial.Items))
	require.Equal(t, "It lacks the tag Team=a, which rigger retag rolls out.", trial.Items[0].Breaches[0].Message)
}

func TestARuleAboutTheOccasionIsNoBreach(t *testing.T) {
	trial := try(fleet(t), rules(map[string]string{
		"freeze":   `resource.owner == "` + st.TeamA + `" && now > timestamp("2000-01-01T00:00:00Z")`,
		"on-call":  `!("group:default/on-call" in request.groups)`,
		"all":      `request.action == "apply"`,
		"transfer": `before.owner != resource.owner`,
		"destroys": `request.action == "destroy"`,
		"either":   `request.via == "oidc" || resource.name == "small"`,
	}))
	require.Equal(t, []string{"small deny either new"}, lines(trial.Items))
	require.Equal(t, "[{all 3} {either 2} {freeze 2} {on-call 3} {transfer 3}]", fmt.Sprint(trial.Occasional))
}

func TestNoRuleCanSpellOutASensitiveValue(t *testing.T) {
	w := fleet(t)
	storeState(w, "small", "small", `{"password": "hunter2", "unmarked": "hunter2"}`)
	onDatabase := func(test string) string { return `plan.objects.exists(o, o.type == "aws_db_instance" && ` + test + `)` }
	trial := try(w, rules(map[string]string{
		"right":  onDatabase(`o.values.?password.orValue("").startsWith("h")`),
		"wrong":  onDatabase(`o.values.?password.orValue("").startsWith("x")`),
		"quotes": onDatabase(`{"a": true}[o.values.unmarked]`),
		"typo":   onDatabase(`o.values.engin == "x"`),
	}))
	require.ElementsMatch(t, []string{
		"small unknown right new", "small unknown wrong new", "small deny quotes new", "small deny typo new",
	}, lines(trial.Items))
	require.NotContains(t, resource.JSONText(trial), "hunter2")
	require.Contains(t, resource.JSONText(trial), "no such key: engin")
}

func TestAnUnreadableStateIsNeverAPass(t *testing.T) {
	w := fleet(t)
	storeState(w, "small", "large", `{}`)
	require.Equal(t, []string{"small unknown state kept"}, lines(try(w, nil).Items))
	w.Secrets.Vault = nil
	require.Equal(t, 3, try(w, nil).Unknown)
}

func TestAProposalIsAnAdministratorsAndIsOnlyText(t *testing.T) {
	w := fleet(t)
	_, err := w.Surveys.Try(t.Context(), st.MemberOfA, nil)
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
	for complaint, proposed := range map[string]settings{
		`"${path}"`:        {"defaults": settings{"regions": "${PATH}"}},
		`"vault" is none`:  {"vault": settings{"ca_cert": "ca.pem"}},
		"does not compile": rules(map[string]string{"typo": "resource.ownr == 1"}),
		"defaults.account": {"defaults": settings{"account": "absent"}},
	} {
		_, err := w.Surveys.Try(t.Context(), st.Admin, proposed)
		require.Equal(t, resource.CodeInvalid, resource.CodeOf(err))
		require.ErrorContains(t, err, complaint)
	}
}

func report(w *st.World, caller resource.Caller, filter survey.Filter, paging store.Paging) *resource.Compliance {
	found, err := w.Surveys.Compliance(w.T.Context(), caller, filter, paging)
	require.NoError(w.T, err)
	if found.Pending > 0 {
		return report(w, caller, filter, paging)
	}
	return found
}

var firstPage = store.Paging{Limit: 10}

func TestComplianceKeepsAPrivateOwnersBreaches(t *testing.T) {
	w := fleet(t)
	require.Empty(t, report(w, st.Admin, survey.Filter{}, firstPage).Items)
	w.Govern(func(c *config.Config) {
		c.Defaults.InstanceTypes = []string{"t3.*"}
		c.Owners = map[string]config.Guardrails{st.TeamB: {Private: new(true)}}
	})

	stranger := report(w, st.MemberOfA, survey.Filter{By: "instance_types"}, store.Paging{Limit: 1})
	require.Equal(t, []string{"large deny instance_types "}, lines(stranger.Items))
	require.Empty(t, stranger.NextCursor)
	require.Equal(t, []resource.OwnerCompliance{
		{Owner: st.TeamA, Resources: 2, Denied: 1}, {Owner: st.TeamB, Resources: 1, Concealed: 1},
	}, stranger.Owners)

	for _, misspelt := range []survey.Filter{{By: "instance_type"}, {Environment: "prd"}, {Owner: st.TeamB + "b"}} {
		_, err := w.Surveys.Compliance(t.Context(), st.MemberOfA, misspelt, firstPage)
		require.Equal(t, resource.CodeInvalid, resource.CodeOf(err))
	}

	first := report(w, st.MemberOfB, survey.Filter{}, store.Paging{Limit: 1})
	second := report(w, st.MemberOfB, survey.Filter{}, store.Paging{Limit: 1, Cursor: first.NextCursor})
	require.Equal(t, []string{"other deny instance_types "}, lines(second.Items))
	require.Empty(t, report(w, st.MemberOfB, survey.Filter{Effect: "review"}, firstPage).Items)
	require.Len(t, report(w, st.MemberOfB, survey.Filter{Owner: st.TeamB}, firstPage).Owners, 1)
}

func TestComplianceJudgesAgainOnlyWhatHasChanged(t *testing.T) {
	w := fleet(t)
	w.Govern(func(c *config.Config) { c.Defaults.InstanceTypes = []string{"t3.*"} })
	require.Len(t, report(w, st.Admin, survey.Filter{}, firstPage).Items, 2)

	w.Do(st.MemberOfA, st.Typed("large", "t3.large"))
	w.Do(st.MemberOfB, resource.Request{Action: resource.Destroy, Name: "other"})
	// Whatever is judged from here on shows as unknown.
	w.Secrets.Vault = nil
	require.Eventually(t, func() bool {
		return fmt.Sprint(lines(report(w, st.Admin, survey.Filter{}, firstPage).Items)) == "[large unknown state ]"
	}, 20*time.Second, 100*time.Millisecond)
}
