package stack_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func (w *world) total(filter store.ResourceFilter) resource.OwnerSummary {
	totals, err := w.Store.Summary(w.T.Context(), filter, false)
	require.NoError(w.T, err)
	require.Len(w.T, totals, 1)
	return totals[0]
}

func (w *world) census() store.Census {
	census, err := w.Store.Census(w.T.Context())
	require.NoError(w.T, err)
	return census
}

func TestTheFleetCountsAStacksCostAndDriftOnce(t *testing.T) {
	w := newWorld(t)
	run := w.finish(w.submit(shop("prod")), resource.RunWaiting)
	waiting := w.total(store.ResourceFilter{})
	require.Zero(t, waiting.MonthlyUSD+float64(waiting.Unpriced), "a reserved name costs nothing")
	require.Equal(t, run.Plan.CostAfter.MonthlyUSD, waiting.AskedUSD)
	require.Equal(t, waiting.AskedUSD, w.census().AskedUSD)
	require.Empty(t, w.census().Batches, "the stack's run stands for its batch")

	require.NoError(t, w.Approve(st.Admin, run))
	w.finish(run, resource.RunSucceeded)
	stack := w.Get("shop")
	require.Positive(t, stack.Cost.MonthlyUSD)
	for _, filter := range []store.ResourceFilter{
		{}, {NameContains: "shop"}, {Stack: "shop"}, {Blueprint: "aws-ec2"}, {Blueprint: "site"},
		{Digest: stack.BlueprintDigest},
	} {
		require.Equal(t, stack.Cost.MonthlyUSD, w.total(filter).MonthlyUSD, "%+v", filter)
	}
	require.Equal(t, stack.Cost.MonthlyUSD, w.census().MonthlyUSD)

	delete(w.Cloud, w.Get("shop-cache").ID)
	w.Do(st.DevA, ask(resource.Check, "shop-cache"))
	w.tick()
	require.Equal(t, resource.DriftMissing, w.Get("shop").Drift.Status)
	require.Equal(t, map[string]float64{"none": 2, "missing": 1}, w.census().Drift)
}

func TestNewPricesReachAStack(t *testing.T) {
	w := withShop(t)
	before := w.Get("shop")
	require.NoError(t, w.Ledger.SavePrices(t.Context(), before.Region, map[string]float64{"t3.nano": 1}))
	w.tick()
	require.Greater(t, w.Get("shop").Cost.MonthlyUSD, before.Cost.MonthlyUSD)
	require.Equal(t, w.Get("shop").Cost.MonthlyUSD, w.census().MonthlyUSD)
}

func TestOnlyIdleMembersThatExistAreChecked(t *testing.T) {
	w := withShop(t)
	due := func() []string {
		ids, err := w.Store.Unplanned(t.Context(), time.Now().Add(time.Hour), 1)
		require.NoError(t, err)
		return ids
	}
	require.ElementsMatch(t, []string{w.Get("shop-base").ID, w.Get("shop-app").ID, w.Get("shop-cache").ID}, due())
	w.submit(set("spare", true))
	require.Empty(t, due())
}

func TestAProviderIsHeldByMembersAndOfferedToTheirStack(t *testing.T) {
	const aws = "registry.terraform.io/hashicorp/aws"
	w := withHooks(t)
	w.PublishHook(st.SecretToken + "\n" + `resource "aws_sqs_queue" "this" {}`)
	version := st.PublishStack(t, w.Service, hooks)
	w.Stock(pins.Mirror{aws: {"6.1.0"}})
	w.do(hooksWith(st.Token("first-secret")))
	held, err := w.Store.ProviderUses(t.Context(), store.UseFilter{})
	require.NoError(t, err)
	require.NotContains(t, held, version.Digest)
	require.Contains(t, held, w.Get("shop-hook").BlueprintDigest)

	w.Stock(pins.Mirror{aws: {"6.1.0", "6.2.0"}})
	versions := []resource.BlueprintVersion{*version}
	require.NoError(t, w.Catalog.NoteProviders(t.Context(), "", versions))
	require.Equal(t, []resource.ProviderUse{{Source: "hashicorp/aws", Version: "6.1.0", Newer: "6.2.0", Resources: 1}},
		versions[0].Providers)
}

func TestRetentionSparesThePlansThatAwaitADecision(t *testing.T) {
	w := newWorld(t)
	run := w.finish(w.submit(shop("prod")), resource.RunWaiting)
	planned := &resource.Run{ID: w.Batch(run.LeadsBatchID).Items[0].PlanRunID}
	kept := func() []resource.Change {
		require.NoError(t, w.Store.Prune(t.Context(), time.Now().Add(time.Hour)))
		return w.reread(planned).Plan.Changes
	}
	require.NotEmpty(t, kept())
	require.NoError(t, w.Approve(st.Admin, run))
	w.finish(run, resource.RunSucceeded)
	require.Empty(t, kept())
}

func TestAMembersRunMovesTheVersionOfItsStacksSecrets(t *testing.T) {
	w := withShop(t)
	version := func() string {
		w.tick()
		return w.Get("shop").SecretsVersion()
	}
	before := version()
	w.Do(st.DevA, ask(resource.Check, "shop-cache"))
	require.Equal(t, before, version())

	w.submit(resource.Request{Name: "shop-cache", Operation: "rebuild", AllowReplace: true})
	during := version()
	w.Work(st.Completes)
	require.NotContains(t, []string{before, during}, version())
}
