package stack_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestRulesSeeTheRequestersGroupsInAFileAStackAndAnEdit(t *testing.T) {
	w := newWorld(t, func(c *config.Config) {
		c.Rules = []config.Rule{{
			Name: "members", Effect: config.EffectDeny, Message: "Only members.",
			When: `request.groups != ["` + st.TeamA + `"]`,
		}}
	})
	w.KeepStates()
	id := w.inFile(shop("dev"), st.VM("web", "dev", st.Sized("t3.nano")))
	require.Equal(t, resource.BatchSucceeded, w.Batch(id).Status)
	w.do(set("size", "t3.micro"))
	_, _, err := w.Edits.Forget(t.Context(), st.DevA, "web", st.GroupAddress)
	require.NoError(t, err)
	w.do(ask(resource.Destroy, "shop"))
	w.Refuses(st.Admin, shop("dev"), resource.CodeDenied, "Only members.")
}

func TestAStacksTransferWaitsOnceForAReaderOfItsSecrets(t *testing.T) {
	keeper := st.Member("keeper", "group:default/keepers")
	w := withShop(t, func(c *config.Config) { c.Owners[st.TeamA] = config.Guardrails{SecretReaders: keeper.Groups} })
	run := w.finish(w.submit(resource.Request{Name: "shop", Owner: st.TeamB}), resource.RunWaiting)
	require.NoError(t, w.Approve(st.DevB, run))
	w.finish(run, resource.RunWaiting)
	require.NoError(t, w.Approve(keeper, run))
	w.finish(run, resource.RunSucceeded)
}
