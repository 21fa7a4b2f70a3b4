package access_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestAPrivateOwnersValuesAreForItsOwnPeople(t *testing.T) {
	w := st.NewWorld(t, func(c *config.Config) {
		c.Owners[st.TeamA] = config.Guardrails{Private: new(true), Approvers: []string{st.LeadsA}}
	})
	made := w.Do(st.DevA, st.Creation("db", st.TeamA, "t3.nano"))
	for reads, callers := range map[bool][]resource.Caller{true: {st.DevA, st.LeadA, st.Admin}, false: {st.DevB, st.LeadB, {Via: "catalog"}}} {
		for _, caller := range callers {
			run := *made
			reply := &resource.Submission{Resource: w.Get("db"), Run: &run}
			w.Privacy.Conceal(caller, reply)
			require.Equal(t, []bool{reads, reads, reads, reads},
				[]bool{len(reply.Resource.Inputs) > 0, len(reply.Resource.Outputs) > 0, len(run.Plan.Changes) > 0, w.Privacy.MayReadRun(caller, made) == nil}, caller.User)
		}
	}
	w.Do(st.DevB, st.Creation("web", st.TeamB, "t3.nano"))
	_, err := w.Try(st.DevB, st.Following("web", "db"))
	require.ErrorContains(t, err, "private to "+st.TeamA)
	w.Do(st.DevA, resource.Request{Name: "db", SharedWith: []string{st.TeamB}})
	w.Do(st.DevB, st.Following("web", "db"))
}

func TestTheLogAndErrorsOfARunWithSecretsAreForItsOwnPeople(t *testing.T) {
	w := st.WithSecrets(t, st.SecretToken)
	open := w.Once(st.Hook("hook", nil), resource.RunSucceeded)
	require.NoError(t, w.Privacy.MayReadLog(st.DevB, open))

	// The update fails, so the resource's own inputs never hold the secret.
	_, err := w.Ask(st.DevA, request.Order{Request: st.Hook("hook", st.Token("hunter2"))})
	require.NoError(t, err)
	failed := w.Work(st.FailsPlanning)
	require.NotContains(t, failed.PublicError().Error(), "AWS said no")

	for caller, reads := range map[*resource.Caller]bool{&st.DevA: true, &st.LeadA: true, &st.DevB: false, &st.LeadB: false} {
		require.Equal(t, reads, w.Privacy.MayReadLog(*caller, failed) == nil, caller.User)
		run, res := *failed, w.Get("hook")
		w.Privacy.Conceal(*caller, &resource.Submission{Resource: res, Run: &run})
		require.Equal(t, []any{!reads, "aws_error"}, []any{run.Concealed, run.Error.Code}, caller.User)
		require.Equal(t, reads, run.Error.Message == "AWS said no.", caller.User)
		require.Equal(t, reads, res.Error.Message == "AWS said no.", caller.User)
	}

	failed.Approval = &resource.Approval{Kind: resource.Review, Reviews: []resource.Signoff{{Owner: st.TeamB, Consent: true}}}
	require.Error(t, w.Privacy.MayReadLog(st.DevB, failed), "another owner's consent opens the plan alone")
}

func TestSharingAPrivateResourceDoesNotOpenItsInputs(t *testing.T) {
	w := st.Staged(t, config.Environment{}, func(c *config.Config) {
		c.Owners[st.TeamA] = config.Guardrails{Private: new(true)}
	})
	source := st.VM("web", "dev", map[string]any{"instance_type": "t3.micro", "name_tag": "project-falcon"})
	source.SharedWith = []string{st.TeamB}
	w.Once(source, resource.RunSucceeded)

	request := st.Promotion("copy", "web", nil)
	request.Owner = st.TeamB
	shown, err := json.Marshal(w.Forecast(st.DevB, request))
	require.NoError(t, err)
	require.NotContains(t, string(shown), "falcon")
	w.Refuses(st.DevB, request, resource.CodeForbidden, "inputs and outputs of web are for")
}
