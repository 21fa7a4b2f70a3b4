package judge_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestARunListsTheInputsThatItChanges(t *testing.T) {
	const labels = "\n" + `variable "labels" { default = { tier = "web", zone = "a" } }`
	w := st.WithSecrets(t, st.PlainToken+labels)
	apply := func(upgrade bool, inputs map[string]any) *resource.Run {
		request := resource.Request{Action: resource.Apply, Name: "hook", Upgrade: upgrade, Inputs: inputs}
		return w.Once(request, resource.RunSucceeded)
	}
	require.Empty(t, w.Once(st.Hook("hook", st.Token("hunter1")), resource.RunSucceeded).Plan.Inputs)
	early := apply(false, map[string]any{"token": "hunter2", "labels": map[string]any{"tier": "db", "zone": "a"}})
	tier := resource.AttributeChange{Path: `labels["tier"]`, Before: "web", After: "db"}
	require.Equal(t, []resource.AttributeChange{tier, {Path: "token", Before: "hunter1", After: "hunter2"}}, early.Plan.Inputs)

	w.PublishHook(st.SecretToken + labels)
	hidden := resource.AttributeChange{Path: "token", Sensitive: true}
	require.Equal(t, []resource.AttributeChange{hidden}, apply(true, st.Token("hunter3")).Plan.Inputs)
	note := apply(false, map[string]any{"note": "hello"})
	require.Equal(t, []resource.AttributeChange{{Path: "note", Before: "", After: "hello"}}, note.Plan.Inputs)
	note.Conceal()
	require.Empty(t, note.Plan.Inputs)

	early, err := w.Ledger.Run(t.Context(), early.ID)
	require.NoError(t, err)
	require.Equal(t, []resource.AttributeChange{tier, hidden}, early.Plan.Inputs)
}

func TestACreateThatWaitsSaysWhereItsSecretGoesAndWhatItWaitsFor(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	request := st.VM("web", "dev", st.Sized("t3.micro"))
	request.Deliver, request.Preview = &resource.Deliver{VaultPath: "orders/web"}, true
	run := w.Once(request, resource.RunWaiting)
	require.Equal(t, []string{"Keep its outputs in Vault, at rigger/apps/team-a/orders/web."}, run.Asks)

	res := w.Get("web")
	res.Previewing = false
	require.ErrorContains(t, res.Allows(resource.Apply), "web waits for a decision on run "+run.ID)
}
