package policy_test

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
)

// documented returns the rule of a name from the manual.
func documented(t *testing.T, name string) config.Rule {
	page, err := os.ReadFile("../../docs/platform/recipes.md")
	require.NoError(t, err)
	for _, example := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1) {
		var settings struct{ Rules []config.Rule }
		require.NoError(t, yaml.Unmarshal(example[1], &settings))
		for _, rule := range settings.Rules {
			if rule.Name == name {
				return rule
			}
		}
	}
	require.FailNow(t, "the manual has no rule "+name)
	return config.Rule{}
}

func decoded(t *testing.T, text string) (value map[string]any) {
	if text != "" {
		require.NoError(t, json.Unmarshal([]byte(text), &value))
	}
	return value
}

// answer is denied, reviewed or passed.
func answer(t *testing.T, p *policy.Policy, change policy.Change) string {
	change.After = instance(free, "t3.micro")
	verdict, err := p.Evaluate(change)
	switch {
	case err != nil:
		require.ErrorContains(t, err, "denies the run: ")
		require.NotContains(t, err.Error(), "could not be evaluated")
		return "denied"
	case len(verdict.Reviews) > 0:
		return "reviewed"
	}
	return "passed"
}

func TestTheManualsRuleKeepsSSHClosed(t *testing.T) {
	p := newPolicy(t, documented(t, "no-ssh-from-anywhere"))
	const (
		group, oldRule, newRule = "aws_security_group", "aws_security_group_rule", "aws_vpc_security_group_ingress_rule"

		ssh    = `"protocol": "tcp", "from_port": 22, "to_port": 22`
		world  = `"cidr_blocks": ["0.0.0.0/0"], "ipv6_cidr_blocks": []`
		office = `"cidr_blocks": ["10.0.0.0/8"], "ipv6_cidr_blocks": null`
	)
	inline := func(rule string) string { return `{"ingress": [{` + rule + `}]}` }
	for name, c := range map[string]struct{ kind, values, unknown, sensitive, want string }{
		"to the world":   {group, inline(ssh + "," + world), "", "", "denied"},
		"to the office":  {group, inline(ssh + "," + office), "", "", "passed"},
		"HTTPS":          {group, inline(`"protocol": "tcp", "from_port": 443, "to_port": 443,` + world), "", "", "passed"},
		"a range":        {group, inline(`"protocol": "tcp", "from_port": 0, "to_port": 1024,` + world), "", "", "denied"},
		"all traffic":    {group, inline(`"protocol": "-1", "from_port": 0, "to_port": 0,` + world), "", "", "denied"},
		"IPv6":           {group, inline(ssh + `, "cidr_blocks": [], "ipv6_cidr_blocks": ["::/0"]`), "", "", "denied"},
		"a rule apart":   {oldRule, `{"type": "ingress",` + ssh + "," + world + `}`, "", "", "denied"},
		"egress":         {oldRule, `{"type": "egress",` + ssh + "," + world + `}`, "", "", "passed"},
		"the newer kind": {newRule, `{"ip_protocol": "-1", "from_port": null, "cidr_ipv4": "0.0.0.0/0"}`, "", "", "denied"},
		"in capitals":    {newRule, `{"ip_protocol": "TCP", "from_port": 22, "to_port": 22, "cidr_ipv4": "0.0.0.0/0"}`, "", "", "denied"},
		"a deletion":     {newRule, "", "", "", "passed"},
		"another type":   {"random_id", `{}`, `{"hex": true}`, "", "passed"},

		"a sensitive world":  {group, inline(ssh + "," + world), "", `{"ingress": true}`, "denied"},
		"a sensitive office": {group, inline(ssh + "," + office), "", `{"ingress": true}`, "passed"},
		"a sensitive item":   {oldRule, `{"type": "ingress",` + ssh + "," + world + `}`, "", `{"cidr_blocks": [true]}`, "denied"},
		"an unknown range":   {group, inline(ssh), `{"ingress": [{"cidr_blocks": true}]}`, "", "reviewed"},
		"an unknown item":    {group, inline(ssh + `, "cidr_blocks": [null]`), `{"ingress": [{"cidr_blocks": [true]}]}`, "", "reviewed"},
		"an unknown port":    {group, inline(`"protocol": "tcp",` + world), `{"ingress": [{"from_port": true, "to_port": true}]}`, "", "reviewed"},
		"unknown rules":      {group, `{}`, `{"ingress": true}`, "", "reviewed"},
		"unknown and secret": {group, inline(ssh), `{"ingress": [{"cidr_blocks": true}]}`, `{"ingress": true}`, "reviewed"},
		"an unknown peer":    {group, inline(ssh + "," + office), `{"id": true, "ingress": [{"security_groups": true}]}`, "", "passed"},
	} {
		object := resource.Object{
			Type: c.kind, Action: resource.Update,
			After: decoded(t, c.values), Unknown: decoded(t, c.unknown), Sensitive: decoded(t, c.sensitive),
		}
		require.Equal(t, c.want, answer(t, p, policy.Change{Run: apply, Plan: &resource.Plan{Objects: []resource.Object{object}}}), name)
	}
	bare := resource.Object{Type: group, Action: resource.Create, Unknown: decoded(t, `{"ingress": true}`), Computed: []string{"ingress"}}
	require.Equal(t, "passed", answer(t, p, policy.Change{Run: apply, Plan: &resource.Plan{Objects: []resource.Object{bare}}}))
}

func TestTheManualsFreezeGoesByTheTimeOfJudging(t *testing.T) {
	p := newPolicy(t, documented(t, "year-end-freeze"))
	res := instance(free, "t3.micro")
	res.Environment = "prod"
	judge := func(at time.Time, groups ...string) error {
		run := &resource.Run{Action: resource.Apply, CreatedAt: now, Caller: &resource.Caller{Groups: groups}}
		_, err := p.Evaluate(policy.Change{Run: run, After: res, Now: at})
		return err
	}
	holidays := time.Date(2030, 12, 24, 0, 0, 0, 0, time.UTC)
	require.NoError(t, judge(now))
	require.ErrorContains(t, judge(holidays, free), "Only those on call")
	require.NoError(t, judge(holidays, "group:default/on-call"))
}

func TestRulesSeeObjectsAndActionsWithoutWhatIsHidden(t *testing.T) {
	secret := decoded(t, `{"result": true}`)
	plan := &resource.Plan{
		Objects: []resource.Object{
			{
				Address: "random_password.this", Type: "random_password", Sensitive: secret, WasSensitive: secret,
				Before: decoded(t, `{"length": 8, "result": "hunter2"}`), After: decoded(t, `{"length": 8, "result": "hunter2"}`),
			},
			{Address: "aws_sns_topic.this", Action: resource.Create, After: decoded(t, `{"name": "a"}`), Unknown: decoded(t, `{"arn": true}`)},
		},
		Actions: []resource.Invocation{{
			Address: "action.aws_lambda_invoke.this", Type: "aws_lambda_invoke", Values: decoded(t, `{"function_name": "f"}`),
			Whole: &resource.Object{After: decoded(t, `{"function_name": "f", "payload": "drop"}`), Sensitive: decoded(t, `{"payload": true}`)},
		}},
	}
	for when, want := range map[string]string{
		`plan.objects[0].action == "none" && plan.objects[0].values == {"length": 8} && plan.objects[0].before == {"length": 8}`: "denied",
		`plan.objects[1].action == "create" && plan.objects[1].before == {} && plan.objects[1].values.name == "a"`:               "denied",
		`plan.objects[0].sensitive == ["result"] && plan.objects[1].unknown == ["arn"]`:                                          "denied",
		`plan.objects.exists(o, has(o.values.result) || has(o.values.arn) || has(o.before.result))`:                              "passed",
		`plan.actions.exists(a, a.type == "aws_lambda_invoke" && a.values.function_name == "f")`:                                 "denied",
		`plan.actions.exists(a, a.values.?payload.orValue("") == "drop")`:                                                        "denied",
		`size(request.groups) > 0`: "passed",
	} {
		p := newPolicy(t, config.Rule{Name: "test", When: when, Effect: config.EffectDeny, Message: "No."})
		require.Equal(t, want, answer(t, p, policy.Change{Run: apply, Plan: plan}), when)
	}

	p := newPolicy(t, reviewRule(`plan.objects.exists(o, has(o.values.result) && {"a": true}[o.values.result])`))
	_, err := p.Evaluate(policy.Change{Run: apply, After: instance(free, "t3.micro"), Plan: plan})
	require.ErrorContains(t, err, "could not be evaluated")
	require.NotContains(t, err.Error(), "hunter2")
}

func TestTheRecipesKnowEachTypeThatTheyName(t *testing.T) {
	const (
		ingress, encryption, buckets = "no-ingress-from-anywhere", "encryption-everywhere", "no-public-buckets"

		firewall, allow = "google_compute_firewall", `"allow": [{"protocol": "tcp"}], `
		ownDisk         = `{"root_block_device": [{"volume_id": true}], "ebs_block_device": true}`
	)
	for _, c := range []struct{ rule, kind, values, unknown, want string }{
		{buckets, "google_storage_bucket", `{"public_access_prevention": "enforced"}`, "", "passed"},
		{buckets, "google_storage_bucket", `{}`, `{"public_access_prevention": true}`, "denied"},
		{buckets, "aws_s3_account_public_access_block", `{"block_public_acls": true}`, "", "denied"},

		{ingress, "aws_security_group", `{"ingress": [{"cidr_blocks": ["0.0.0.0/1", "128.0.0.0/1"]}]}`, "", "denied"},
		{ingress, "aws_security_group", `{"ingress": [{"cidr_blocks": null, "ipv6_cidr_blocks": ["::/0"]}]}`, "", "denied"},
		{ingress, "aws_security_group", `{"ingress": [{"cidr_blocks": ["10.1.0.0/16", "10.0.0.0/20"]}]}`, "", "passed"},
		{ingress, "aws_security_group", `{"ingress": [{}]}`, `{"ingress": [{"cidr_blocks": true}]}`, "reviewed"},
		{ingress, "aws_security_group_rule", `{"type": "ingress", "cidr_blocks": ["0.0.0.0/0"]}`, "", "denied"},
		{ingress, "aws_security_group_rule", `{"type": "egress", "cidr_blocks": ["0.0.0.0/0"]}`, "", "passed"},
		{ingress, "aws_vpc_security_group_ingress_rule", `{"cidr_ipv4": null, "cidr_ipv6": "::/0"}`, "", "denied"},
		{ingress, firewall, `{` + allow + `"source_ranges": ["0.0.0.0/0"]}`, `{"direction": true}`, "denied"},
		{ingress, firewall, `{` + allow + `"source_ranges": ["35.235.240.0/20"]}`, `{"direction": true}`, "passed"},
		{ingress, firewall, `{"allow": [], "source_ranges": ["0.0.0.0/0"]}`, "", "passed"},

		{encryption, "aws_instance", `{"root_block_device": [{"encrypted": true}]}`, ownDisk, "passed"},
		{encryption, "aws_instance", `{"root_block_device": [{}]}`, `{"root_block_device": [{"encrypted": true}]}`, "denied"},
		{encryption, "aws_instance", `{}`, `{"root_block_device": true}`, "denied"},
		{encryption, "aws_instance", `{"root_block_device": [{"encrypted": true}], "ebs_block_device": [{"encrypted": false}]}`, "", "denied"},
		{encryption, "aws_ebs_volume", `{}`, `{"encrypted": true}`, "denied"},
		{encryption, "aws_db_instance", `{"storage_encrypted": null}`, "", "denied"},
		{encryption, "aws_rds_cluster", `{"storage_encrypted": true}`, "", "passed"},
		{encryption, "aws_sqs_queue", `{"kms_master_key_id": null}`, `{"sqs_managed_sse_enabled": true}`, "passed"},
		{encryption, "aws_sqs_queue", `{"kms_master_key_id": "k", "sqs_managed_sse_enabled": false}`, "", "passed"},
		{encryption, "aws_sns_topic", `{"kms_master_key_id": null}`, "", "denied"},
	} {
		object := resource.Object{Type: c.kind, Action: resource.Create, After: decoded(t, c.values), Unknown: decoded(t, c.unknown)}
		// Here the module sets nothing that is unknown as a whole.
		for name, mask := range object.Unknown {
			if mask == true {
				object.Computed = append(object.Computed, name)
			}
		}
		change := policy.Change{Run: apply, Plan: &resource.Plan{Objects: []resource.Object{object}}}
		require.Equal(t, c.want, answer(t, newPolicy(t, documented(t, c.rule)), change), "%s %s", c.kind, c.values)
	}
}
