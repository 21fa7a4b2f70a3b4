package servicetest

import (
	"encoding/json"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// Claimed has a request's run claimed, as a worker would.
func (w *World) Claimed(caller resource.Caller, req resource.Request) *Attempt {
	w.T.Helper()
	if req.Name != "" {
		req.Action = resource.Apply
		_, err := w.Ask(caller, request.Order{Request: req})
		require.NoError(w.T, err)
	}
	attempt, err := Claim(w.T.Context(), w.Service)
	require.NoError(w.T, err)
	require.NoError(w.T, attempt.Load(w.T.Context()))
	return attempt
}

// Reviewed is a world in which web has been made in prod, where every change is reviewed.
func Reviewed(t *testing.T) *World {
	w := Staged(t, config.Environment{Guardrails: config.Guardrails{ReviewEveryChange: new(true)}})
	w.KeepStates()
	require.NoError(t, w.Approve(LeadA, w.Once(VM("web", "prod", Sized("t3.nano")), resource.RunWaiting)))
	w.Ends(Completes, resource.RunSucceeded)
	return w
}

// CurrentState returns the latest state, or a zero one.
func (w *World) CurrentState(resourceID string) store.State {
	state, err := w.Store.State(w.T.Context(), resourceID, 0)
	if err != nil {
		require.ErrorIs(w.T, err, store.ErrNotFound)
		return store.State{}
	}
	return *state
}

// Offer publishes a module with a manifest.
func (w *World) Offer(name, module, manifest string) {
	w.T.Helper()
	files := Bundle(name, module)
	files["blueprint.yaml"] = []byte("name: " + name + "\n" + manifest)
	_, err := w.Catalog.Publish(w.T.Context(), Publisher, files, "", "")
	require.NoError(w.T, err)
}

// Govern replaces the guardrails and the rules, as a restart with another configuration would.
func (w *World) Govern(change func(*config.Config)) {
	change(w.Config)
	rules, err := policy.New(w.Config.Policy, w.Config.Forge.Organization)
	require.NoError(w.T, err)
	w.Policy.Become(rules)
}

// Staged is a world with the environments dev and prod, each adjusted as a test likes.
func Staged(t *testing.T, prod config.Environment, adjust ...func(*config.Config)) *World {
	t.Parallel()
	return &World{T: t, Cloud: map[string]Machine{}, Service: New(t, append([]func(*config.Config){func(c *config.Config) {
		c.Accounts["live"], c.Defaults.Account, prod.Account = config.Account{
			ID: "210987654321", Role: "live",
		}, "main", "live"
		c.Environments = map[string]config.Environment{"dev": {}, "prod": prod}
		c.Owners = map[string]config.Guardrails{TeamA: {Approvers: []string{LeadsA}}}
		c.Backstage.URL = "http://127.0.0.1:1"
	}}, adjust...)...)}
}

// Once makes a request as a member of team-a, and works on it once.
func (w *World) Once(req resource.Request, status resource.RunStatus) *resource.Run {
	w.T.Helper()
	_, err := w.Ask(DevA, request.Order{Request: req})
	require.NoError(w.T, err)
	run := w.Work(Completes)
	require.Equal(w.T, status, run.Status, "%v", run.Error)
	return run
}

// Refuses requires that a request is refused, with a code and some words.
func (w *World) Refuses(caller resource.Caller, req resource.Request, code, text string) {
	w.T.Helper()
	_, err := w.Ask(caller, request.Order{Request: req})
	require.ErrorContains(w.T, err, text)
	require.Equal(w.T, code, resource.CodeOf(err))
}

// NewWorld has the guardrails of the property test, and Backstage to tell.
func NewWorld(t *testing.T, adjust ...func(*config.Config)) *World {
	t.Parallel()
	told := func(c *config.Config) { c.Backstage.URL = "http://127.0.0.1" }
	svc := New(t, append([]func(*config.Config){Guarded, told}, adjust...)...)
	return &World{Service: svc, T: t, Cloud: map[string]Machine{}}
}

// Try submits a request, which is an apply unless it says otherwise.
func (w *World) Try(by resource.Caller, req resource.Request) (*resource.Run, error) {
	if req.Action == "" {
		req.Action = resource.Apply
	}
	return w.Ask(by, request.Order{Request: req})
}

// Run submits a request, makes one attempt at it and requires a status.
func (w *World) Run(by resource.Caller, request resource.Request, fate Fate, status resource.RunStatus) *resource.Run {
	w.T.Helper()
	_, err := w.Try(by, request)
	require.NoError(w.T, err)
	return w.Ends(fate, status)
}

// Ends makes an attempt at the next run, and requires how that ends.
func (w *World) Ends(fate Fate, status resource.RunStatus) *resource.Run {
	w.T.Helper()
	run := w.Work(fate)
	require.Equal(w.T, status, run.Status, "%v", run.Error)
	return run
}

// Do takes a request to its success.
func (w *World) Do(by resource.Caller, request resource.Request) *resource.Run {
	w.T.Helper()
	return w.Run(by, request, Completes, resource.RunSucceeded)
}

// Hold takes a request as far as its wait.
func (w *World) Hold(by resource.Caller, request resource.Request) *resource.Run {
	w.T.Helper()
	return w.Run(by, request, Completes, resource.RunWaiting)
}

// Approve approves a run.
func (w *World) Approve(by resource.Caller, run *resource.Run) error {
	_, err := w.Approvals.Approve(w.T.Context(), by, run.ID, resource.Decision{Comment: "Fine by me."})
	return err
}

// Reject rejects a run.
func (w *World) Reject(by resource.Caller, run *resource.Run) {
	w.T.Helper()
	_, err := w.Approvals.Reject(w.T.Context(), by, run.ID, resource.Decision{Comment: "Not this week."})
	require.NoError(w.T, err)
}

// Get reads a record.
func (w *World) Get(name string) *resource.Resource {
	w.T.Helper()
	res, err := w.Ledger.Resource(w.T.Context(), name)
	require.NoError(w.T, err)
	return res
}

// Edit overwrites a record.
func (w *World) Edit(name string, change func(*resource.Resource)) {
	res := w.Get(name)
	change(res)
	Overwrite(w.T, w.Service, res)
}

// Retry asks again for what a run was to do.
func (w *World) Retry(by resource.Caller, run *resource.Run) (*resource.Run, error) {
	order, err := w.Requests.RetryOrder(w.T.Context(), run.ID, "")
	require.NoError(w.T, err)
	return w.Ask(by, order)
}

// Told returns the notifications that have been queued, oldest first.
func (w *World) Told() (all []resource.Notification) {
	conn, err := pgx.Connect(w.T.Context(), w.Config.Database.URL)
	require.NoError(w.T, err)
	defer conn.Close(w.T.Context())
	var text []byte
	require.NoError(w.T, conn.QueryRow(w.T.Context(), `
		SELECT coalesce(json_agg(args -> 'notification' ORDER BY id), '[]') FROM river_job WHERE args ? 'notification'`).
		Scan(&text))
	require.NoError(w.T, json.Unmarshal(text, &all))
	return all
}

// TokenFor has by issue a token, for someone else unless whom is empty, and signs in with it.
func (w *World) TokenFor(by, whom resource.Caller) resource.Caller {
	request := resource.TokenRequest{Name: "test", User: whom.User, Groups: whom.Groups}
	issued, err := w.Tokens.IssueToken(w.T.Context(), by, request)
	require.NoError(w.T, err)
	caller, err := w.Tokens.Authenticate(w.T.Context(), issued.Secret)
	require.NoError(w.T, err)
	return caller
}

// WithSecrets is a staged world with a Vault, in which the blueprint hook has a version for each module.
func WithSecrets(t *testing.T, modules ...string) *World {
	w := Staged(t, config.Environment{}, WithPublishers)
	w.KeepStates()
	for _, module := range modules {
		w.PublishHook(module)
	}
	return w
}

// PublishHook publishes a version of the blueprint hook.
func (w *World) PublishHook(module string) {
	_, err := w.Catalog.Publish(w.T.Context(), Publisher, Bundle("hook", module), "", "")
	require.NoError(w.T, err)
}

// Forecast returns that of a request, to which the forge has no objection.
func (w *World) Forecast(caller resource.Caller, req resource.Request) *resource.Forecast {
	noObjection := func(*resource.Resource) *resource.Error { return nil }
	forecast, err := w.Forecasts.Of(w.T.Context(), caller, request.Order{Request: req}, noObjection)
	require.NoError(w.T, err)
	return forecast
}

// Publish publishes a version of the blueprint queue.
func (w *World) Publish(module string) {
	w.T.Helper()
	_, err := w.Catalog.Publish(w.T.Context(), Publisher, Bundle("queue", module), "", "")
	require.NoError(w.T, err)
}
