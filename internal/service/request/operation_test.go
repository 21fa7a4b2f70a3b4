package request_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	. "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestAnOperationIsCheckedNamedAndRetried(t *testing.T) {
	w := NewWorld(t)
	rebuild := resource.Request{Name: "web-1", Operation: "Rebuild", AllowReplace: true}
	creation := Creation("web-1", TeamA, "t3.micro")
	creation.Operation = "rebuild"
	w.Refuses(Admin, creation, resource.CodeInvalid, "Nothing of web-1 exists")
	w.Do(Admin, Creation("web-1", TeamA, "t3.micro"))

	for want, request := range map[string]resource.Request{
		"has no operation":     {Operation: "rotate"},
		"has no resource":      {Replace: []string{"aws_instance.that"}},
		"not both":             {Operation: "rebuild", Replace: []string{InstanceAddress}},
		"goes with the action": {Action: resource.Destroy, Replace: []string{InstanceAddress}},
	} {
		request.Name = "web-1"
		w.Refuses(Admin, request, resource.CodeInvalid, want)
	}
	forecast := w.Forecast(Admin, resource.Request{Action: resource.Apply, Name: "web-1", Operation: "rebuild"})
	require.Equal(t, "Rigger will replace aws_instance.this of web-1, so what that holds is lost.", forecast.Summary[0])
	require.Equal(t, string(resource.Confirmation), forecast.Approval.Kind)

	failed := w.Run(Admin, rebuild, FailsPlanning, resource.RunFailed)
	require.Equal(t, "Rebuild the instance", failed.Title)
	audited, err := w.Store.AuditEntries(t.Context(), store.AuditFilter{}, store.Paging{Limit: 1})
	require.NoError(t, err)
	require.Contains(t, audited.Items[0].Detail, "operation rebuild; replace aws_instance.this")
	require.False(t, w.Do(Admin, resource.Request{Name: "web-1"}).Options.Operates())
	again, err := w.Retry(Admin, failed)
	require.NoError(t, err)
	require.Equal(t, []string{InstanceAddress}, again.Options.Replace)
	require.False(t, again.Options.AllowReplace)
}

func TestRulesAndReviewOnlyOwnersSeeAnOperation(t *testing.T) {
	w := NewWorld(t)
	w.Do(Admin, Creation("web-1", TeamA, "t3.micro"))
	w.Govern(func(c *config.Config) {
		c.Rules = []config.Rule{{Name: "pets", Effect: config.EffectDeny, Message: "No.",
			When: `request.operation == "rebuild" && "aws_instance.this" in request.replace`}}
		c.Owners[TeamA] = config.Guardrails{Approvers: []string{LeadsA}, ReviewOnly: new(true)}
	})
	denied := w.Run(Admin, resource.Request{Name: "web-1", Operation: "rebuild"}, Completes, resource.RunFailed)
	require.Equal(t, resource.CodeDenied, denied.Error.Code)

	replace := Typed("web-1", "t3.small")
	replace.Replace, replace.AllowReplace = []string{InstanceAddress}, true
	w.Refuses(Admin, replace, resource.CodeReviewRequired, "only by pull request")
	replace.Inputs = nil
	require.Equal(t, resource.Review, w.Hold(Admin, replace).Approval.Kind)
}

func TestAnActionGoesAloneAndLeavesDriftAsItIs(t *testing.T) {
	w := NewWorld(t, WithPublishers)
	w.Offer("warm", `variable "size" { default = 1 }`+"\n"+`action "aws_lambda_invoke" "this" {}`,
		"operations: {warm: {invoke: action.aws_lambda_invoke.this}}")
	w.Do(Admin, resource.Request{Name: "app", Owner: TeamA, Region: "us-east-1", Blueprint: "warm"})
	warm := resource.Request{Name: "app", Operation: "warm", Inputs: map[string]any{"size": 2}}
	w.Refuses(Admin, warm, resource.CodeInvalid, "can change nothing else")

	w.Edit("app", func(res *resource.Resource) { res.Drift.Status = resource.DriftFound })
	warm.Inputs = nil
	require.Equal(t, "action.aws_lambda_invoke.this", w.Do(Admin, warm).Options.Invoke)
	require.Equal(t, resource.DriftFound, w.Get("app").Drift.Status)
}
