package service_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
)

func onlyPrivateRanges(c *config.Config) {
	withPublishers(c)
	c.Defaults.Inputs = map[string][]string{"open_to": {"10.*"}, "doors.cidr": {"10.*"}}
}

func (w *world) offer(name, module, manifest string) {
	w.t.Helper()
	files := bundle(name, module)
	files["blueprint.yaml"] = []byte("name: " + name + "\n" + manifest)
	_, err := w.Catalog.Publish(w.t.Context(), publisher, files, "", "")
	require.NoError(w.t, err)
}

// govern replaces the guardrails and the rules, as a restart with another configuration would.
func (w *world) govern(change func(*config.Config)) {
	change(w.Config)
	rules, err := policy.New(w.Config.Policy, w.Config.Forge.Organization)
	require.NoError(w.t, err)
	*w.Policy = *rules
}

func made(name string, inputs map[string]any) resource.Request {
	return resource.Request{Action: resource.Apply, Name: name, Blueprint: name, Owner: teamB, Region: "us-east-1", Inputs: inputs}
}

const (
	openByDefault   = `variable "open_to" { default = "0.0.0.0/0" }`
	closedByDefault = `variable "open_to" { default = "10.0.0.0/8" }`
)

func TestGuardrailsOnInputsJudgeTheValuesInForce(t *testing.T) {
	w := staged(t, config.Environment{}, onlyPrivateRanges)
	for name, source := range map[string][2]string{
		"module":      {openByDefault, ""},
		"manifest":    {closedByDefault, `inputs: {open_to: {default: 0.0.0.0/0}}`},
		"fixed":       {closedByDefault, `inputs: {open_to: {fixed: 0.0.0.0/0}}`},
		"placeholder": {closedByDefault, `inputs: {open_to: {fixed: "${rigger.name}"}}`},
		"unlisted":    {openByDefault + "\n" + `variable "note" { default = "" }`, `inputs: {note: {}}`},
		"secret":      {"variable \"open_to\" {\n default = \"0.0.0.0/0\"\n sensitive = true\n}", ""},
	} {
		w.offer(name, source[0], source[1])
		quoted := map[string]string{"placeholder": "placeholder", "secret": "(sensitive)"}[name]
		if quoted == "" {
			quoted = "0.0.0.0/0"
		}
		w.refuses(devB, made(name, nil), resource.CodeDenied, `may not use the open_to "`+quoted+`"`)
	}
	w.do(devB, made("module", map[string]any{"open_to": "10.1.0.0/16"}))
	w.refuses(devB, made("module", map[string]any{"open_to": nil}), resource.CodeDenied, "0.0.0.0/0")

	w.offer("nested", `variable "doors" { type = list(object({port = number, cidr = optional(string, "0.0.0.0/0")})) }`, "")
	w.refuses(devB, made("nested", map[string]any{"doors": []any{map[string]any{"port": 22}}}), resource.CodeDenied, "0.0.0.0/0")

	w.offer("upgraded", closedByDefault, "")
	w.do(devB, made("upgraded", nil))
	w.offer("upgraded", openByDefault, "")
	w.refuses(devB, resource.Request{Action: resource.Apply, Name: "upgraded", Upgrade: true}, resource.CodeDenied, "0.0.0.0/0")

	w.do(devB, creation("source", teamB, "t3.nano"))
	referring := made("module", nil)
	referring.References = map[string]string{"open_to": "source.security_group_id"}
	w.refuses(devB, referring, resource.CodeDenied, `open_to "sg-`)

	w.offer("adopted", openByDefault+"\n"+`resource "aws_sns_topic" "this" {}`, "")
	adoption := made("adopted", nil)
	adoption.Action, adoption.Imports = resource.Adopt, map[string]string{"aws_sns_topic.this": "arn:aws:sns:us-east-1:123456789012:a"}
	w.refuses(servicetest.Admin, adoption, resource.CodeDenied, "0.0.0.0/0")
}

func TestATighterGuardrailSparesWhatExistsAndNotWhatWaits(t *testing.T) {
	w := staged(t, config.Environment{}, withPublishers)
	w.offer("old", openByDefault, "")
	w.offer("late", openByDefault, "")
	w.do(devB, made("old", nil))
	_, err := w.try(devB, made("late", nil))
	require.NoError(t, err)

	w.govern(onlyPrivateRanges)
	require.Equal(t, resource.CodeDenied, w.ends(completes, resource.RunFailed).Error.Code)
	w.do(devB, resource.Request{Name: "old", Description: new("Still as open as it was.")})
	w.refuses(devB, resource.Request{Action: resource.Apply, Name: "old", Owner: teamA}, resource.CodeDenied, "0.0.0.0/0")
}

func TestRulesSeeTheValuesInForce(t *testing.T) {
	w := staged(t, config.Environment{}, withPublishers, func(c *config.Config) {
		c.Rules = []config.Rule{{Name: "open", Effect: config.EffectDeny, Message: "It is open.",
			When: `resource.inputs.?open_to.orValue("") == "0.0.0.0/0"`}}
	})
	w.offer("door", openByDefault, "")
	_, err := w.Requests.Try(t.Context(), devB, request.Order{Request: made("door", nil)})
	require.Equal(t, resource.CodeDenied, resource.CodeOf(err))
	require.ErrorContains(t, w.run(devB, made("door", nil), completes, resource.RunFailed).Error, "It is open.")
	w.do(devB, made("door", map[string]any{"open_to": "10.0.0.0/8"}))
}
