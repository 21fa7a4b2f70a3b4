package request_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

const groups = "security_group_ids"

// referring returns a request that takes the groups of an instance from another.
func referring(request resource.Request, source string) resource.Request {
	request.References = map[string]string{groups: source + ".security_group_id"}
	return request
}

func setOutputs(w *st.World, name string, outputs map[string]any) {
	w.T.Helper()
	_, err := w.Ledger.WithResource(w.T.Context(), name, func(tx *store.Tx, res *resource.Resource) error {
		res.Outputs = outputs
		return tx.SaveResource(w.T.Context(), res)
	})
	require.NoError(w.T, err)
	require.NoError(w.T, w.Clock.Tick(w.T.Context()))
}

func connect(w *st.World) *pgx.Conn {
	db, err := pgx.Connect(w.T.Context(), w.Config.Database.URL)
	require.NoError(w.T, err)
	w.T.Cleanup(func() { _ = db.Close(context.Background()) })
	return db
}

func TestAReferenceWhoseOutputHasGoneIsBroken(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	for _, name := range []string{"lb", "other"} {
		w.Once(st.VM(name, "", st.Sized("t3.micro")), resource.RunSucceeded)
	}
	for _, name := range []string{"web", "api", "job"} {
		w.Once(referring(st.VM(name, "", st.Sized("t3.micro")), "lb"), resource.RunSucceeded)
	}
	_, err := w.Requests.Arrange(t.Context(), st.DevA, "web", resource.Settings{AutoFollow: new(true)})
	require.NoError(t, err)
	outputs, value := w.Get("lb").Outputs, w.Get("web").Inputs[groups]

	setOutputs(w, "lb", map[string]any{"security_group_id": nil})
	require.Equal(t, []string{groups}, w.Get("web").BrokenReferences())
	setOutputs(w, "lb", map[string]any{"renamed": "sg-0000000000000000a"})
	require.Equal(t, []string{groups}, w.Get("web").BrokenReferences())
	require.Nil(t, w.Work(st.Completes), "there is nothing to follow")
	var notices int
	const count = `SELECT count(*) FROM river_job WHERE args #>> '{notification,title}' = 'web has a broken reference'`
	require.NoError(t, connect(w).QueryRow(t.Context(), count).Scan(&notices))
	require.Equal(t, 1, notices)
	setOutputs(w, "lb", outputs)
	require.Empty(t, w.Get("web").BrokenReferences())

	setOutputs(w, "lb", map[string]any{})
	advice := `rigger apply web --ref security_group_ids= --set 'security_group_ids=["` + st.GroupOf(w.Get("lb").ID) + `"]'`
	w.Refuses(st.DevA, st.VM("web", "", nil), resource.CodeBrokenReference, advice)
	w.Refuses(st.DevA, resource.Request{Action: resource.PlanOnly, Name: "web"}, resource.CodeBrokenReference, advice)
	for _, request := range []resource.Request{
		{Action: resource.Stop}, {Action: resource.Start}, {Action: resource.Check},
		{Action: resource.Apply, Protected: new(false)}, {Action: resource.Destroy},
	} {
		request.Name = "job"
		w.Once(request, resource.RunSucceeded)
	}

	keep := st.VM("web", "", map[string]any{groups: value})
	keep.References = map[string]string{groups: ""}
	w.Once(keep, resource.RunSucceeded)
	require.Equal(t, value, w.Get("web").Inputs[groups])
	require.Empty(t, w.Get("web").BrokenReferences())
	w.Once(referring(st.VM("api", "", nil), "other"), resource.RunSucceeded)
	require.Empty(t, w.Get("api").BrokenReferences())
}

func TestWhoeverTakesAnOutputAwayHearsWhoUsesIt(t *testing.T) {
	const (
		shown   = `output "security_group_id" { value = "a" }`
		warning = "This takes away the output security_group_id, which is in use by web."
	)
	w := st.Staged(t, config.Environment{}, st.WithPublishers)
	w.Publish(shown)
	w.Once(st.OnQueue("lb", nil), resource.RunSucceeded)
	w.Once(referring(st.VM("web", "dev", st.Sized("t3.micro")), "lb"), resource.RunSucceeded)

	upgrade := resource.Request{Action: resource.Apply, Name: "lb", Upgrade: true}
	w.Publish(shown + "\n" + `output "more" { value = "b" }`)
	require.Empty(t, w.Forecast(st.DevA, upgrade).Warnings)
	for _, module := range []string{
		`output "renamed" { value = "a" }`, "output \"security_group_id\" {\nvalue = \"a\"\nsensitive = true\n}",
	} {
		w.Publish(module)
		warnings := w.Forecast(st.DevA, upgrade).Warnings
		require.Len(t, warnings, 1)
		require.Equal(t, warning, warnings[0].Message)
	}

	run, err := w.Ask(st.DevA, request.Order{Request: resource.Request{Action: resource.PlanOnly, Name: "lb"}})
	require.NoError(t, err)
	attempt, err := st.Claim(t.Context(), w.Service)
	require.NoError(t, err)
	require.NoError(t, attempt.Load(t.Context()))
	_, err = attempt.Judge(t.Context(), &resource.Plan{Withdrawn: []string{"security_group_id", "unused"}})
	require.NoError(t, err)
	run, err = w.Ledger.Run(t.Context(), run.ID)
	require.NoError(t, err)
	require.Len(t, run.Plan.Warnings, 1)
	require.Equal(t, warning, run.Plan.Warnings[0].Message)
}
