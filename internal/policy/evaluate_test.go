package policy_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
)

var apply = &resource.Run{Action: resource.Apply, Requester: "user:default/octo", Via: "token", CreatedAt: now}

func resize(from, to string) (*resource.Resource, *resource.Plan) {
	res := instance(bounded, to)
	res.Applied = true
	plan := &resource.Plan{CostBefore: instance(bounded, from).Cost, CostAfter: res.Cost}
	switch {
	case from == "":
		plan.Add, plan.Changes = 1, []resource.Change{{Address: "aws_instance.this", Type: "aws_instance", Action: resource.Create}}
	case from != to:
		plan.Change, plan.Changes = 1, []resource.Change{{
			Address: "aws_instance.this", Type: "aws_instance", Action: resource.Update,
			Attributes: []resource.AttributeChange{{Path: "instance_type", Before: from, After: to}},
		}}
	}
	return res, plan
}

func reviewRule(when string) config.Rule {
	return config.Rule{Name: "test", When: when, Effect: config.EffectReview, Message: "Look at this."}
}

func TestRulesSeeTheRequestTheResourceAndThePlan(t *testing.T) {
	res, plan := resize("t3.micro", "t3.large")
	res.AccountID, res.Description, res.Tags = "1", "Shop", []string{"production"}
	res.Inputs = map[string]any{"size": 200.0, "exact": json.Number("30"), "rules": []any{map[string]any{"cidr": "0.0.0.0/0"}}}
	for _, when := range []string{
		`request.action == "apply" && request.requester == "user:default/octo" && request.via == "token"`,
		`request.time.getHours("Europe/Berlin") == 14 && resource.expires_at - request.time == duration("24h")`,
		`resource.name == "web-1" && resource.owner.endsWith("/team-a") && resource.region == "us-east-1" && resource.account_id == "1"`,
		`resource.blueprint == "aws-ec2" && resource.instance_type.split(".")[0] == "t3" && resource.description == "Shop"`,
		`"production" in resource.tags && !resource.new && !resource.protected && !resource.scheduled`,
		`resource.inputs.size > 100 && resource.inputs.exact == 30 && resource.inputs.rules.exists(r, r.cidr == "0.0.0.0/0")`,
		`!has(resource.inputs.ami) && resource.inputs.?volume_size.orValue(0) < 100`,
		`plan.add == 0 && plan.change == 1 && plan.destroy == 0 && plan.cost_after > 60 && plan.cost_after > plan.cost_before * 4.0`,
		`plan.changes.all(c, c.address == "aws_instance.this" && c.type == "aws_instance" && c.action == "update")`,
		`plan.changes[0].attributes.exists(a, a.path == "instance_type" && a.before == "t3.micro" && a.after == "t3.large" &&
			!a.unknown && !a.sensitive && !a.forces_replacement)`,
	} {
		review, err := evaluate(newPolicy(t, reviewRule(when), reviewRule("!("+when+")")), apply, res, plan)
		require.NoError(t, err, when)
		require.Len(t, review, 1, when)
		review, err = evaluate(newPolicy(t, reviewRule(when)), apply, res, plan)
		require.NoError(t, err, when)
		require.Equal(t, []string{"Look at this."}, review, when)
	}
}

func TestRulesOverAbsentValues(t *testing.T) {
	bucket := &resource.Resource{}
	for action, when := range map[resource.Action]string{
		resource.PlanOnly: `request.action == "apply" && !has(plan.cost_after) && plan.?cost_before.orValue(1.0) == 1.0`,
		resource.Destroy:  `plan.cost_after == 0.0`,
		resource.Stop:     `!has(resource.expires_at) && !has(resource.inputs.x) && size(resource.tags) + size(plan.changes) == 0`,
	} {
		review, err := evaluate(newPolicy(t, reviewRule(when)), &resource.Run{Action: action}, bucket, nil)
		require.NoError(t, err, when)
		require.Len(t, review, 1, when)
	}
}

func TestDenialBeatsReview(t *testing.T) {
	res, plan := resize("", "t3.micro")
	_, err := evaluate(newPolicy(t, reviewRule("true"), config.Rule{Name: "freeze", When: "true", Effect: config.EffectDeny, Message: "Not today."}), apply, res, plan)
	require.Equal(t, resource.CodeDenied, resource.CodeOf(err))
	require.EqualError(t, err, `The rule "freeze" denies the run: Not today.`)
}

func TestARuleThatCannotBeEvaluatedDenies(t *testing.T) {
	res, plan := resize("", "t3.micro")
	res.Inputs = map[string]any{"word": "x", "list": make([]any, 200)}
	for when, cause := range map[string]string{
		`resource.inputs.absent > 1`: "no such key: absent",
		`plan.cost_before > 1`:       "no such key: cost_before",
		`resource.inputs.word`:       "not true or false",
		`resource.inputs.list.all(a, resource.inputs.list.all(b, resource.inputs.list.all(c, true)))`: "cost limit exceeded",
	} {
		_, err := evaluate(newPolicy(t, reviewRule(when)), apply, res, plan)
		require.Equal(t, resource.CodeDenied, resource.CodeOf(err), when)
		require.ErrorContains(t, err, cause)
	}
}

func TestCostAsksForReview(t *testing.T) {
	p := newPolicy(t)
	for _, c := range []struct{ from, to, reason string }{
		{"", "t3.micro", ""},
		{"", "m5.4xlarge", "560.64 USD"},
		{"t3.micro", "m5.4xlarge", "560.64 USD"},
		{"m5.4xlarge", "m5.4xlarge", ""},
		{"m5.4xlarge", "m5.2xlarge", ""},
		{"", "z99.large", "unknown"},
		{"z99.small", "z99.large", "unknown"},
		{"z99.large", "z99.large", ""},
	} {
		res, plan := resize(c.from, c.to)
		review, err := evaluate(p, apply, res, plan)
		require.NoError(t, err)
		if c.reason == "" {
			require.Empty(t, review, c)
		} else {
			require.Len(t, review, 1, c)
			require.Contains(t, review[0], c.reason)
		}
	}
	res := instance(bounded, "m5.4xlarge")
	review, err := evaluate(p, &resource.Run{Action: resource.Destroy}, res, &resource.Plan{Destroy: 1, CostBefore: res.Cost})
	require.NoError(t, err)
	require.Empty(t, review)
}

func evaluate(p *policy.Policy, run *resource.Run, res *resource.Resource, plan *resource.Plan) ([]string, error) {
	verdict, err := p.Evaluate(policy.Change{Run: run, After: res, Plan: plan})
	return resource.Reasons(verdict.Reviews), err
}
