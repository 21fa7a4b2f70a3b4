package stack_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

// site has a base, an app that refers to it, a cache beside them and an optional spare.
const site = `name: site
inputs:
  size: {default: t3.nano}
  spare: {default: false}
members:
  base:
    blueprint: aws-ec2
    inputs: {instance_type: t3.nano}
  app:
    blueprint: aws-ec2
    inputs: {instance_type: "${inputs.size}"}
    references: {security_group_ids: base.security_group_id}
  cache:
    blueprint: aws-ec2
    inputs: {instance_type: t3.nano}
  spare:
    blueprint: aws-ec2
    when: ${inputs.spare}
    inputs: {instance_type: t3.nano}
outputs:
  group: app.security_group_id
`

var reviewed = config.Environment{Guardrails: config.Guardrails{ReviewEveryChange: new(true)}}

// world has the blueprint site. Every change in its prod is reviewed.
type world struct {
	*st.World
	// failing has, by the name of a member, the action that fails half way. A plan fails at once.
	failing map[string]resource.Action
	// deeds are the members' runs that the last finish saw to their end, apart from plans.
	deeds []string
}

func newWorld(t *testing.T, adjust ...func(*config.Config)) *world {
	w := &world{World: st.Staged(t, reviewed, append(adjust, st.WithPublishers)...)}
	st.PublishStack(t, w.Service, site)
	return w
}

// withShop returns a world in which shop has been made in dev.
func withShop(t *testing.T, adjust ...func(*config.Config)) *world {
	w := newWorld(t, adjust...)
	w.do(shop("dev"))
	return w
}

func shop(environment string) resource.Request {
	request := st.VM("shop", environment, nil)
	request.Blueprint = "site"
	return request
}

func set(input string, value any) resource.Request {
	return resource.Request{Action: resource.Apply, Name: "shop", Inputs: map[string]any{input: value}}
}

func ask(action resource.Action, name string) resource.Request {
	return resource.Request{Action: action, Name: name}
}

func (w *world) submit(request resource.Request) *resource.Run {
	w.T.Helper()
	run, err := w.Try(st.DevA, request)
	require.NoError(w.T, err)
	return run
}

func (w *world) do(request resource.Request) *resource.Run {
	w.T.Helper()
	return w.finish(w.submit(request), resource.RunSucceeded)
}

// finish works until there is nothing to do, and requires where that leaves a stack's run.
func (w *world) finish(run *resource.Run, status resource.RunStatus) *resource.Run {
	w.T.Helper()
	w.deeds = nil
	w.settle(run)
	run = w.reread(run)
	require.Equal(w.T, status, run.Status, "%v", run.Error)
	return run
}

// settle works until there is nothing to do.
func (w *world) settle(run *resource.Run) {
	w.T.Helper()
	for worked := true; worked; {
		worked = w.step(run)
	}
}

// step advances a run's batch and works on one run. It reports whether there was one.
func (w *world) step(run *resource.Run) bool {
	w.T.Helper()
	ctx := w.T.Context()
	require.NoError(w.T, w.Batches.Advance(ctx, run.LeadsBatchID))
	attempt, err := st.Claim(ctx, w.Service)
	require.NoError(w.T, err)
	if attempt == nil {
		return false
	}
	require.NoError(w.T, attempt.Load(ctx))
	name, action, fate := attempt.Resource.Name, attempt.Run.Action, st.Completes
	if attempt.Run.Options.Destroys {
		action = resource.PlanOnly
	}
	switch {
	case w.failing[name] != action:
	case action == resource.PlanOnly:
		fate = st.FailsPlanning
	default:
		fate = st.FailsHalfWay
	}
	require.NoError(w.T, w.Play(attempt, fate))
	if action != resource.PlanOnly && w.reread(attempt.Run).Status.Finished() {
		w.deeds = append(w.deeds, string(action)+" "+name)
	}
	return true
}

func (w *world) reread(run *resource.Run) *resource.Run {
	run, err := w.Ledger.Run(w.T.Context(), run.ID)
	require.NoError(w.T, err)
	return run
}

func (w *world) tick() { require.NoError(w.T, w.Clock.Tick(w.T.Context())) }

// statuses returns what the stored record of a stack says of each member.
func (w *world) statuses(name string) map[string]resource.Status {
	statuses := map[string]resource.Status{}
	for _, member := range w.Get(name).Members {
		statuses[member.Member] = member.Status
	}
	return statuses
}

// live returns the keys of the members that hold their names.
func (w *world) live(name string) (keys []string) {
	members, err := w.Store.MembersByKey(w.T.Context(), name)
	require.NoError(w.T, err)
	for key := range members {
		keys = append(keys, key)
	}
	return keys
}

var allReady = map[string]resource.Status{"base": resource.Ready, "app": resource.Ready, "cache": resource.Ready}

// active returns the run that a resource has now.
func (w *world) active(name string) *resource.Run {
	return w.reread(&resource.Run{ID: w.Get(name).ActiveRunID})
}
