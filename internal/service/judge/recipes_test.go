package judge_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/work"
)

const root = "../../.."

// kitchen is a world whose worker plans the objects of one module. It offers that as NAME, as NAME-lax with the other
// default, and in NAME-stack.
type kitchen struct {
	*st.World
	breach st.Breach
}

func newKitchen(t *testing.T, breach st.Breach) kitchen {
	k := kitchen{st.Staged(t, config.Environment{}, st.WithPublishers), breach}
	k.Offer(breach.Name, breach.Module(false), "")
	k.Offer(breach.Name+"-lax", breach.Module(true), "")
	st.PublishStack(t, k.Service, breach.Stack())
	return k
}

func (k kitchen) follow(heading string) {
	recipe := st.Recipe(k.T, root, heading)
	k.Govern(func(c *config.Config) {
		c.Rules, c.Defaults.Tags = recipe.Rules, recipe.Defaults.Tags
		for name, environment := range recipe.Environments {
			environment.Account = c.Environments[name].Account
			c.Environments[name] = environment
		}
	})
}

// order is a request in prod, of the blueprint whose name has an ending.
func (k kitchen) order(name, ending string, inputs map[string]any) resource.Request {
	asked := st.VM(name, "prod", inputs)
	asked.Blueprint = k.breach.Name + ending
	return asked
}

type plannedObject struct {
	After   map[string]any
	Unknown map[string]any `json:"after_unknown"`
}

func (k kitchen) objectsOf(res *resource.Resource) (byType map[string]plannedObject) {
	text := k.breach.Sound
	if lax, given := res.Inputs["lax"]; lax == true || !given && res.Blueprint == k.breach.Name+"-lax" {
		text = k.breach.Lax
	}
	require.NoError(k.T, json.Unmarshal([]byte(text), &byType))
	return byType
}

func (k kitchen) plan(a *st.Attempt) *resource.Plan {
	var had, wanted map[string]plannedObject
	if a.Resource.Applied {
		had = k.objectsOf(a.Resource)
	}
	if a.Run.Action != resource.Destroy {
		wanted = k.objectsOf(a.Wanted)
	}
	plan := &resource.Plan{Digest: resource.JSONText([]any{had, wanted})}
	for _, kind := range resource.Distinct(slices.AppendSeq(slices.Collect(maps.Keys(had)), maps.Keys(wanted))) {
		o := resource.Object{Address: kind + ".this", Type: kind, Before: had[kind].After, After: wanted[kind].After}
		switch {
		case o.Before == nil:
			o.Action, o.Fresh, o.Unknown = resource.Create, true, wanted[kind].Unknown
			plan.Add++
		case o.After == nil:
			o.Action = resource.Delete
			plan.Destroy++
		case !reflect.DeepEqual(o.Before, o.After):
			o.Action = resource.Update
			plan.Change++
		}
		plan.Objects = append(plan.Objects, o)
		if o.Action != "" {
			plan.Changes = append(plan.Changes, resource.Change{Address: o.Address, Type: kind, Action: o.Action})
		}
	}
	return plan
}

func (k kitchen) attempt(a *st.Attempt) error {
	ctx := k.T.Context()
	require.NoError(k.T, a.Load(ctx))
	needed, err := a.Judge(ctx, k.plan(a))
	switch {
	case err != nil:
		var refusal *resource.Error
		require.ErrorAs(k.T, err, &refusal)
		return a.Abort(ctx, refusal)
	case a.Run.Background:
		return a.Succeed(ctx, work.Result{})
	case needed != nil:
		return a.Hold(ctx, *needed)
	}
	require.NoError(k.T, a.BeginApply(ctx, false))
	return a.Succeed(ctx, work.Result{Seen: &resource.Observation{Outputs: map[string]any{}}})
}

// settled works until nothing moves, and returns a run as that leaves it.
func (k kitchen) settled(run *resource.Run) *resource.Run {
	for idle := 0; idle < 3; idle++ {
		k.Advance()
		a, err := st.Claim(k.T.Context(), k.Service)
		require.NoError(k.T, err)
		if a != nil {
			require.NoError(k.T, k.attempt(a))
			idle = -1
		}
	}
	run, err := k.Ledger.Run(k.T.Context(), run.ID)
	require.NoError(k.T, err)
	return run
}

func (k kitchen) reaches(status resource.RunStatus, by resource.Caller, asked resource.Request) *resource.Run {
	k.T.Helper()
	run, err := k.Try(by, asked)
	require.NoError(k.T, err)
	run = k.settled(run)
	require.Equal(k.T, status, run.Status, "%v", run.Error)
	return run
}

// denies takes a denial on arrival or once there is a plan.
func (k kitchen) denies(asked resource.Request, words string) {
	k.T.Helper()
	run, err := k.Try(st.DevA, asked)
	if err == nil {
		run = k.settled(run)
		require.Equal(k.T, resource.RunFailed, run.Status, asked.Name)
		err = run.Error
	}
	require.ErrorContains(k.T, err, words, asked.Name)
}

var lax = map[string]any{"lax": true}

func TestEachRecipeAboutObjectsHoldsOnEveryWayIn(t *testing.T) {
	for _, breach := range st.Breaches {
		t.Run(breach.Name, func(t *testing.T) {
			k := newKitchen(t, breach)
			k.follow(breach.Recipe)
			k.denies(k.order("direct", "", lax), breach.Denial)
			k.denies(k.order("by-default", "-lax", nil), breach.Denial)
			k.denies(k.order("stacked", "-stack", lax), breach.Denial)
			for name, ending := range map[string]string{"sound": "", "sound-stack": "-stack"} {
				k.reaches(resource.RunSucceeded, st.DevA, k.order(name, ending, nil))
				k.denies(k.order(name, ending, lax), breach.Denial)
				k.reaches(resource.RunSucceeded, st.DevA, resource.Request{Action: resource.Destroy, Name: name})
			}
		})
	}
}

func TestTheFreezeRecipeHoldsOnEveryWayIn(t *testing.T) {
	const denial = "Only those on call"
	k := newKitchen(t, st.Breaches[0])
	k.reaches(resource.RunSucceeded, st.DevA, k.order("early", "", nil))
	preview := k.order("early", "", lax)
	preview.Preview = true
	waiting := k.reaches(resource.RunWaiting, st.DevA, preview)
	require.NoError(t, k.Approve(st.DevA, waiting))

	k.follow(st.FreezeRecipe)
	require.ErrorContains(t, k.settled(waiting).Error, denial, "it was agreed to before the freeze")
	k.denies(k.order("direct", "", lax), denial)
	k.denies(k.order("by-default", "-lax", nil), denial)
	k.denies(k.order("stacked", "-stack", nil), denial)
	k.denies(resource.Request{Action: resource.Destroy, Name: "early"}, denial)

	elsewhere := k.order("elsewhere", "", nil)
	elsewhere.Environment = "dev"
	k.reaches(resource.RunSucceeded, st.DevA, elsewhere)
	k.denies(st.Promotion("promoted", "elsewhere", nil), denial)
	onCall := st.DevA
	onCall.Groups = []string{st.TeamA, "group:default/on-call"}
	k.reaches(resource.RunSucceeded, onCall, k.order("mend", "-stack", nil))
}

func TestTheRecipeForTwoApproversHoldsOnEveryWayIn(t *testing.T) {
	k := newKitchen(t, st.Breaches[0])
	k.follow(st.ApproversRecipe)
	requester, second := st.DevA, st.Member("second", st.ReleaseManagers)
	requester.Groups = []string{st.TeamA, st.ReleaseManagers}
	for _, asked := range []resource.Request{
		k.order("direct", "", nil), k.order("direct", "", lax), k.order("by-default", "-lax", nil),
		k.order("stacked", "-stack", nil),
	} {
		run := k.reaches(resource.RunWaiting, requester, asked)
		require.Error(t, k.Approve(requester, run))
		require.NoError(t, k.Approve(st.Releaser, run))
		_ = k.Approve(st.Releaser, run) // Refused or not, it must not count twice.
		require.Equal(t, resource.RunWaiting, k.settled(run).Status, asked.Name)
		require.NoError(t, k.Approve(second, run))
		require.Equal(t, resource.RunSucceeded, k.settled(run).Status, asked.Name)
	}
}
