package service_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

const groups = "security_group_ids"

// referring returns a request that takes the groups of an instance from another.
func referring(request resource.Request, source string) resource.Request {
	request.References = map[string]string{groups: source + ".security_group_id"}
	return request
}

func (w *world) setOutputs(name string, outputs map[string]any) {
	w.t.Helper()
	_, err := w.Ledger.WithResource(w.t.Context(), name, func(tx *store.Tx, res *resource.Resource) error {
		res.Outputs = outputs
		return tx.SaveResource(w.t.Context(), res)
	})
	require.NoError(w.t, err)
	require.NoError(w.t, w.Clock.Tick(w.t.Context()))
}

func (w *world) database() *pgx.Conn {
	db, err := pgx.Connect(w.t.Context(), w.Config.Database.URL)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = db.Close(context.Background()) })
	return db
}

func TestAReferenceWhoseOutputHasGoneIsBroken(t *testing.T) {
	w := staged(t, config.Environment{})
	for _, name := range []string{"lb", "other"} {
		w.once(vm(name, "", sized("t3.micro")), resource.RunSucceeded)
	}
	for _, name := range []string{"web", "api", "job"} {
		w.once(referring(vm(name, "", sized("t3.micro")), "lb"), resource.RunSucceeded)
	}
	_, err := w.Requests.Arrange(t.Context(), devA, "web", resource.Settings{AutoFollow: new(true)})
	require.NoError(t, err)
	outputs, value := w.named("lb").Outputs, w.named("web").Inputs[groups]

	w.setOutputs("lb", map[string]any{"security_group_id": nil})
	require.Equal(t, []string{groups}, w.named("web").BrokenReferences())
	w.setOutputs("lb", map[string]any{"renamed": "sg-0000000000000000a"})
	require.Equal(t, []string{groups}, w.named("web").BrokenReferences())
	require.Nil(t, w.work(completes), "there is nothing to follow")
	var notices int
	const count = `SELECT count(*) FROM river_job WHERE args #>> '{notification,title}' = 'web has a broken reference'`
	require.NoError(t, w.database().QueryRow(t.Context(), count).Scan(&notices))
	require.Equal(t, 1, notices)
	w.setOutputs("lb", outputs)
	require.Empty(t, w.named("web").BrokenReferences())

	w.setOutputs("lb", map[string]any{})
	advice := `rigger apply web --ref security_group_ids= --set 'security_group_ids=["` + groupOf(w.named("lb").ID) + `"]'`
	w.refuses(devA, vm("web", "", nil), resource.CodeBrokenReference, advice)
	w.refuses(devA, resource.Request{Action: resource.PlanOnly, Name: "web"}, resource.CodeBrokenReference, advice)
	for _, request := range []resource.Request{
		{Action: resource.Stop}, {Action: resource.Start}, {Action: resource.Check},
		{Action: resource.Apply, Protected: new(false)}, {Action: resource.Destroy},
	} {
		request.Name = "job"
		w.once(request, resource.RunSucceeded)
	}

	keep := vm("web", "", map[string]any{groups: value})
	keep.References = map[string]string{groups: ""}
	w.once(keep, resource.RunSucceeded)
	require.Equal(t, value, w.named("web").Inputs[groups])
	require.Empty(t, w.named("web").BrokenReferences())
	w.once(referring(vm("api", "", nil), "other"), resource.RunSucceeded)
	require.Empty(t, w.named("api").BrokenReferences())
}

func TestWhoeverTakesAnOutputAwayHearsWhoUsesIt(t *testing.T) {
	const (
		shown   = `output "security_group_id" { value = "a" }`
		warning = "This takes away the output security_group_id, which is in use by web."
	)
	w := staged(t, config.Environment{}, withPublishers)
	w.publish(shown)
	w.once(queue("lb", nil), resource.RunSucceeded)
	w.once(referring(vm("web", "dev", sized("t3.micro")), "lb"), resource.RunSucceeded)

	upgrade := resource.Request{Action: resource.Apply, Name: "lb", Upgrade: true}
	w.publish(shown + "\n" + `output "more" { value = "b" }`)
	require.Empty(t, w.forecast(devA, upgrade).Warnings)
	for _, module := range []string{
		`output "renamed" { value = "a" }`, "output \"security_group_id\" {\nvalue = \"a\"\nsensitive = true\n}",
	} {
		w.publish(module)
		warnings := w.forecast(devA, upgrade).Warnings
		require.Len(t, warnings, 1)
		require.Equal(t, warning, warnings[0].Message)
	}

	run, err := w.ask(devA, request.Order{Request: resource.Request{Action: resource.PlanOnly, Name: "lb"}})
	require.NoError(t, err)
	attempt, err := servicetest.Claim(t.Context(), w.Service)
	require.NoError(t, err)
	require.NoError(t, attempt.Load(t.Context()))
	_, err = attempt.Judge(t.Context(), &resource.Plan{Withdrawn: []string{"security_group_id", "unused"}})
	require.NoError(t, err)
	run, err = w.Ledger.Run(t.Context(), run.ID)
	require.NoError(t, err)
	require.Len(t, run.Plan.Warnings, 1)
	require.Equal(t, warning, run.Plan.Warnings[0].Message)
}
