package request_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestAnOperationIsCheckedNamedAndRetried(t *testing.T) {
	w := st.NewWorld(t)
	rebuild := resource.Request{Name: "web-1", Operation: "Rebuild", AllowReplace: true}
	creation := st.Creation("web-1", st.TeamA, "t3.micro")
	creation.Action, creation.Operation = resource.Apply, "rebuild"
	w.Refuses(st.Admin, creation, resource.CodeInvalid, "Nothing of web-1 exists")
	w.Do(st.Admin, st.Creation("web-1", st.TeamA, "t3.micro"))

	for want, request := range map[string]resource.Request{
		"has no operation":     {Operation: "rotate"},
		"has no resource":      {Replace: []string{"aws_instance.that"}},
		"not both":             {Operation: "rebuild", Replace: []string{st.InstanceAddress}},
		"goes with the action": {Action: resource.Destroy, Replace: []string{st.InstanceAddress}},
	} {
		request.Name, request.Action = "web-1", cmp.Or(request.Action, resource.Apply)
		w.Refuses(st.Admin, request, resource.CodeInvalid, want)
	}
	forecast := w.Forecast(st.Admin, resource.Request{Action: resource.Apply, Name: "web-1", Operation: "rebuild"})
	require.Equal(t, "Rigger will replace aws_instance.this of web-1, so what that holds is lost.", forecast.Summary[0])
	require.Equal(t, string(resource.Confirmation), forecast.Approval.Kind)

	failed := w.Run(st.Admin, rebuild, st.FailsPlanning, resource.RunFailed)
	require.Equal(t, "Rebuild the instance", failed.Title)
	audited, err := w.Store.AuditEntries(t.Context(), store.AuditFilter{Action: "request"}, store.Paging{Limit: 1})
	require.NoError(t, err)
	require.Contains(t, audited.Items[0].Detail, "operation rebuild; replace aws_instance.this")
	require.False(t, w.Do(st.Admin, resource.Request{Name: "web-1"}).Options.Operates())
	again, err := w.Retry(st.Admin, failed)
	require.NoError(t, err)
	require.Equal(t, []string{st.InstanceAddress}, again.Options.Replace)
	require.False(t, again.Options.AllowReplace)
}

func TestRulesAndReviewOnlyOwnersSeeAnOperation(t *testing.T) {
	w := st.NewWorld(t)
	w.Do(st.Admin, st.Creation("web-1", st.TeamA, "t3.micro"))
	w.Govern(func(c *config.Config) {
		c.Rules = []config.Rule{{Name: "pets", Effect: config.EffectDeny, Message: "No.",
			When: `request.operation == "rebuild" && "aws_instance.this" in request.replace`}}
		c.Owners[st.TeamA] = config.Guardrails{Approvers: []string{st.LeadsA}, ReviewOnly: new(true)}
	})
	denied := w.Run(st.Admin, resource.Request{Name: "web-1", Operation: "rebuild"}, st.Completes, resource.RunFailed)
	require.Equal(t, resource.CodeDenied, denied.Error.Code)

	replace := st.Typed("web-1", "t3.small")
	replace.Action, replace.Replace, replace.AllowReplace = resource.Apply, []string{st.InstanceAddress}, true
	w.Refuses(st.Admin, replace, resource.CodeReviewRequired, "only by pull request")
	replace.Inputs = nil
	require.Equal(t, resource.Review, w.Hold(st.Admin, replace).Approval.Kind)
}

func TestAnActionGoesAloneAndLeavesDriftAsItIs(t *testing.T) {
	w := st.Staged(t, config.Environment{}, st.WithPublishers)
	w.Offer("warm", `variable "size" { default = 1 }`+"\n"+`action "aws_lambda_invoke" "this" {}`,
		"operations: {warm: {invoke: action.aws_lambda_invoke.this}}")
	w.Do(st.Admin, resource.Request{Name: "app", Owner: st.TeamA, Region: "us-east-1", Blueprint: "warm"})
	warm := resource.Request{Action: resource.Apply, Name: "app", Operation: "warm", Inputs: map[string]any{"size": 2}}
	w.Refuses(st.Admin, warm, resource.CodeInvalid, "can change nothing else")

	w.Edit("app", func(res *resource.Resource) { res.Drift.Status = resource.DriftFound })
	warm.Inputs = nil
	upgrading := warm
	upgrading.Upgrade = true
	w.Refuses(st.Admin, upgrading, resource.CodeInvalid, "can change nothing else")
	require.Equal(t, "action.aws_lambda_invoke.this", w.Do(st.Admin, warm).Options.Invoke)
	require.Equal(t, resource.DriftFound, w.Get("app").Drift.Status)
}
