package service_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

var games = flag.Int("games", 12, "how many seeds TestNoSequenceOfChangesWalksRoundTheGuardrails plays")

const movesAGame = 400

var (
	names = []string{"one", "two", "three", "four"}
	types = []string{"t3.nano", "t3.nano", "t3.medium", "t3.medium", "m5.large", "m5.large", "m5.xlarge", "m5.xlarge", st.BannedType}
	devs  = map[string]resource.Caller{st.TeamA: st.DevA, st.TeamB: st.DevB}
	leads = map[string]resource.Caller{st.TeamA: st.LeadA, st.TeamB: st.LeadB}
)

// played adds what only the game needs.
func played(c *config.Config) {
	st.Guarded(c)
	st.WithPublishers(c)
	c.ForgeUsers = map[string][]string{"dev-a": {st.DevA.User, st.TeamA}, "dev-b": {st.DevB.User, st.TeamB}}
	c.Rules = append(c.Rules, config.Rule{Name: "banned", Effect: config.EffectDeny, Message: "That type is banned.",
		When: `plan.objects.exists(o, o.action in ["create", "update", "replace"] && o.values.instance_type == "` + st.BannedType + `")`})
	c.Rules = append(c.Rules, config.Rule{Name: "team-a-rebuilds", Effect: config.EffectReview, Message: "It is rebuilt.",
		When: `resource.owner == "` + st.TeamA + `" && size(request.replace) > 0`})
}

// TestNoSequenceOfChangesWalksRoundTheGuardrails lets two teams, their approvers, the clock, the worker and someone in
// AWS's console take random turns. Each seed is a subtest, so -run replays one.
func TestNoSequenceOfChangesWalksRoundTheGuardrails(t *testing.T) {
	for seed := range *games {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			world := st.World{Service: st.New(t, played), T: t, Cloud: map[string]st.Machine{}}
			g := &game{World: world, expiries: map[string]string{}, confirmed: map[string]bool{}}
			g.secrets, g.rebuilt = map[string]string{}, map[string]bool{}
			g.KeepStates()
			g.Rand = rand.New(rand.NewPCG(uint64(seed), 0))
			defer func() {
				if t.Failed() {
					t.Log(strings.Join(g.moves[max(0, len(g.moves)-40):], "\n"))
				}
			}()
			for before := g.look(); len(g.moves) < movesAGame; {
				move := g.move(before)
				g.moves = append(g.moves, move.text)
				after := g.look()
				g.requireTrueRecord(after)
				if move.idle {
					require.Equal(t, before, after)
				}
				if !move.outside {
					g.requireQuotas(before, after)
					g.requireReviews(before, after, move)
					g.requireConsents(before, after, move)
					g.requireEdits(before, after, move)
					g.requireTransfers(before, after, move)
					g.requireNoBannedType(before, after)
					g.requireRebuildsAllowed(before, after, move)
				}
				before = after
			}
		})
	}
}

type game struct {
	st.World
	*rand.Rand
	moves []string
	// expiries has, by run, the expiry that its resource had before it.
	expiries map[string]string
	// confirmed has the runs that their requesters have said yes to.
	confirmed map[string]bool
	// rebuilt has the runs that have replaced an instance.
	rebuilt map[string]bool
	// secrets has, by id, the API tokens that have not been revoked, and lent those that the administrator issued.
	secrets map[string]string
	lent    []resource.Caller
}

// position is the database and the cloud between two moves.
type position struct {
	resources map[string]*resource.Resource
	cloud     map[string]st.Machine
	states    map[string]store.State
}

func (g *game) look() position {
	page, err := g.Store.Resources(g.T.Context(), store.ResourceFilter{}, store.Paging{Limit: 100})
	require.NoError(g.T, err)
	p := position{map[string]*resource.Resource{}, maps.Clone(g.Cloud), map[string]store.State{}}
	for _, res := range page.Items {
		p.resources[res.ID], p.states[res.ID] = res, g.CurrentState(res.ID)
	}
	return p
}

// move is one turn. by is whoever took it, if a person did, and run is the one that the worker attempted or
// that an approval ended.
type move struct {
	text    string
	by      *resource.Caller
	run     *resource.Run
	outside bool
	// idle is set if it must leave every resource as it is.
	idle bool
}

func pick[T any](g *game, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *game) move(p position) move {
	// Ids differ from run to run, so resources are picked by name.
	live := slices.SortedFunc(maps.Values(p.resources), func(a, b *resource.Resource) int { return strings.Compare(a.Name, b.Name) })
	for _, res := range live {
		if run := g.activeRun(res); run != nil && run.Status == resource.RunQueued && g.IntN(10) > 0 {
			run = g.Work(pick(g, st.Completes, st.Completes, st.Completes, st.Completes, st.Completes, st.FailsPlanning, st.FailsHalfWay, st.IsCancelledHalfWay, st.IsInterrupted))
			return move{text: fmt.Sprint("worker: ", run.Action, " ", run.ResourceName, " is ", run.Status, " ", run.Error), run: run}
		}
	}
	if played, moved := g.moveBatches(); moved {
		return played
	}
	name := pick(g, names...)
	at := slices.IndexFunc(live, func(res *resource.Resource) bool { return res.Name == name })
	if at < 0 {
		owner := pick(g, st.TeamA, st.TeamB)
		req := resource.Request{Action: resource.Apply, Name: name, Owner: owner, Region: "us-east-1", Inputs: map[string]any{"instance_type": pick(g, types...)}}
		req.Tags, req.Preview = pick(g, nil, nil, []string{"production"}), g.IntN(8) == 0
		return g.person(devs[owner], fmt.Sprintf("%+v", req), func(by resource.Caller) error { _, err := g.Ask(by, request.Order{Request: req}); return err })
	}
	res := live[at]
	turn := turn{res: res, other: pick(g, live...), run: g.activeRun(res), by: devs[res.Owner]}
	if g.IntN(10) == 0 {
		turn.by = pick(g, st.DevA, st.DevB)
	}
	switch chance := g.IntN(16); {
	case turn.run != nil && chance > 1:
		return g.call(turn, onRuns)
	case chance == 0 || chance == 2:
		return g.byHand(res)
	case chance == 3:
		return g.expire(res)
	}
	return g.call(turn, onResources)
}

func (g *game) activeRun(res *resource.Resource) *resource.Run {
	if res.ActiveRunID == "" {
		return nil
	}
	run, err := g.Ledger.Run(g.T.Context(), res.ActiveRunID)
	require.NoError(g.T, err)
	return run
}

// person takes a turn that may be refused, but never with an unexplained error.
func (g *game) person(by resource.Caller, what string, do func(resource.Caller) error) move {
	err := do(by)
	require.True(g.T, err == nil || resource.IsFinal(err), "%s: %v", what, err)
	return move{text: fmt.Sprint(by.User, ": ", what, ": ", err), by: &by}
}

func (g *game) vary(request *resource.Request, other *resource.Resource) {
	switch g.IntN(14) {
	case 0, 1, 2:
		request.Inputs = map[string]any{"instance_type": pick(g, types...)}
	case 3, 4:
		request.Tags = pick(g, []string{}, []string{"production"})
	case 5:
		request.Owner = pick(g, st.TeamA, st.TeamB)
	case 6:
		request.TTL = pick(g, "2h", "never")
	case 7, 8:
		request.Ignore = pick(g, st.Ignoring...)
	case 9:
		request.Inputs = map[string]any{"security_group_ids": pick(g, []any{}, []any{st.GroupOf(other.ID)}, []any{st.GroupOf(other.ID)})}
	case 10:
		request.References = map[string]string{"security_group_ids": pick(g, "", other.Name+".security_group_id")}
	case 11:
		request.Operation, request.AllowReplace = "rebuild", g.IntN(2) == 0
	case 12:
		request.Replace, request.AllowReplace = []string{st.InstanceAddress}, g.IntN(2) == 0
	default:
		request.SharedWith, request.Protected = pick(g, []string{}, []string{}, []string{st.TeamA, st.TeamB}), pick(g, nil, new(true), new(false))
	}
}

// byHand changes an instance in AWS, and has it checked as the next sweep would.
func (g *game) byHand(res *resource.Resource) move {
	m, exists := g.Cloud[res.ID]
	queued, err := g.Store.Runs(g.T.Context(), store.RunFilter{Statuses: []string{string(resource.RunQueued)}}, store.Paging{Limit: 1})
	if require.NoError(g.T, err); !exists || res.Allows(resource.Check) != nil || len(queued.Items) > 0 {
		return move{text: "nothing happens"}
	}
	m.Type, m.Power = pick(g, m.Type, m.Type, pick(g, types...)), pick(g, resource.PowerRunning, resource.PowerStopped)
	if g.Cloud[res.ID] = m; g.IntN(8) == 0 {
		delete(g.Cloud, res.ID)
	}
	_, err = g.Ask(st.Admin, request.Order{Request: resource.Request{Action: resource.Check, Name: res.Name}})
	require.NoError(g.T, err)
	g.Work(st.Completes)
	return move{text: fmt.Sprint("by hand: ", res.Name, " is ", g.Cloud[res.ID]), outside: true}
}

func (g *game) expire(res *resource.Resource) move {
	if res.ExpiresAt == nil || res.ActiveRunID != "" && !res.Previewing {
		return move{text: "nothing happens"}
	}
	aged := *res
	aged.ExpiresAt = new(time.Now().Add(-time.Second))
	st.Overwrite(g.T, g.Service, &aged)
	require.NoError(g.T, g.Clock.Tick(g.T.Context()))
	return move{text: res.Name + " expires", outside: true}
}

func usd(m st.Machine) float64 {
	return price.Shipped().Monthly(resource.Vendors[0], "us-east-1", m.Type).MonthlyUSD
}

// running totals what runs of an owner's.
func (p position) running(owner string) (total float64) {
	for id, m := range p.cloud {
		if p.resources[id].Owner == owner && m.Power == resource.PowerRunning {
			total += usd(m)
		}
	}
	return total
}

func (g *game) requireTrueRecord(p position) {
	for id := range p.cloud {
		require.Contains(g.T, p.resources, id, "an instance has no live resource")
	}
	rows := map[string]float64{}
	for id, res := range p.resources {
		if res.Power != resource.PowerStopped {
			rows[res.Owner] += res.Cost.MonthlyUSD
		}
		run := g.activeRun(res)
		if run != nil && run.AppliedAt != nil && run.Status == resource.RunQueued {
			continue // The next attempt will look.
		}
		m, exists := p.cloud[id]
		if exists {
			require.Equal(g.T, []any{m.Type, m.Power, usd(m)}, []any{res.InstanceType, res.Power, res.Cost.MonthlyUSD}, "the record of %s", res.Name)
		} else {
			require.Equal(g.T, resource.PowerAbsent, res.Power, "the record of %s", res.Name)
		}
		switch {
		case run != nil:
			require.Equal(g.T, run.Status == resource.RunWaiting, res.Status == resource.Waiting, "%s waits with its run", res.Name)
		case res.Status == resource.Failed:
			require.NotNil(g.T, res.Error, "%s is failed without a reason", res.Name)
			require.True(g.T, res.Exists() || res.Error.Code != resource.CodeRejected && res.Error.Code != resource.CodeCancelled, "%s should have retired", res.Name)
		default:
			require.Equal(g.T, map[resource.Status]resource.Power{resource.Ready: resource.PowerRunning, resource.Stopped: resource.PowerStopped}[res.Status], m.Power,
				"%s is %s", res.Name, res.Status)
		}
		require.True(g.T, run != nil || res.Expiry != resource.ExpiryFired, "the expiry of %s will never come again", res.Name)
	}
	totals, err := g.Store.Summary(g.T.Context(), store.ResourceFilter{}, false)
	require.NoError(g.T, err)
	for _, total := range totals {
		require.InDelta(g.T, rows[total.Owner], total.MonthlyUSD, 0.01, "the fleet's total")
	}
}

// requireQuotas allows an owner to be over the limit through changes by hand, but not to get there or further by Rigger.
func (g *game) requireQuotas(before, after position) {
	for _, owner := range []string{st.TeamA, st.TeamB} {
		if now := after.running(owner); now > st.QuotaUSD && !before.overByHand(owner) {
			require.LessOrEqual(g.T, now, before.running(owner)+0.01, "%s is over its quota", owner)
		}
	}
}

// overByHand reports whether what runs has outgrown, outside Rigger, the room that was kept for what was asked.
func (p position) overByHand(owner string) bool {
	var kept float64
	var outgrown bool
	for id, res := range p.resources {
		if m, exists := p.cloud[id]; res.Owner == owner && exists && m.Power == resource.PowerRunning && usd(m) > res.AskedUSD {
			kept, outgrown = kept+usd(m), true
		} else if res.Owner == owner {
			kept += res.AskedUSD
		}
	}
	return outgrown && kept > st.QuotaUSD
}

// approvedBy takes a run's own review or, if it never waited, that of its batch.
func approvedBy(run *resource.Run, people ...resource.Caller) bool {
	var given []resource.Signoff
	switch {
	case run == nil:
	case run.Approval != nil && run.Approval.Decision == resource.Approved:
		given = run.Signoffs()
	case run.Approval == nil && run.Clearance != nil && !run.Clearance.Stale:
		given = run.Clearance.Reviews
	}
	return slices.ContainsFunc(given, func(review resource.Signoff) bool {
		return review.ApprovedBy != run.Requester &&
			slices.ContainsFunc(people, func(person resource.Caller) bool { return person.User == review.ApprovedBy })
	})
}

func (g *game) requireReviews(before, after position, m move) {
	if m.run != nil && m.run.Options.Preview && m.run.AppliedAt != nil {
		require.True(g.T, g.confirmed[m.run.ID], "a preview was applied that its requester never confirmed")
	}
	for id, was := range before.resources {
		is := after.resources[id]
		had, has := before.cloud[id], after.cloud[id]
		if !was.Exists() {
			continue
		}
		if is != nil && is.ActiveRunID != was.ActiveRunID {
			g.expiries[is.ActiveRunID] = fmt.Sprint(was.ExpiresAt)
		}
		// Settings that are changed later, or that a displaced request had shown, move the mark.
		if is != nil && (strings.Contains(m.text, "set the ttl") || was.Previewing) {
			delete(g.expiries, is.ActiveRunID)
		}
		reprieved := was.Expiry == resource.ExpiryFired
		changed := is == nil || had.Type != has.Type || was.Revision != is.Revision || !reprieved && fmt.Sprint(was.ExpiresAt) != fmt.Sprint(is.ExpiresAt)
		held := changed && slices.Contains(was.Tags, "production") || was.Owner == st.TeamA && had.Type != "" && has.Type != "" && had.Type != has.Type
		require.True(g.T, !held || approvedBy(m.run, leads[was.Owner]), "%s changed without its review", was.Name)
		if is != nil && is.Status == resource.Waiting && !reprieved {
			run := g.activeRun(is)
			require.True(g.T, run.AppliedAt != nil || g.expiries[run.ID] == "" || g.expiries[run.ID] == fmt.Sprint(is.ExpiresAt), "the ttl of a request that waits is in force on %s", is.Name)
		}
	}
}

// requireEdits holds the state to account: only a run of the resource's or a person's edit changes it.
func (g *game) requireEdits(before, after position, m move) {
	for id, is := range after.resources {
		state := after.states[id]
		if state.Version == before.states[id].Version {
			continue
		}
		if state.Source == store.StateUploaded {
			require.Equal(g.T, id, m.run.ResourceID, "the state of %s changed with no run of its own", is.Name)
			continue
		}
		reviewed := !slices.Contains(is.Tags, "production") || approvedBy(m.run, leads[is.Owner])
		require.True(g.T, reviewed, "the state of %s was edited without its review", is.Name)
		if state.Source == store.StateForgotten && is.Applied {
			require.Equal(g.T, []any{resource.Failed, resource.DriftMissing}, []any{is.Status, is.Drift.Status}, "%s hides what it lacks", is.Name)
		}
	}
}

func (g *game) requireTransfers(before, after position, m move) {
	for id, was := range before.resources {
		is := after.resources[id]
		if is != nil && is.Owner != was.Owner {
			require.True(g.T, approvedBy(m.run, devs[is.Owner], leads[is.Owner]), "%s was handed to %s unasked", is.Name, is.Owner)
		}
	}
}

func (g *game) requireRebuildsAllowed(before, after position, m move) {
	for id, is := range after.cloud {
		if is.Rebuilds <= before.cloud[id].Rebuilds {
			continue
		}
		was, asked := before.resources[id], m.run.Options
		approved := m.run.Approval != nil && m.run.Approval.Decision == resource.Approved
		require.False(g.T, was.Protected, "%s is protected, and was rebuilt", was.Name)
		require.True(g.T, asked.Operates() && (asked.AllowReplace || approved), "%s was rebuilt unasked", was.Name)
		require.True(g.T, !slices.Contains(was.Tags, "production") || approvedBy(m.run, leads[was.Owner]), "%s was rebuilt without its review", was.Name)
		require.False(g.T, g.rebuilt[m.run.ID], "one run rebuilt %s twice", was.Name)
		g.rebuilt[m.run.ID] = true
	}
}

func (g *game) requireNoBannedType(before, after position) {
	for id, m := range after.cloud {
		require.False(g.T, m.Type == st.BannedType && before.cloud[id].Type != st.BannedType, "a run made what a rule denies")
	}
}

func (g *game) requireConsents(before, after position, m move) {
	for id, was := range before.resources {
		is := after.resources[id]
		if m.by != nil && !m.by.Owns(was.Owner) && was.ActiveRunID == "" {
			require.Equal(g.T, was, is, "%s changed another team's resource", m.by.User)
		}
		if m.run == nil || m.run.ResourceID != id {
			require.Equal(g.T, before.cloud[id], after.cloud[id], "%s changed with no run of its own", was.Name)
			continue
		}
		has := after.cloud[id]
		for sourceID, source := range before.resources {
			_, exists := before.cloud[sourceID]
			joined := slices.Contains(has.Groups, st.GroupOf(sourceID)) && (!slices.Contains(before.cloud[id].Groups, st.GroupOf(sourceID)) || has.Owner != before.cloud[id].Owner)
			standing := was.Applied && was.Owner == has.Owner && slices.Contains(was.DependsOn, source.Name)
			if !exists || !joined || sourceID == id || source.Owner == has.Owner || standing {
				continue
			}
			allowed := slices.Contains(source.SharedWith, has.Owner) || m.run.Requester == devs[source.Owner].User
			require.True(g.T, allowed || approvedBy(m.run, devs[source.Owner], leads[source.Owner]), "%s got into the group of %s", was.Name, source.Name)
		}
	}
}
