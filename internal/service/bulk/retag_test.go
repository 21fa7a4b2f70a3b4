package bulk_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/bulk"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

var (
	retag      = bulk.Request{Rollout: &resource.Rollout{Tags: true}}
	costCentre = resource.RequiredTags{"cost-centre": "4711"}
)

func requiring(tags resource.RequiredTags) func(*config.Config) {
	return func(c *config.Config) { c.Defaults.Tags = tags }
}

func (w world) behind(name string) []string { return w.Policy.TagsBehind(w.Get(name)) }

func TestARetagBringsTheTagsAndLeavesTheVersion(t *testing.T) {
	w := fleet(t)
	version := w.Get("a-live").BlueprintDigest
	w.refuses(retag, resource.CodeConflict)
	w.Govern(requiring(costCentre))
	require.Equal(t, []string{"cost-centre"}, w.forecast(st.DevA, retag).Upgrades[0].Tags)
	w.refuses(bulk.Request{Rollout: &resource.Rollout{Tags: true, Inputs: map[string]any{"delay": "1"}}}, resource.CodeInvalid)

	b, _ := w.settle(w.start(retag), "b-test")
	require.Equal(t, resource.BatchStopped, b.Status)
	require.NotEmpty(t, w.behind("b-test"))
	require.NotEmpty(t, w.behind("a-live"))
	_, err := w.Batches.Cancel(t.Context(), st.DevA, b.ID, "")
	require.NoError(t, err)
	w.Drain(nil)

	b, applied := w.settle(w.start(retag), "")
	require.Equal(t, resource.BatchSucceeded, b.Status)
	require.Equal(t, []string{"b-test", "c-test", "a-live"}, applied)
	require.Equal(t, costCentre, w.Get("a-live").RequiredTags)
	require.Equal(t, version, w.Get("a-live").BlueprintDigest)
	w.refuses(retag, resource.CodeConflict)

	w.Govern(requiring(nil))
	w.settle(w.start(retag), "")
	require.Empty(t, w.Get("a-live").RequiredTags)
}

func TestOnlyAWholeApplyTakesNewTags(t *testing.T) {
	w := newWorld(t)
	web := st.VM("web", "dev", st.Sized("t3.nano"))
	declaration := request.Order{Request: web, Declared: &resource.Declaration{}}
	w.Do(st.DevA, web)
	made := w.Get("web").LastRunID
	w.Govern(func(c *config.Config) {
		c.Defaults.Tags = map[string]string{"cost-centre": "4711", "stage": "none"}
		c.Owners[st.TeamB] = config.Guardrails{Tags: map[string]string{"cost-centre": "42", "stage": "team"}}
		prod := c.Environments["prod"]
		prod.Tags = map[string]string{"stage": "prod"}
		c.Environments["prod"] = prod
	})

	_, err := w.Ask(st.DevA, declaration)
	require.NoError(t, err)
	require.Equal(t, made, w.Get("web").LastRunID, "the same declaration starts no run")
	for _, asked := range []resource.Request{
		{Action: resource.Check}, {Action: resource.Stop}, {Action: resource.Start}, {Protected: new(false)},
	} {
		asked.Name = "web"
		w.Do(st.DevA, asked)
		require.Equal(t, []string{"cost-centre", "stage"}, w.behind("web"), asked.Action)
	}

	run := w.Do(st.DevA, resource.Request{Name: "web"})
	require.Equal(t, "Update required tags", run.Title)
	require.Equal(t, []string{"Set the required tags: cost-centre=4711, stage=none."}, run.Asks)
	require.Empty(t, w.behind("web"))

	w.Do(st.DevA, st.Promotion("web-prod", "web", nil))
	require.Equal(t, resource.RequiredTags{"cost-centre": "4711", "stage": "prod"}, w.Get("web-prod").RequiredTags)
	w.Do(st.Admin, resource.Request{Name: "web-prod", Owner: st.TeamB})
	require.Equal(t, resource.RequiredTags{"cost-centre": "42", "stage": "prod"}, w.Get("web-prod").RequiredTags)
}

func TestNewTagsDoNotKeepAChangeFromItsPullRequest(t *testing.T) {
	w := newWorld(t, func(c *config.Config) { c.Defaults.ReviewOnly = new(true) })
	w.Do(st.DevA, st.VM("web", "dev", st.Sized("t3.nano")))
	w.Govern(requiring(costCentre))

	resize := st.Typed("web", "t3.micro")
	require.Equal(t, resource.PlanOnly, w.Do(st.DevA, resize).Action)
	require.NotEmpty(t, w.behind("web"))
	resize.Action = resource.Apply
	_, err := w.Ask(st.DevA, request.Order{Request: resize, PullRequest: 1})
	require.NoError(t, err)
	w.Ends(st.Completes, resource.RunSucceeded)
	require.Empty(t, w.behind("web"))
}

func TestMembersGetTheirTagsWithTheirStack(t *testing.T) {
	w := newWorld(t)
	w.Publish(firstQueue)
	st.PublishStack(t, w.Service, "name: pair\nmembers: {one: {blueprint: queue}, two: {blueprint: queue}}")
	ask := func(asked resource.Request) {
		run, err := w.Try(st.DevA, asked)
		require.NoError(t, err)
		w.Drain(nil)
		run, err = w.Ledger.Run(t.Context(), run.ID)
		require.NoError(t, err)
		require.Equal(t, resource.RunSucceeded, run.Status, "%v", run.Error)
	}
	requireAll := func(tags resource.RequiredTags) {
		t.Helper()
		for _, name := range []string{"pair", "pair-one", "pair-two"} {
			require.Equal(t, tags, w.Get(name).RequiredTags, name)
		}
	}
	pair := st.VM("pair", "dev", nil)
	pair.Blueprint = "pair"
	ask(pair)
	w.Govern(requiring(costCentre))
	ask(resource.Request{Name: "pair", Protected: new(true)})
	ask(resource.Request{Name: "pair-one"})
	requireAll(nil)

	b, _ := w.settle(w.start(retag), "")
	require.Equal(t, resource.BatchSucceeded, b.Status)
	requireAll(costCentre)

	next := resource.RequiredTags{"cost-centre": "42"}
	w.Govern(requiring(next))
	ask(resource.Request{Name: "pair"})
	requireAll(next)
}
