package api

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/attempt"
	"github.com/rigger/rigger/internal/service/pool"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/internal/work/call"
	"github.com/rigger/rigger/worker"
	"github.com/rigger/rigger/worker/remote"
)

const devID, prodID, prodTeam = "123456789012", "210987654321", "group:default/live"

// pooled is a worker that says it has both accounts, whatever its pool.
type pooled struct {
	worker.Control
	token string
	self  work.Worker
}

func twoPools(t *testing.T) (d door, dev, prod pooled) {
	t.Parallel()
	d = newDoor(t, func(c *config.Config) {
		c.Accounts["prod"] = config.Account{ID: prodID, Role: "prod"}
		c.API.VaultAuth.Method = "token"
		c.Defaults.Account, c.Owners = "main", map[string]config.Guardrails{prodTeam: {Account: "prod"}}
	})
	control := attempt.New(d.service, new(store.Watcher))
	d.workers = func(w http.ResponseWriter, r *http.Request, bearer pool.Bearer) {
		remote.Serve(w, r, control.For(bearer), slog.New(slog.DiscardHandler))
	}
	web := httptest.NewServer(d.handler)
	t.Cleanup(web.Close)
	join := func(name, accountID string) pooled {
		token := got(d.service.Pools.Create(t.Context(), servicetest.Admin, name, []string{accountID})).Secret
		return pooled{got(remote.New(config.Worker{APIURL: web.URL, Token: token})), token, servicetest.Worker(d.service)}
	}
	return d, join("dev", devID), join("prod", prodID)
}

func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func forbidden(t *testing.T, err error, what string) {
	t.Helper()
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err), "%s: %v", what, err)
}

func TestAPoolIsRefusedEveryCallOnAnotherPoolsWork(t *testing.T) {
	d, dev, prod := twoPools(t)
	ctx := t.Context()
	done := servicetest.Queue(t, d.service, "ledger", prodTeam)
	lease := got(prod.Claim(ctx, prod.self)).Lease
	require.NoError(t, prod.BeginApply(ctx, lease, work.Proposal{}, true))
	require.NoError(t, prod.Finish(ctx, lease, work.Outcome{End: work.Succeeded}), "its own pool is not refused")

	servicetest.Queue(t, d.service, "shop", prodTeam)
	held := got(prod.Claim(ctx, prod.self))
	waiting := servicetest.Queue(t, d.service, "till", prodTeam)
	errandID := uuid.NewString()
	require.NoError(t, d.store.PostErrand(ctx, errandID, prodID, []byte("{}"), time.Hour))
	require.NoError(t, d.store.KeepBlueprint(ctx, "sha256:written", resource.GeneratedPrefix+"vpc", []byte("its subnets")))
	require.NoError(t, prod.Report(ctx, prod.self))
	require.NoError(t, prod.ReportMirror(ctx, "host", pins.Mirror{"hashicorp/aws": {"6.46.0"}}))
	group := got(prod.Unpinned(ctx))[0]
	before := got(d.store.Run(ctx, held.Run.ID))

	// A call that names no lease must be here, so that nobody can add one without saying what keeps it in its pool.
	leaseless := map[string]func(){
		"Welcome": func() { require.Equal(t, []string{"main"}, got(dev.Welcome(ctx, dev.self)).Accounts) },
		"Report":  func() { forbidden(t, dev.Report(ctx, prod.self), "another pool's worker") },
		"Claim":   func() { require.Nil(t, got(dev.Claim(ctx, dev.self))) },
		"Seek": func() {
			for _, kind := range []work.Kind{work.Runs, work.Errands} {
				require.False(t, got(dev.Seek(ctx, dev.self, kind, 0)))
			}
			require.True(t, got(prod.Seek(ctx, prod.self, work.Runs, 0)))
		},
		"TakeErrand": func() { require.Nil(t, got(dev.TakeErrand(ctx, dev.self))) },
		"AnswerErrand": func() {
			require.NoError(t, d.store.PostErrand(ctx, uuid.NewString(), prodID, []byte("{}"), 2*time.Hour))
			require.NotNil(t, got(prod.TakeErrand(ctx, prod.self)))
			forbidden(t, dev.AnswerErrand(ctx, errandID, call.Reply{}), "another pool's errand")
		},
		"Unpinned": func() { require.Empty(t, got(dev.Unpinned(ctx))) },
		"Pin": func() {
			require.NoError(t, dev.Pin(ctx, group, resource.Providers{"hashicorp/aws": "1.0.0"}))
			require.Nil(t, got(d.store.Resource(ctx, done.ResourceID)).Providers)
		},
		"ReportMirror": func() {
			require.NoError(t, dev.ReportMirror(ctx, "host", pins.Mirror{"hashicorp/aws": {"1.0.0"}}))
			require.Equal(t, pins.Mirror{"hashicorp/aws": {"6.46.0"}}, got(prod.Mirrors(ctx, "")))
		},
		"Mirrors": func() { require.Empty(t, got(dev.Mirrors(ctx, "host"))) },
		"Blueprint": func() {
			_, err := dev.Blueprint(ctx, "sha256:written")
			forbidden(t, err, "the code of another account's objects")
		},
		"Holders": func() {
			ids := []string{done.ResourceID}
			require.Equal(t, "ledger", got(prod.Holders(ctx, ids, nil)).ByTag[done.ResourceID])
			require.Equal(t, "of another account", got(dev.Holders(ctx, ids, nil)).ByTag[done.ResourceID])
		},
	}
	leases := []work.Lease{held.Lease, lease, {RunID: waiting.ID}, {RunID: waiting.ID, Attempt: 1}, {RunID: "no id"}}
	for method := range reflect.TypeFor[worker.Control]().Methods() {
		if !slices.Contains(slices.Collect(method.Type.Ins()), reflect.TypeFor[work.Lease]()) {
			require.Contains(t, leaseless, method.Name)
			leaseless[method.Name]()
			continue
		}
		for _, lease := range leases {
			forbidden(t, callWith(ctx, dev.Control, method, lease, held.Resource.ID), method.Name)
		}
	}
	forbidden(t, dev.KeepAside(ctx, work.Lease{}, held.Resource.ID, work.State{}), "a state without a lease")
	require.Equal(t, before, got(d.store.Run(ctx, held.Run.ID)))
}

// callWith gives a method a lease, an id wherever it takes text, and otherwise zero values.
func callWith(ctx context.Context, control worker.Control, method reflect.Method, lease work.Lease, id string) error {
	var in []reflect.Value
	for parameter := range method.Type.Ins() {
		value := reflect.New(parameter).Elem()
		for _, known := range []any{ctx, lease, id, []string{id}} {
			if reflect.TypeOf(known).AssignableTo(parameter) {
				value.Set(reflect.ValueOf(known))
			}
		}
		in = append(in, value)
	}
	out := reflect.ValueOf(control).MethodByName(method.Name).Call(in)
	err, _ := out[len(out)-1].Interface().(error)
	return err
}

func TestAPoolsTokenOpensNoOtherRoute(t *testing.T) {
	d, dev, _ := twoPools(t)
	run := servicetest.Queue(t, d.service, "shop", prodTeam)
	open := []string{"/healthz", "/readyz", "/metrics", "/login"}
	var tried int
	walk := func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if slices.Contains(open, route) || strings.HasPrefix(route, "/openapi") || strings.HasPrefix(route, work.Path) {
			return nil
		}
		tried++
		d.strangers = newStrangers()
		path := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, run.ID)
		require.Equal(t, http.StatusUnauthorized, d.ask(method, path, dev.token, "{}").Code, "%s %s", method, route)
		return nil
	}
	require.NoError(t, chi.Walk(d.handler.(chi.Routes), walk))
	require.Greater(t, tried, 50)
}

func TestTheWorkersRoutesTakeOnlyAPoolsTokenAndOnlyAWorkersCalls(t *testing.T) {
	d, dev, _ := twoPools(t)
	for _, token := range []string{"", d.token(), work.TokenPrefix + "UNKNOWN"} {
		require.Equal(t, http.StatusUnauthorized, d.ask(http.MethodPost, work.Path+"Unpinned", token, "[]").Code)
	}
	for asked, status := range map[[2]string]int{
		{"Unpinned", "[]"}:     http.StatusOK,
		{"IndexStates", "[]"}:  http.StatusNotFound,
		{"For", "[{}]"}:        http.StatusNotFound,
		{"Unpinned", "[1]"}:    http.StatusBadRequest,
		{"Renew", "[]"}:        http.StatusBadRequest,
		{"Renew", `["lease"]`}: http.StatusBadRequest,
		{"Renew", "{"}:         http.StatusBadRequest,
		{"Renew", "[null]"}:    http.StatusForbidden,
	} {
		require.Equal(t, status, d.ask(http.MethodPost, work.Path+asked[0], dev.token, asked[1]).Code, asked)
	}
}

func TestAWorkerIsGivenOnlyTheAccountsThatItHas(t *testing.T) {
	d, _, prod := twoPools(t)
	ctx := t.Context()
	servicetest.Queue(t, d.service, "shop", prodTeam)
	local := attempt.New(d.service, new(store.Watcher))
	for _, accounts := range []map[string]string{nil, {"main": devID}, {"prod": devID}} {
		lacking := work.Worker{ID: uuid.NewString(), Accounts: accounts}
		require.Nil(t, got(prod.Claim(ctx, lacking)))
		require.Nil(t, got(local.Claim(ctx, lacking)))
	}
	claim := got(prod.Claim(ctx, work.Worker{Accounts: map[string]string{"its own name": prodID}, Lease: 7 * time.Second}))
	require.Equal(t, 7*time.Second, claim.Term)
	_, err := prod.Derive(ctx, claim.Lease, work.Derived{})
	forbidden(t, err, "an apply may not choose its inputs")
}
