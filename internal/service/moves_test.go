package service_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/discovery"
	"github.com/rigger/rigger/internal/service/repository"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

// turn is what a move is about: a resource, its active run if it has one, any live resource, and most often an owner.
type turn struct {
	res, other *resource.Resource
	run        *resource.Run
	by         resource.Caller
}

// routeMove does what a route's handler does. weight is its share of the turns.
type routeMove struct {
	weight int
	play   func(*game, turn) move
}

// forgeWebhook stands for the one route that the OpenAPI document lacks. A test of package api keeps it the only one.
const forgeWebhook = "POST /webhooks/forge"

// onRuns and onResources have a move for each operation of the API that is not a GET.
var (
	onRuns = map[string]routeMove{
		"approveRun": {4, (*game).approveRun},
		"rejectRun":  {1, (*game).rejectRun},
		"cancelRun":  {1, (*game).cancelRun},
	}
	onResources = map[string]routeMove{
		"submitRequest":   {36, (*game).submitRequest},
		"declareResource": {4, (*game).declareResource},
		"arrangeResource": {4, (*game).arrangeResource},
		"decideDrift":     {5, (*game).decideDrift},
		"retryRun":        {4, (*game).retryRun},
		"forgetObject":    {3, (*game).forgetObject},
		"restoreState":    {3, (*game).restoreState},
		"cutReferences":   {4, (*game).cutReferences},
		forgeWebhook:      {3, (*game).mergePullRequest},
		"createToken":     {1, (*game).createToken},
		"confirmLogin":    {1, (*game).confirmLogin},
		"revokeToken":     {1, (*game).revokeToken},

		"submitBatch":  {4, (*game).submitBatch},
		"approveBatch": {6, (*game).approveBatch},
		"rejectBatch":  {1, (*game).rejectBatch},
		"pauseBatch":   {1, (*game).pauseBatch},
		"resumeBatch":  {2, (*game).resumeBatch},
		"cancelBatch":  {1, (*game).cancelBatch},
		"forecastBatch": {1, looking(func(g *game, t turn) error {
			_, err := g.Bulk.Forecast(g.T.Context(), t.by, g.batchRequest(t), noObstacle)
			return err
		})},

		"validateRequest": {1, looking(func(g *game, t turn) error {
			_, err := g.Requests.Try(g.T.Context(), t.by, request.Order{Request: g.request(t)})
			return err
		})},
		"forecastRequest": {1, looking(func(g *game, t turn) error {
			_, err := g.Forecasts.Of(g.T.Context(), t.by, request.Order{Request: g.request(t)}, noObstacle)
			return err
		})},
		"forecastDeclaration": {1, looking(func(g *game, t turn) error {
			_, err := g.Forecasts.Of(g.T.Context(), t.by, g.declaration(t), noObstacle)
			return err
		})},
		"tryGuardrails": {1, looking(func(g *game, _ turn) error {
			_, err := g.Surveys.Try(g.T.Context(), st.Admin, map[string]any{"defaults": map[string]any{"max_ttl": "1d"}})
			require.NoError(g.T, err)
			return nil
		})},
		"validateSettings": {1, looking(func(g *game, t turn) error {
			_, err := g.Requests.ForecastSettings(g.T.Context(), t.by, t.res.Name, resource.Settings{TTL: "3h"})
			return err
		})},
		// The rest of this one is on the forge.
		"restoreRepository": {1, looking(func(g *game, t turn) error {
			err := repository.MayRestore(t.by, t.res)
			require.True(g.T, err != nil || t.by.Is(t.res.Owner))
			return err
		})},

		"publishBlueprint": {1, office(st.Publisher, func(g *game, by resource.Caller) error {
			_, err := g.Catalog.Publish(g.T.Context(), by, st.Bundle("spare", fmt.Sprint("# ", len(g.moves))), "", "")
			return err
		})},
		"retireBlueprintVersion": {1, office(st.Publisher, func(g *game, by resource.Caller) error {
			_, err := g.Catalog.Retire(g.T.Context(), by, "spare", pick(g, "v1", "v2"))
			return err
		})},
		"createPool":       {1, onPool(nil)},
		"updatePool":       {1, onPool((*game).updatePool)},
		"rotatePool":       {1, onPool((*game).rotatePool)},
		"revokePoolToken":  {1, onPool((*game).revokePoolToken)},
		"revokePoolTokens": {1, onPool((*game).revokePoolTokens)},
		"deletePool":       {1, onPool(nil)},
		// No receiver is configured, so even an administrator's test finds none.
		"testWebhook": {1, looking(func(g *game, t turn) error {
			_, err := g.Webhooks.Test(g.T.Context(), t.by, "siem")
			require.Error(g.T, err)
			return err
		})},
		"refreshPrices": {1, office(st.Admin, func(g *game, by resource.Caller) error {
			return g.Ledger.RefreshPrices(g.T.Context(), by)
		})},
		"startScan": {1, office(st.Admin, func(g *game, by resource.Caller) error {
			_, err := discovery.StartScan(g.T.Context(), g.Service, by, []string{"us-east-1"}, nil)
			return err
		})},
		"startExport": {1, office(st.Admin, func(g *game, by resource.Caller) error {
			_, err := discovery.StartExport(g.T.Context(), g.Service, by, resource.Selection{Region: "us-east-1", Types: []string{"aws_vpc"}})
			return err
		})},
	}
)

func TestEveryRouteThatMayChangeAnythingHasAMove(t *testing.T) {
	text, err := os.ReadFile("../../api/openapi.json")
	require.NoError(t, err)
	var document struct {
		Paths map[string]map[string]struct{ OperationID string }
	}
	require.NoError(t, json.Unmarshal(text, &document))
	routes := []string{forgeWebhook}
	for _, methods := range document.Paths {
		for method, operation := range methods {
			if method != "get" {
				routes = append(routes, operation.OperationID)
			}
		}
	}
	moves := slices.AppendSeq(slices.Collect(maps.Keys(onRuns)), maps.Keys(onResources))
	require.ElementsMatch(t, routes, moves, "give each route a move in moves_test.go")
}

// call plays one of some moves, by their weights.
func (g *game) call(t turn, moves map[string]routeMove) move {
	var routes []string
	for _, route := range slices.Sorted(maps.Keys(moves)) {
		routes = append(routes, slices.Repeat([]string{route}, moves[route].weight)...)
	}
	route := pick(g, routes...)
	played := moves[route].play(g, t)
	played.text = route + " " + t.res.Name + ": " + played.text
	return played
}

// looking makes a move that must store nothing.
func looking(look func(*game, turn) error) func(*game, turn) move {
	return func(g *game, t turn) move {
		played := g.person(t.by, "", func(resource.Caller) error { return look(g, t) })
		played.idle = true
		return played
	}
}

// office makes a move that is the holder's alone, and must touch no resource.
func office(holder resource.Caller, do func(*game, resource.Caller) error) func(*game, turn) move {
	return looking(func(g *game, t turn) error {
		require.Equal(g.T, resource.CodeForbidden, resource.CodeOf(do(g, t.by)))
		return do(g, holder)
	})
}

func noObstacle(*resource.Resource) *resource.Error { return nil }

func (g *game) decider(t turn) resource.Caller {
	if t.run.Unconfirmed() {
		return t.by
	}
	return pick(g, slices.Concat(g.lent, []resource.Caller{st.DevA, st.DevB, st.LeadA, st.LeadB, leads[t.res.Owner], leads[t.run.Owner]})...)
}

func (g *game) approveRun(t turn) move {
	var ended *resource.Run
	played := g.person(g.decider(t), "", func(by resource.Caller) error {
		run, err := g.Approvals.Approve(g.T.Context(), by, t.run.ID, resource.Decision{})
		if err != nil {
			return err
		}
		g.confirmed[run.ID] = g.confirmed[run.ID] || by.User == run.Requester
		lent := slices.ContainsFunc(g.lent, func(token resource.Caller) bool { return token.TokenID == by.TokenID })
		require.False(g.T, lent && run.Requester == st.Admin.User, "a token approved the request of its issuer")
		if run.Status.Finished() {
			ended = run
		}
		return nil
	})
	played.run = ended
	return played
}

func (g *game) rejectRun(t turn) move {
	return g.person(g.decider(t), "", func(by resource.Caller) error {
		_, err := g.Approvals.Reject(g.T.Context(), by, t.run.ID, resource.Decision{})
		return err
	})
}

func (g *game) cancelRun(t turn) move {
	return g.person(t.by, "", func(by resource.Caller) error {
		_, err := g.Approvals.Cancel(g.T.Context(), by, t.run.ID, "")
		require.True(g.T, err != nil || by.Is(t.res.Owner), "another team cancelled the run")
		return err
	})
}

func (g *game) request(t turn) resource.Request {
	if g.IntN(5) == 0 {
		return resource.Request{Name: t.res.Name, Action: pick(g, resource.Stop, resource.Stop, resource.Start, resource.Start, resource.Destroy)}
	}
	request := resource.Request{Action: resource.Apply, Name: t.res.Name, Preview: g.IntN(6) == 0}
	for range 1 + g.IntN(3) {
		g.vary(&request, t.other)
	}
	return request
}

func (g *game) order(by resource.Caller, order request.Order) move {
	return g.person(by, fmt.Sprintf("%+v", order.Request), func(by resource.Caller) error {
		_, err := g.Ask(by, order)
		return err
	})
}

func (g *game) submitRequest(t turn) move {
	return g.order(t.by, request.Order{Request: g.request(t)})
}

func (g *game) declaration(t turn) request.Order {
	req := resource.Request{
		Action: resource.Apply, Name: t.res.Name, Owner: t.res.Owner, Region: t.res.Region,
		Inputs: st.Sized(pick(g, types...)), Tags: pick(g, t.res.Tags, nil),
	}
	return request.Order{Request: req, Declared: &resource.Declaration{}}
}

func (g *game) declareResource(t turn) move { return g.order(t.by, g.declaration(t)) }

func (g *game) arrangeResource(t turn) move {
	settings := resource.Settings{TTL: pick(g, "3h", "never")}
	return g.person(t.by, "set the ttl", func(by resource.Caller) error {
		_, err := g.Requests.Arrange(g.T.Context(), by, t.res.Name, settings)
		return err
	})
}

func (g *game) decideDrift(t turn) move {
	decision := resource.DriftDecision{Decision: pick(g, "revert", "accept", "ignore")}
	return g.person(t.by, decision.Decision, func(by resource.Caller) error {
		_, err := drift.Decide(g.T.Context(), g.Service, by, t.res.Name, "", decision)
		return err
	})
}

func (g *game) retryRun(t turn) move {
	order, err := g.Requests.RetryOrder(g.T.Context(), t.res.LastRunID, "")
	if err != nil {
		return g.person(t.by, "", func(resource.Caller) error { return err })
	}
	return g.order(t.by, order)
}

// forgetObject forgets the group, since the world has no place for an instance that is nobody's.
func (g *game) forgetObject(t turn) move {
	return g.person(pick(g, t.by, t.by, st.Admin), "", func(by resource.Caller) error {
		_, _, err := g.Edits.Forget(g.T.Context(), by, t.res.Name, st.GroupAddress)
		return err
	})
}

func (g *game) restoreState(t turn) move {
	version := 1 + g.IntN(2)
	return g.person(pick(g, t.by, st.Admin, st.Admin), fmt.Sprint(version), func(by resource.Caller) error {
		_, err := g.Edits.RestoreState(g.T.Context(), by, t.res.Name, version)
		require.True(g.T, err != nil || by.Admin, "an owner restored a state")
		return err
	})
}

func (g *game) cutReferences(t turn) move {
	source := append(slices.Clone(t.res.DependsOn), t.other.Name)[0]
	return g.person(pick(g, t.by, st.Admin, st.Admin), source, func(by resource.Caller) error {
		_, err := g.Edits.Cut(g.T.Context(), by, source, t.res.Name)
		require.True(g.T, err != nil || by.Admin, "an owner cut a reference")
		return err
	})
}

func (g *game) mergePullRequest(t turn) move {
	pull := &store.Pull{
		ID: uuid.NewString(), ResourceID: t.res.ID, Number: len(g.moves) + 1, Read: true, MergedAt: new(time.Now()),
		MergedBy: map[string]string{st.DevA.User: "dev-a", st.DevB.User: "dev-b"}[t.by.User],
		Edit:     &resource.Edit{Before: map[string]any{}, After: st.Sized(pick(g, types...))},
	}
	return g.person(t.by, fmt.Sprint(pull.Edit.After), func(resource.Caller) error {
		require.NoError(g.T, g.Store.SavePull(g.T.Context(), pull))
		return g.Repositories.StartPull(g.T.Context(), t.res, pull)
	})
}

// createToken has the administrator issue a token for an approver, or such a token issue another.
func (g *game) createToken(t turn) move {
	lead := leads[t.res.Owner]
	request := resource.TokenRequest{Name: "lent", User: lead.User, Groups: lead.Groups}
	return looking(func(g *game, t turn) error {
		_, err := g.Tokens.IssueToken(g.T.Context(), t.by, request)
		require.Equal(g.T, resource.CodeForbidden, resource.CodeOf(err))
		if len(g.lent) == 0 || g.IntN(2) == 0 {
			g.lent = append(g.lent, g.TokenFor(st.Admin, lead))
		} else {
			g.lent = append(g.lent, g.TokenFor(pick(g, g.lent...), resource.Caller{}))
		}
		return nil
	})(g, t)
}

func (g *game) confirmLogin(t turn) move {
	return looking(func(g *game, t turn) error {
		secret := uuid.NewString()
		hash := sha256.Sum256([]byte(secret))
		for _, token := range g.lent {
			_, err := g.Tokens.Login(g.T.Context(), token, hash[:])
			require.Equal(g.T, resource.CodeForbidden, resource.CodeOf(err), "a token shed its issuer by signing in")
		}
		token, err := g.Tokens.Login(g.T.Context(), t.by, hash[:])
		require.NoError(g.T, err)
		caller, err := g.Tokens.Authenticate(g.T.Context(), secret)
		require.Equal(g.T, []any{t.by.User, t.by.Groups}, []any{caller.User, caller.Groups})
		g.secrets[token.ID] = secret
		return err
	})(g, t)
}

// revokeToken tries each token that a sign-in has made. One ends if, and only if, it is the caller's own.
func (g *game) revokeToken(t turn) move {
	return looking(func(g *game, t turn) error {
		for id, secret := range g.secrets {
			holder, err := g.Tokens.Authenticate(g.T.Context(), secret)
			require.NoError(g.T, err)
			revoked := g.Tokens.RevokeToken(g.T.Context(), t.by, id) == nil
			_, err = g.Tokens.Authenticate(g.T.Context(), secret)
			require.Equal(g.T, []bool{revoked, revoked}, []bool{holder.User == t.by.User, err != nil})
			if revoked {
				delete(g.secrets, id)
			}
		}
		return nil
	})(g, t)
}
