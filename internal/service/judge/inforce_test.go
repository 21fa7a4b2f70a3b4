package judge_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func onlyPrivateRanges(c *config.Config) {
	st.WithPublishers(c)
	c.Defaults.Inputs = map[string][]string{"open_to": {"10.*"}, "doors.cidr": {"10.*"}}
}

const (
	openByDefault   = `variable "open_to" { default = "0.0.0.0/0" }`
	closedByDefault = `variable "open_to" { default = "10.0.0.0/8" }`
)

func TestGuardrailsOnInputsJudgeTheValuesInForce(t *testing.T) {
	w := st.Staged(t, config.Environment{}, onlyPrivateRanges)
	for name, source := range map[string][2]string{
		"module":      {openByDefault, ""},
		"manifest":    {closedByDefault, `inputs: {open_to: {default: 0.0.0.0/0}}`},
		"fixed":       {closedByDefault, `inputs: {open_to: {fixed: 0.0.0.0/0}}`},
		"placeholder": {closedByDefault, `inputs: {open_to: {fixed: "${rigger.name}"}}`},
		"unlisted":    {openByDefault + "\n" + `variable "note" { default = "" }`, `inputs: {note: {}}`},
		"secret":      {"variable \"open_to\" {\n default = \"0.0.0.0/0\"\n sensitive = true\n}", ""},
	} {
		w.Offer(name, source[0], source[1])
		quoted := map[string]string{"placeholder": "placeholder", "secret": "(sensitive)"}[name]
		if quoted == "" {
			quoted = "0.0.0.0/0"
		}
		w.Refuses(st.DevB, st.Made(name, nil), resource.CodeDenied, `may not use the open_to "`+quoted+`"`)
	}
	w.Do(st.DevB, st.Made("module", map[string]any{"open_to": "10.1.0.0/16"}))
	w.Refuses(st.DevB, st.Made("module", map[string]any{"open_to": nil}), resource.CodeDenied, "0.0.0.0/0")

	w.Offer("nested", `variable "doors" { type = list(object({port = number, cidr = optional(string, "0.0.0.0/0")})) }`, "")
	w.Refuses(st.DevB, st.Made("nested", map[string]any{"doors": []any{map[string]any{"port": 22}}}), resource.CodeDenied, "0.0.0.0/0")

	w.Offer("upgraded", closedByDefault, "")
	w.Do(st.DevB, st.Made("upgraded", nil))
	w.Offer("upgraded", openByDefault, "")
	w.Refuses(st.DevB, resource.Request{Action: resource.Apply, Name: "upgraded", Upgrade: true}, resource.CodeDenied, "0.0.0.0/0")

	w.Do(st.DevB, st.Creation("source", st.TeamB, "t3.nano"))
	referring := st.Made("module", nil)
	referring.References = map[string]string{"open_to": "source.security_group_id"}
	w.Refuses(st.DevB, referring, resource.CodeDenied, `open_to "sg-`)

	w.Offer("adopted", openByDefault+"\n"+`resource "aws_sns_topic" "this" {}`, "")
	adoption := st.Made("adopted", nil)
	adoption.Action, adoption.Imports = resource.Adopt, map[string]string{"aws_sns_topic.this": "arn:aws:sns:us-east-1:123456789012:a"}
	w.Refuses(st.Admin, adoption, resource.CodeDenied, "0.0.0.0/0")
}

func TestATighterGuardrailSparesWhatExistsAndNotWhatWaits(t *testing.T) {
	w := st.Staged(t, config.Environment{}, st.WithPublishers)
	w.Offer("old", openByDefault, "")
	w.Offer("late", openByDefault, "")
	w.Do(st.DevB, st.Made("old", nil))
	_, err := w.Try(st.DevB, st.Made("late", nil))
	require.NoError(t, err)

	w.Govern(onlyPrivateRanges)
	require.Equal(t, resource.CodeDenied, w.Ends(st.Completes, resource.RunFailed).Error.Code)
	w.Do(st.DevB, resource.Request{Name: "old", Description: new("Still as open as it was.")})
	w.Refuses(st.DevB, resource.Request{Action: resource.Apply, Name: "old", Owner: st.TeamA}, resource.CodeDenied, "0.0.0.0/0")
}

func TestRulesSeeTheValuesInForce(t *testing.T) {
	w := st.Staged(t, config.Environment{}, st.WithPublishers, func(c *config.Config) {
		c.Rules = []config.Rule{{Name: "open", Effect: config.EffectDeny, Message: "It is open.",
			When: `resource.inputs.?open_to.orValue("") == "0.0.0.0/0"`}}
	})
	w.Offer("door", openByDefault, "")
	_, err := w.Requests.Try(t.Context(), st.DevB, request.Order{Request: st.Made("door", nil)})
	require.Equal(t, resource.CodeDenied, resource.CodeOf(err))
	require.ErrorContains(t, w.Run(st.DevB, st.Made("door", nil), st.Completes, resource.RunFailed).Error, "It is open.")
	w.Do(st.DevB, st.Made("door", map[string]any{"open_to": "10.0.0.0/8"}))
}
