package request_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/work"
)

const random = "hashicorp/random"

// stocked is a world whose blueprint hook needs the random provider, of which the mirror has 2.3.0.
func stocked(t *testing.T, module string) *st.World {
	w := st.WithSecrets(t, needing(">= 2")+module)
	stock(w, "2.3.0")
	return w
}

func needing(constraint string) string {
	return "terraform {\n required_providers { random = \"" + constraint + "\" }\n}\n"
}

func stock(w *st.World, versions ...string) {
	w.Stock(pins.Mirror{
		"registry.terraform.io/hashicorp/aws": {"6.46.0"}, "registry.terraform.io/" + random: versions,
	})
}

func hook(name string) resource.Request {
	return resource.Request{
		Action: resource.Apply, Name: name, Blueprint: "hook", Owner: st.TeamA, Region: "us-east-1", Environment: "dev",
	}
}

func moved(before, after string) []resource.ProviderChange {
	return []resource.ProviderChange{{Source: random, Before: before, After: after}}
}

var (
	upgrade  = resource.Request{Action: resource.Apply, Name: "one", Upgrade: true}
	rollback = resource.Request{Action: resource.Apply, Name: "one", Rollback: true, AllowReplace: true}
)

func TestTheGateSeesAProviderMoveInAnEmptyPlan(t *testing.T) {
	w := stocked(t, "")
	w.Do(st.DevA, hook("one"))
	stock(w, "2.3.0", "3.1.0")
	require.Equal(t, resource.EffectUpdate, w.Forecast(st.DevA, upgrade).Effect)

	w.Govern(func(c *config.Config) {
		c.Rules = []config.Rule{{
			Name: "not-yet", Effect: config.EffectDeny, Message: "Not yet.",
			When: `plan.providers.exists(p, p.source == "hashicorp/random" && p.after.startsWith("3."))`,
		}}
	})
	require.ErrorContains(t, w.Run(st.DevA, upgrade, st.Completes, resource.RunFailed).Error, "Not yet.")

	w.Govern(func(c *config.Config) { c.Rules, c.Defaults.ReviewEveryChange = nil, new(true) })
	again := w.Do(st.DevA, resource.Request{Name: "one"})
	held := w.Hold(st.DevA, upgrade)
	require.True(t, held.Plan.Empty())
	require.Equal(t, moved("2.3.0", "3.1.0"), held.Plan.Providers)
	require.NotEqual(t, again.Plan.Digest, held.Plan.Digest)
	require.Equal(t, "2.3.0", w.Get("one").Providers[random])

	// The approval covers the version that was shown, whatever has come since.
	stock(w, "2.3.0", "3.1.0", "3.9.0")
	require.NoError(t, w.Approve(st.Admin, held))
	w.Ends(st.Completes, resource.RunSucceeded)
	require.Equal(t, "3.1.0", w.Get("one").Providers[random])

	w.Reject(st.Admin, w.Hold(st.DevA, rollback))
	require.Equal(t, "3.1.0", w.Get("one").Providers[random])
	require.NotNil(t, w.Get("one").Previous())
}

func TestHalfDoneRunsKeepTheirProvidersAndTheWayBack(t *testing.T) {
	w := stocked(t, "")
	w.Run(st.DevA, hook("one"), st.FailsHalfWay, resource.RunFailed)
	stock(w, "2.3.0", "3.1.0")
	require.Equal(t, "2.3.0", w.Do(st.DevA, hook("one")).Providers[random])
	w.Refuses(st.DevA, rollback, resource.CodeConflict, "no upgrade")
	first := w.Get("one").BlueprintDigest

	w.PublishHook(needing(">= 3"))
	failed := w.Run(st.DevA, upgrade, st.FailsHalfWay, resource.RunFailed)
	require.Equal(t, "3.1.0", w.Get("one").Providers[random])
	require.True(t, w.Get("one").Previous().Unfinished)

	stock(w, "2.3.0", "3.1.0", "3.9.0")
	_, err := w.Retry(st.DevA, failed)
	require.NoError(t, err)
	require.Equal(t, "3.1.0", w.Ends(st.Completes, resource.RunSucceeded).Providers[random])
	w.Do(st.DevA, upgrade)

	// Going back needs a confirmation even without a preview, and takes one upgrade at a time.
	waiting := w.Hold(st.DevA, resource.Request{Name: "one", Rollback: true})
	require.Equal(t, moved("3.9.0", "3.1.0"), waiting.Plan.Providers)
	require.NoError(t, w.Approve(st.DevA, waiting))
	w.Ends(st.Completes, resource.RunSucceeded)
	w.Run(st.DevA, rollback, st.FailsHalfWay, resource.RunFailed)
	w.Do(st.DevA, rollback)
	res := w.Get("one")
	require.Equal(t, []string{first, "2.3.0"}, []string{res.BlueprintDigest, res.Providers[random]})
	w.Refuses(st.DevA, rollback, resource.CodeConflict, "no upgrade")
	w.Refuses(st.MemberOfB, rollback, resource.CodeForbidden, "team-a")
}

func TestARollbackKeepsTheInputsAndBringsBackThoseThatWereDropped(t *testing.T) {
	w := stocked(t, oldQueue)
	create := hook("one")
	create.Inputs = map[string]any{"delay": "1", "legacy": "on", "token": "a-secret"}
	w.Do(st.DevA, create)
	before := w.CurrentState(w.Get("one").ID).Version
	stock(w, "2.3.0", "3.1.0")
	w.PublishHook(needing(">= 2") + newQueue)
	w.Do(st.DevA, resource.Request{Name: "one", Upgrade: true, Inputs: map[string]any{"tier": "a", "zone": "b"}})
	w.Do(st.DevA, resource.Request{Name: "one", Inputs: map[string]any{"delay": "2"}})
	w.Do(st.DevA, rollback)

	res := w.Get("one")
	inputs, err := w.Secrets.Inputs(t.Context(), res.ID, res.Spec)
	require.NoError(t, err)
	require.Equal(t, map[string]any{"delay": "2", "legacy": "on", "token": "a-secret"}, inputs)
	require.Equal(t, []string{"token"}, res.SensitiveInputs)

	// A superseded state outlasts the retention for as long as a rollback could need it.
	for _, needed := range []bool{true, false} {
		w.Edit("one", func(res *resource.Resource) {
			res.Former = nil
			if needed {
				res.Remember(before)
			}
		})
		require.NoError(t, w.Store.Prune(t.Context(), time.Now().Add(time.Hour)))
		_, err = w.Store.State(t.Context(), res.ID, before)
		require.Equal(t, needed, err == nil)
	}
}

func TestAPromotionMovesNoProviderUnasked(t *testing.T) {
	w := stocked(t, "")
	w.Do(st.DevA, hook("one"))
	stock(w, "2.3.0", "3.1.0")
	promote := resource.Request{Action: resource.Promote, Name: "copy", From: "one", Environment: "prod"}
	require.Equal(t, "2.3.0", w.Do(st.DevA, promote).Providers[random])
	w.Do(st.DevA, upgrade)
	require.Equal(t, "2.3.0", w.Do(st.DevA, promote).Providers[random])

	w.PublishHook(needing(">= 3"))
	w.Do(st.DevA, upgrade)
	stock(w, "2.3.0", "3.1.0", "3.9.0")
	require.Equal(t, moved("2.3.0", "3.1.0"), w.Hold(st.DevA, promote).Plan.Providers)
}

func TestADeclarationFollowsTheProvidersOnlyWithUpgrade(t *testing.T) {
	w := stocked(t, "")
	declare := func(upgrade bool) *resource.Run {
		order := request.Order{Request: hook("one"), Declared: &resource.Declaration{}}
		order.Upgrade = upgrade
		run, err := w.Ask(st.DevA, order)
		require.NoError(t, err)
		return run
	}
	w.Do(st.DevA, hook("one"))
	require.Nil(t, declare(true))
	stock(w, "2.3.0", "3.1.0")
	require.Nil(t, declare(false))
	require.Equal(t, declare(true).ID, declare(true).ID)
	w.Ends(st.Completes, resource.RunSucceeded)
	require.Equal(t, "3.1.0", w.Get("one").Providers[random])
	require.Nil(t, declare(true))
}

func TestAnUpgradeCanNameItsVersions(t *testing.T) {
	w := stocked(t, "")
	w.Do(st.DevA, hook("one"))
	stock(w, "1.0.0", "2.3.0", "3.1.0", "3.9.0")
	naming := func(provider, version string) resource.Request {
		named := upgrade
		named.Providers = resource.Providers{provider: version}
		return named
	}
	w.Refuses(st.DevA, naming(random, "1.0.0"), resource.CodeInvalid, "does not allow")
	w.Refuses(st.DevA, naming("hashicorp/rnadom", "3.1.0"), resource.CodeInvalid, "does not use")
	w.Refuses(st.DevA, naming(random, "99999999999999999999.0.0"), resource.CodeInvalid, "not a provider and its version")
	require.Equal(t, "3.1.0", w.Do(st.DevA, naming(" HashiCorp/Random", "v3.1.0 ")).Providers[random])

	versions, err := w.Catalog.Versions(t.Context(), "hook")
	require.NoError(t, err)
	require.NoError(t, w.Catalog.NoteProviders(t.Context(), "hook", versions))
	require.Contains(t, versions[0].Providers, resource.ProviderUse{Source: random, Version: "3.1.0", Resources: 1, Newer: "3.9.0"})
}

func TestARollbackStaysOffARetiredVersion(t *testing.T) {
	w := stocked(t, "")
	w.Do(st.DevA, hook("one"))
	first := w.Get("one").BlueprintDigest
	w.PublishHook(needing(">= 2.1"))
	w.Do(st.DevA, upgrade)
	w.Govern(st.WithPublishers)
	_, err := w.Catalog.Retire(t.Context(), st.Publisher, "hook", first)
	require.NoError(t, err)
	w.Refuses(st.DevA, rollback, resource.CodeInvalid, "retired")
}

func TestAnOlderProviderGetsTheStateThatItsOwnTimeLeft(t *testing.T) {
	w := stocked(t, "")
	w.Do(st.DevA, hook("one"))
	id := w.Get("one").ID
	own, err := w.Secrets.OpenState(t.Context(), id, 0)
	require.NoError(t, err)
	stock(w, "2.3.0", "3.1.0")
	w.Do(st.DevA, upgrade)
	w.PublishHook(needing(">= 2.1"))
	w.Do(st.DevA, upgrade)

	a := w.Claimed(st.DevA, resource.Request{Action: resource.Apply, Name: "one"})
	for version, want := range map[string][]byte{"2.3.0": own, "2.9.0": own, "2.0.0": nil} {
		earlier, err := a.Control.FormerState(t.Context(), a.Lease, moved("3.1.0", version)[0])
		require.NoError(t, err)
		require.Equal(t, want, earlier, version)
	}
}

func TestProvidersThatGoBackWithoutAStateStoreNone(t *testing.T) {
	w := stocked(t, "")
	a := st.Begin(t, w.Claimed(st.DevA, hook("one")), true)
	require.NoError(t, a.Control.SaveState(t.Context(), a.Lease, work.State{Providers: resource.Providers{random: "2.3.0"}}))
	state, err := a.Control.State(t.Context(), a.Lease)
	require.NoError(t, err)
	require.Nil(t, state.Data)
}
