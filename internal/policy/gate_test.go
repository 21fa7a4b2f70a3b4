package policy_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
)

const first, second = "group:default/first", "group:default/second"

func policyOf(t *testing.T, cfg config.Policy) *policy.Policy {
	p, err := policy.New(cfg, "infra")
	require.NoError(t, err)
	return p
}

func TestARuleHoldsIfItHoldsBeforeOrAfter(t *testing.T) {
	state := func(owner, instanceType string, tags ...string) *resource.Resource {
		return &resource.Resource{Applied: true, InstanceType: instanceType, Spec: resource.Spec{Owner: owner, Tags: tags}}
	}
	const production, big = `"production" in resource.tags`, `resource.instance_type == "m5.large"`
	for name, c := range map[string]struct {
		effect, when  string
		before, after *resource.Resource
		outcome       []string
	}{
		"a dropped tag":          {"review", production + ` && plan.destroy > 0`, state(first, "", "production"), state(first, ""), []string{first}},
		"a transfer away":        {"review", `resource.owner == "` + first + `"`, state(first, ""), state(second, ""), []string{first}},
		"both owners":            {"review", production, state(first, "", "production"), state(second, "", "production"), []string{second, first}},
		"half before half after": {"review", production + " && " + big, state(first, "t3.nano", "production"), state(first, "m5.large"), []string{first}},
		"a denial's dropped tag": {"deny", production + ` && plan.destroy > 0`, state(first, "", "production"), state(first, ""), []string{"denied"}},
		"leaving a denied state": {"deny", big, state(first, "m5.large"), state(first, "t3.nano"), nil},
		"reading before":         {"review", `before.instance_type != resource.instance_type`, state(first, "m5.large"), state(first, "t3.nano"), []string{first}},
		"before of a new one":    {"review", `before.owner == "" && size(before.tags) == 0 && !has(before.inputs.x)`, nil, state(first, ""), []string{first}},
		"only as it says":        {"deny", production + ` && before.name == ""`, state(first, "", "production"), state(first, ""), nil},
	} {
		p := policyOf(t, config.Policy{Rules: []config.Rule{{Name: "rule", When: c.when, Effect: c.effect, Message: "No."}}})
		verdict, err := p.Evaluate(policy.Change{Run: &resource.Run{Action: resource.Apply}, Before: c.before, After: c.after, Plan: &resource.Plan{Destroy: 1}})
		var outcome []string
		for _, review := range verdict.Reviews {
			outcome = append(outcome, review.Owner)
		}
		if err != nil {
			require.ErrorContains(t, err, "denies the run: No.", name)
			outcome = []string{"denied"}
		}
		require.Equal(t, c.outcome, outcome, name)
	}
}

func TestEveryPlannedObjectMeetsTheGuardrails(t *testing.T) {
	p := policyOf(t, config.Policy{Defaults: config.Guardrails{Regions: []string{"us-east-1", "eu-west-1"}, InstanceTypes: []string{"t3.*"}}})
	res := &resource.Resource{ID: "own", Region: "us-east-1", Spec: resource.Spec{Owner: first}}
	type values = map[string]any
	for refusal, after := range map[string]values{
		`the region "ap-south-1"`:       {"region": "ap-south-1"},
		`the region "sa-east-1"`:        {"region": "us-east-1", "replica": []any{values{"region_name": "sa-east-1"}}},
		`the instance type "m5.large"`:  {"mixed": []any{values{"override": []any{values{"instance_type": "m5.large"}}}}},
		`the instance type "c5.xlarge"`: {"instance_types": []any{"t3.nano", "c5.xlarge"}},
		"the tag rigger:id":             {"tags": values{"rigger:id": "other"}},
		"has the tag rigger:id":         {"key": "rigger:id", "value": "other"},
		"the tag rigger:owner":          {"root_block_device": []any{values{"tags": values{"rigger:owner": second}}}},
	} {
		_, err := p.AdmitObjects(res, false, []resource.Object{{Address: "aws_x.y", After: after}})
		require.ErrorContains(t, err, refusal)
		require.ErrorContains(t, err, "aws_x.y")
		_, err = p.AdmitObjects(res, false, []resource.Object{{Before: after, After: after}})
		require.NoError(t, err, "what exists stays")
	}
	elsewhere := values{"region": "ap-south-1"}
	_, err := p.AdmitObjects(res, true, []resource.Object{{Before: elsewhere, After: elsewhere}})
	require.Error(t, err, "a new owner takes nothing as it is")

	review, err := p.AdmitObjects(res, false, []resource.Object{
		{After: values{"region": "eu-west-1", "tags_all": values{"rigger:id": "own", "rigger:owner": first, "instance_type": "m5.large"}}},
		{Address: "aws_x.late", After: values{}, Unknown: values{"region": true}},
	})
	require.NoError(t, err)
	require.Equal(t, []string{"The region of aws_x.late is known only after the apply."}, review)
}

func TestAnOwnerIsLimitedToSomeValuesOfAnInput(t *testing.T) {
	p := policyOf(t, config.Policy{
		Defaults: config.Guardrails{Inputs: map[string][]string{"ingress.cidr_blocks": {"10.*"}, "disk_size_gb": {"20", "50"}}},
		Owners:   map[string]config.Guardrails{first: {Inputs: map[string][]string{"instance_profile": {"first-*"}, "disk_size_gb": {}}}},
	})
	type values = map[string]any
	open := values{"ingress": []any{values{"cidr_blocks": []any{"10.1.0.0/16", "0.0.0.0/0"}}}}
	require.ErrorContains(t, p.AdmitInputs(resource.Scope{Owner: first}, nil, open, nil), `ingress.cidr_blocks "0.0.0.0/0"`)
	require.NoError(t, p.AdmitInputs(resource.Scope{Owner: first}, open, open, nil))
	require.NoError(t, p.AdmitInputs(resource.Scope{Owner: first}, nil, values{"instance_profile": "First-web", "disk_size_gb": json.Number("1000000")}, nil))
	require.ErrorContains(t, p.AdmitInputs(resource.Scope{Owner: first}, nil, values{"instance_profile": "not-first-web"}, nil), "Allowed: first-*.")
	require.NotContains(t, p.AdmitInputs(resource.Scope{Owner: first}, nil, values{"instance_profile": "hidden"}, []string{"instance_profile"}).Error(), "hidden")
	require.NoError(t, p.AdmitInputs(resource.Scope{Owner: second}, nil, values{"instance_profile": "any", "disk_size_gb": json.Number("50")}, nil))
	require.Error(t, p.AdmitInputs(resource.Scope{Owner: second}, nil, values{"disk_size_gb": json.Number("500")}, nil))
}
