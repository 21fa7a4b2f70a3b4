package request_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

// offerHook publishes a version of hook. An input is NAME or NAME<FORMER, with a ! after it if it is sensitive.
func offerHook(w *st.World, inputs ...string) *resource.BlueprintVersion {
	w.T.Helper()
	version, err := w.Catalog.Publish(w.T.Context(), st.Publisher, hookWith(inputs...), "", "")
	require.NoError(w.T, err)
	return version
}

func hookWith(inputs ...string) map[string][]byte {
	module, manifest := "", "name: hook\ninputs:\n"
	for _, input := range inputs {
		if strings.HasPrefix(input, "#") {
			module += input + "\n"
			continue
		}
		input, sensitive := strings.CutSuffix(input, "!")
		name, former, _ := strings.Cut(input, "<")
		module += fmt.Sprintf("variable %q {\ndefault = \"\"\nsensitive = %t\n}\n", name, sensitive)
		manifest += fmt.Sprintf("  %s: {renamed_from: %q}\n", name, former)
	}
	return map[string][]byte{"blueprint.yaml": []byte(manifest), "module/main.tf": []byte(module)}
}

func allInputs(w *st.World, name string) map[string]any {
	res := w.Get(name)
	inputs, err := w.Secrets.Inputs(w.T.Context(), res.ID, res.Spec)
	require.NoError(w.T, err)
	return inputs
}

func upgradeOf(name string) resource.Request { return resource.Request{Name: name, Upgrade: true} }

// referent makes a resource of team A's with an output.
func referent(w *st.World) {
	w.Do(st.DevA, st.VM("net", "dev", st.Sized("t3.nano")))
}

const referred = "net.security_group_id"

// Three inputs last through a family of versions: a plain value, a secret and a reference. Versions rename them, swap
// their names, give old names to new inputs, and branch off from any earlier one.
func TestAnyWalkOverVersionsKeepsEveryValue(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w, dice := st.WithSecrets(t), rand.New(rand.NewPCG(seed, 28))
			type version struct {
				names, formers [3]string
				inputs         []string
			}
			family := []version{{[3]string{"a", "b", "c"}, [3]string{1: "key"}, []string{"a", "b<key", "c"}}}
			offerHook(w, "a", "key!", "c")
			referent(w)
			create := st.Hook("walker", map[string]any{"a": "plain", "key": "hush"})
			create.References = map[string]string{"c": referred}
			w.Do(st.DevA, create)
			group := w.Get("walker").Inputs["c"]

			for len(family) < 8 {
				before := family[dice.IntN(len(family))]
				offerHook(w, before.inputs...)
				next, i := version{names: before.names}, dice.IntN(3)
				j, extra := (i+1)%3, ""
				switch swapped := before.formers[i] == before.names[j] || before.formers[j] == before.names[i]; {
				case dice.IntN(3) == 0 && !swapped:
					next.names[i], next.names[j] = before.names[j], before.names[i]
					next.formers[i], next.formers[j] = before.names[i], before.names[j]
				case dice.IntN(2) == 0:
					extra = before.names[i]
					fallthrough
				default:
					next.names[i], next.formers[i] = fmt.Sprint("n", len(family)), before.names[i]
				}
				for k, name := range next.names {
					if next.formers[k] == "" && dice.IntN(2) == 0 && !slices.Contains(next.formers[:], before.formers[k]) {
						next.formers[k] = before.formers[k]
					}
					next.inputs = append(next.inputs, name+"<"+next.formers[k])
				}
				next.inputs = append(next.inputs, fmt.Sprint("# ", len(family)))
				if extra != "" {
					next.inputs = append(next.inputs, extra)
				}
				offerHook(w, next.inputs...)
				family = append(family, next)
			}
			for range 10 {
				to := family[dice.IntN(len(family))]
				offerHook(w, to.inputs...)
				w.Do(st.DevA, upgradeOf("walker"))
				if dice.IntN(3) == 0 {
					w.Do(st.DevA, resource.Request{Name: "walker", Inputs: map[string]any{to.names[0]: "other"}})
					w.Do(st.DevA, resource.Request{Name: "walker", Revision: 1})
				}
				res := w.Get("walker")
				wanted := map[string]any{to.names[0]: "plain", to.names[1]: "hush", to.names[2]: group}
				require.Equal(t, wanted, allInputs(w, "walker"), "%v in %v", to, family)
				require.Equal(t, []string{to.names[1]}, res.SensitiveInputs)
				require.Equal(t, map[string]string{to.names[2]: referred}, res.References)
			}
		})
	}
}

func TestARenameThatALaterVersionOwnsUpToCarriesFromBoth(t *testing.T) {
	w := st.WithSecrets(t)
	offerHook(w, "size")
	w.Do(st.DevA, st.Hook("early", map[string]any{"size": "s"}))
	forgetful := offerHook(w, "tier").Comparison
	require.Contains(t, forgetful.Warnings[0], "size went and tier came")
	w.Do(st.DevA, st.Hook("late", map[string]any{"tier": "l"}))
	offerHook(w, "tier<size")
	offerHook(w, "class<tier")
	for name, value := range map[string]string{"early": "s", "late": "l"} {
		w.Do(st.DevA, upgradeOf(name))
		require.Equal(t, map[string]any{"class": value}, allInputs(w, name))
	}
}

func TestADeclarationHoldsThroughARenameAndBack(t *testing.T) {
	w := st.WithSecrets(t)
	offerHook(w, "size", "token!", "group")
	referent(w)
	declare := func(size, token, group string) *resource.Run {
		declared := st.Hook("filed", map[string]any{size: "s", token: "hush"})
		declared.References, declared.SensitiveInputs = map[string]string{group: referred}, []string{token}
		run, err := w.Ask(st.DevA, request.Order{Request: declared, Declared: &resource.Declaration{}})
		require.NoError(t, err)
		return run
	}
	require.NotNil(t, declare("size", "token", "group"))
	w.Ends(st.Completes, resource.RunSucceeded)
	offerHook(w, "tier<size", "key<token!", "peer<group")
	require.Empty(t, w.Forecast(st.DevA, st.OnWeb(upgradeOf("filed"))).Warnings)
	upgrade := w.Do(st.DevA, upgradeOf("filed"))
	require.Empty(t, upgrade.Plan.Inputs)
	require.Equal(t, "Upgrade", upgrade.Title)
	require.Nil(t, declare("Size", "token", "group"), "nothing differs")

	both := resource.Request{Action: resource.Apply, Name: "filed", Inputs: map[string]any{"size": "m", "tier": "l"}}
	w.Refuses(st.DevA, both, resource.CodeInvalid, "two names of one input")

	_, err := w.Catalog.Retire(t.Context(), st.Publisher, "hook", "v2")
	require.NoError(t, err)
	w.Do(st.DevA, upgradeOf("filed"))
	require.Nil(t, declare("tier", "key", "peer"))
	require.Equal(t, []string{"group", "size", "token"}, slices.Sorted(maps.Keys(allInputs(w, "filed"))))
}

func TestADeclarationThatFollowsTheBlueprintTakesARename(t *testing.T) {
	w := st.WithSecrets(t)
	offerHook(w, "size", "note")
	w.Do(st.DevA, st.Hook("filed", map[string]any{"size": "s", "note": "left out"}))
	offerHook(w, "tier<size", "remark<note")
	declared := st.Hook("filed", map[string]any{"size": "m"})
	declared.Upgrade = true
	accepted, err := w.Requests.Submit(t.Context(), st.DevA,
		request.Order{Request: declared, Declared: &resource.Declaration{}})
	require.NoError(t, err)
	require.Equal(t, []string{"inputs.tier"}, st.FieldsOf(accepted.Warnings)[:1])
	w.Ends(st.Completes, resource.RunSucceeded)
	require.Equal(t, map[string]any{"tier": "m"}, allInputs(w, "filed"))
}

func TestAPromotionAcrossARenameKeepsTheTargetsOwnValues(t *testing.T) {
	w := st.WithSecrets(t)
	offerHook(w, "size", "note", "token!")
	w.Do(st.DevA, st.Hook("shop", map[string]any{"size": "s", "note": "one"}))
	w.Do(st.DevA, st.Promotion("shop-prod", "shop", map[string]any{"size": "xl", "token": "live"}))
	offerHook(w, "tier<size", "remark<note", "key<token!")
	w.Do(st.DevA, resource.Request{Name: "shop", Upgrade: true, Inputs: map[string]any{"remark": "two"}})
	w.Do(st.DevA, st.Promotion("shop-prod", "shop", nil))
	require.Equal(t, map[string]any{"tier": "xl", "remark": "two", "key": "live"}, allInputs(w, "shop-prod"))
	require.Equal(t, []string{"tier"}, w.Get("shop-prod").Overrides)
}

func TestARenameEscapesNoGuardrailOrRule(t *testing.T) {
	w := st.WithSecrets(t)
	offerHook(w, "size", "zone", "mode")
	w.Do(st.DevA, st.Hook("old", map[string]any{"size": "huge"}))
	w.Do(st.DevA, st.Hook("stays", nil))
	w.Govern(func(c *config.Config) {
		c.Defaults.Inputs = map[string][]string{"size": {"", "s"}, "area": {"", "north"}}
		c.Rules = []config.Rule{{Name: "closed", Effect: config.EffectDeny, Message: "It must stay closed.",
			When: `"mode" in resource.inputs && resource.inputs.mode == "open"`}}
	})
	offerHook(w, "tier<size", "area<zone", "access<mode")
	w.Do(st.DevA, upgradeOf("old")) // What it holds already is not held against it.

	_, err := w.Try(st.DevA, st.Hook("new", map[string]any{"tier": "huge"}))
	require.ErrorContains(t, err, "calls it tier")
	_, err = w.Try(st.DevA, resource.Request{Name: "stays", Inputs: map[string]any{"zone": "south"}})
	require.ErrorContains(t, err, "calls it zone")
	_, err = w.Try(st.DevA, resource.Request{Name: "old", Inputs: map[string]any{"access": "open"}})
	if err == nil {
		err = w.Ends(st.Completes, resource.RunFailed).Error
	}
	require.ErrorContains(t, err, "It must stay closed.")

	_, err = w.Catalog.Publish(t.Context(), st.Publisher, hookWith("tier", "area", "access", "mode"), "", "")
	require.ErrorContains(t, err, "The rule closed reads the input mode")
	require.Contains(t, offerHook(w, "tier", "area", "access", "size").Comparison.Warnings[0], "The name size passes")
	_, err = w.Try(st.DevA, st.Hook("new", map[string]any{"tier": "huge"}))
	require.ErrorContains(t, err, "huge")
}

func TestAValueThatBecomesSecretUnderANewNameLeavesTheHistory(t *testing.T) {
	w := st.WithSecrets(t)
	offerHook(w, "token")
	w.Do(st.DevA, st.Hook("told", st.Token("hush")))
	offerHook(w, "key<token!")
	w.Do(st.DevA, upgradeOf("told"))
	revisions, err := w.Ledger.Revisions(t.Context(), w.Get("told"), store.Paging{Limit: 10})
	require.NoError(t, err)
	require.Len(t, revisions.Items, 2)
	require.NotContains(t, resource.JSONText(revisions.Items), "hush")
}

func TestAnUpgradeThatOnlyRenamesNeedsNoPullRequest(t *testing.T) {
	w := st.WithSecrets(t)
	offerHook(w, "size")
	w.Do(st.DevA, st.Hook("kept", map[string]any{"size": "s"}))
	w.Govern(func(c *config.Config) { c.Defaults.ReviewOnly = new(true) })
	offerHook(w, "tier<size")
	tried, err := w.Requests.Try(t.Context(), st.DevA, request.Order{Request: st.OnWeb(upgradeOf("kept"))})
	require.NoError(t, err)
	require.False(t, tried.ByPullRequest)
	require.Empty(t, tried.Warnings)
}

func TestIgnoredDriftFollowsAMovedBlockAndComesBack(t *testing.T) {
	const first, second = `resource "terraform_data" "a" {}`, `
		resource "terraform_data" "b" { for_each = { x = 1 } }
		moved {
		  from = terraform_data.a
		  to   = terraform_data.b["x"]
		}`
	w := st.WithSecrets(t, first)
	create := st.Hook("quiet", nil)
	create.Ignore = []string{"terraform_data.a.input"}
	w.Do(st.DevA, create)
	for _, step := range [][2]string{{second, "terraform_data.b.input"}, {first, "terraform_data.a.input"}} {
		w.PublishHook(step[0])
		w.Do(st.DevA, upgradeOf("quiet"))
		require.Equal(t, []string{step[1]}, w.Get("quiet").Ignore)
	}
}

func TestAnotherOwnersConsentToAReferenceOutlastsARename(t *testing.T) {
	w := st.WithSecrets(t)
	offerHook(w, "group", "spare")
	theirs := st.VM("net", "dev", st.Sized("t3.nano"))
	theirs.Owner = st.TeamB
	w.Do(st.DevB, theirs)
	create := st.Hook("guest", nil)
	create.References = map[string]string{"group": referred}
	require.NoError(t, w.Approve(st.DevB, w.Hold(st.DevA, create)))
	w.Ends(st.Completes, resource.RunSucceeded)

	offerHook(w, "peer<group", "spare")
	w.Do(st.DevA, upgradeOf("guest"))
	w.Hold(st.DevA, resource.Request{Name: "guest", References: map[string]string{"spare": referred}})
}

func TestASecretGivenByAnotherVersionsNameNeverBecomesPlain(t *testing.T) {
	w := st.WithSecrets(t)
	offerHook(w, "token!")
	w.Do(st.DevA, st.Hook("old", st.Token("hush")))
	offerHook(w, "note<token")
	w.Do(st.DevA, upgradeOf("old"))
	w.Do(st.DevA, resource.Request{Name: "old", Inputs: st.Token("hush again")})
	require.Equal(t, []string{"note"}, w.Get("old").SensitiveInputs)
	require.Empty(t, w.Get("old").Inputs)
	w.Refuses(st.DevA, st.Hook("new", map[string]any{"Token": "hush"}), resource.CodeInvalid, "others could read it")

	w.Do(st.DevA, st.Hook("plain", map[string]any{"note": "open"}))
	offerHook(w, "key<note!")
	early := resource.Request{Action: resource.Apply, Name: "plain", Inputs: map[string]any{"key": "hush"}}
	w.Refuses(st.DevA, early, resource.CodeInvalid, "others could read it")

	for _, reused := range []string{"token", "note!"} {
		_, err := w.Catalog.Publish(t.Context(), st.Publisher, hookWith("key!", reused), "", "")
		require.ErrorContains(t, err, "only one of the two is sensitive")
	}
}
