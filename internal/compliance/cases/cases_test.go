package cases_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/compliance"
	"github.com/rigger/rigger/internal/compliance/cases"
	"github.com/rigger/rigger/internal/config"
)

const guardrails = `
database: {url: "${UNSET_URL}"}
webhooks: [{url: "${UNSET_URL}", secret: "${UNSET_SECRET}"}]
accounts: {main: {id: "${UNSET_ID}"}}
defaults:
  account: main
  regions: [us-east-1]
  instance_types: [t3.*, m5.4xlarge]
  approval_above_usd: 200
  tags: {CostCentre: "42"}
  inputs: {ami: [ami-1], ingress.cidr_blocks: [10.*]}
owners:
  payments: {blueprints: [aws-s3-*]}
environments:
  dev: {max_ttl: 30d}
  prod: {review_every_change: true, owners: [example]}
rules:
  - {name: Freeze, effect: deny, message: Frozen.,
     when: 'now.getFullYear() == 2090 && !("group:default/on-call" in request.groups)'}
  - {name: public, effect: deny, message: Public.,
     when: 'plan.objects.exists(o, o.action != "none" && o.values.?acl.orValue("") == "public-read")'}
  - {name: shrinks, effect: review, message: Shrinks.,
     when: 'plan.changes.exists(c, c.attributes.exists(a, a.path == "size" && c.action == "update" && a.after < a.before))'}
  - {name: open, effect: deny, message: Open., when: 'plan.objects.exists(o, o.type == "aws_door" && o.values.open)'}
  - {name: loss, effect: review, message: Loss., when: '"production" in resource.tags && plan.destroy > 0'}
`

const plan = `{"format_version": "1.2", "planned_values": {}, "resource_changes": [{"address": "aws_s3_bucket_acl.this",
	"mode": "managed", "type": "aws_s3_bucket_acl", "change": {"actions": ["create"], "after": {"acl": "public-read"}}}]}`

func run(t *testing.T, text string) ([]cases.Result, error) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"rigger.yaml": guardrails, "cases.yaml": text, "plan.json": plan, "state.json": `{"format_version": "1.0", "values": {}}`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	proposal, err := config.LoadProposal(filepath.Join(dir, "rigger.yaml"))
	require.NoError(t, err)
	examiner, err := compliance.New(proposal.Policy, proposal.Organization)
	require.NoError(t, err)
	return cases.Run(examiner, filepath.Join(dir, "cases.yaml"))
}

func TestCasesGetTheGatesAnswer(t *testing.T) {
	results, err := run(t, "\uFEFF- {Expect: ' Allow '}\r\n"+`
- {resource: {region: EU-West-1, instance_type: c5.large}, expect: deny, by: [regions, instance_types]}
- {resource: {region: eu-west-1}, before: {}, expect: allow}
- {resource: {inputs: {ami: ami-2, ingress: [{cidr_blocks: [0.0.0.0/0]}]}}, expect: deny, by: [inputs.ami, inputs.ingress]}
- {resource: {inputs: {ami: ami-2, disk: 2}}, before: {inputs: {disk: 1}}, expect: allow}
- {resource: {inputs: {ami: ami-2}}, before: {inputs: {ami: ami-1}}, expect: deny, by: inputs}
- {resource: {inputs: {instance_type: m5.4xlarge}}, expect: review, by: approval_above_usd}
- {resource: {monthly_usd: 300}, before: {monthly_usd: 400}, expect: allow}
- {resource: {environment: dev, ttl: 31d}, expect: deny, by: max_ttl}
- {resource: {environment: dev, ttl: 3d}, expect: allow}
- {resource: {environment: prod}, expect: review, by: review_every_change}
- {resource: {environment: prod, owner: team-b}, expect: deny, by: environments}
- {request: {time: 2090-06-01}, resource: {region: eu-west-1}, expect: deny, by: [freeze, regions]}
- {request: {time: 2090-06-01T09:00:00+02:00, groups: On-Call}, expect: allow}
- {plan: plan.json, expect: deny, by: public}
- {objects: {type: aws_s3_bucket_acl, action: none, values: {acl: public-read}}, before: {}, expect: allow}
- {objects: {type: aws_s3_bucket_acl, values: {acl: public-read}, sensitive: acl}, expect: deny, by: public}
- {objects: {type: aws_s3_bucket_acl, unknown: acl}, expect: review, by: public}
- {objects: {type: aws_ebs_volume, values: {size: 8}, before: {size: 10}}, before: {}, expect: review, by: shrinks}
- {objects: {type: aws_ebs_volume, action: replace}, before: {tags: production}, expect: review, by: loss}
- {objects: {type: aws_ebs_volume}, resource: {tags: production}, request: {action: destroy}, expect: review, by: loss}
- {objects: {type: aws_instance, values: {instance_type: c5.large}}, expect: deny, by: instance_types}
- {objects: {type: aws_vpc, values: {tags: {a: b}, tags_all: {a: b}}}, expect: allow}
- {objects: {type: aws_vpc, values: {tags: {CostCentre: "1"}}}, expect: deny, by: tags}
`)
	require.NoError(t, err)
	require.Len(t, results, 24)
	for _, result := range results {
		require.True(t, result.Passed, "%+v", result)
	}
}

func TestGuardrailsNeedNoAccounts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "guardrails.yaml")
	for text, complaint := range map[string]string{
		"defaults: {accounts: [a, b], regions: [us-east-1, us-central1]}": "",
		"defaults: {account: a, tags: {CostCentre: X}}":                   "",
		"rule: []":                          `line 1: rule: There is no such setting. Did you mean "rules"?`,
		`defaults: {regions: "${UNSET_X}"}`: "UNSET_X is not set",
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := config.LoadProposal(path)
		if complaint == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, complaint)
		}
	}
}

func TestADenialByAnotherRuleFails(t *testing.T) {
	results, err := run(t, "{plan: plan.json, expect: deny, by: freeze}\n---\n{plan: plan.json, expect: review}")
	require.NoError(t, err)
	require.Len(t, results, 2)
	for _, result := range results {
		require.False(t, result.Passed)
		require.Equal(t, []string{"public"}, result.By)
	}
}

func TestAMistakeInACaseIsNeverAResult(t *testing.T) {
	for text, complaint := range map[string]string{
		"# nothing":                             "holds no case",
		"[just text]":                           "expected a case",
		"{name: x}":                             "write allow, review or deny",
		"{expect: allow, Expect: deny}":         "set twice",
		"{expect: allow, object: []}":           `the nearest is "objects"`,
		"{expect: allow, resource: {ownr: a}}":  "line 1: resource.ownr",
		"{expect: allow, before: {tag: a}}":     "before.tag",
		"{expect: allow, before: true}":         "before: expected keys",
		"{expect: allow, request: {group: a}}":  "request.group",
		"{expect: allow, request: {time: now}}": "write the time",
		"{expect: allow, by: public}":           "no rule allows",
		"{expect: deny, by: pubic}":             `the nearest is "public"`,
		"{expect: allow, plan: state.json}":     "holds no plan",
		"{expect: allow, plan: none.json}":      "no such file",

		"{expect: allow, objects: [{type: a, value: {}}]}":           "objects.0.value",
		"{expect: allow, objects: [{type: a, action: creat}]}":       "creat",
		"{expect: deny, resource: {region: us-east1}}":               "us-east1",
		"{expect: deny, resource: {environment: prd}, before: {}}":   "prd",
		"{expect: deny, resource: {owner: payments}}":                "name one",
		"{expect: allow, plan: plan.json, objects: [{type: aws_x}]}": "either",
	} {
		_, err := run(t, text)
		require.ErrorContains(t, err, complaint, text)
	}
}

func TestARuleThatFailsIsNoDenial(t *testing.T) {
	_, err := run(t, "{objects: [{type: aws_door, values: {opn: true}}], expect: deny, by: open}")
	require.ErrorContains(t, err, "could not be evaluated")
}
