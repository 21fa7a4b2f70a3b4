package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// anyRole may do anything at all, so only Rigger stands between two teams.
var anyRole = sync.OnceValue(func() error {
	ctx := context.Background()
	err := servers.Vault.AddRole(ctx, servers.AWS, "almighty", `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Resource": "*", "Action": "*"}]}`)
	if err != nil {
		return err
	}
	return servers.Vault.Call(ctx, http.MethodPost, "aws/roles/rigger-any",
		map[string]any{"credential_type": "assumed_role", "role_arns": "arn:aws:iam::" + sandbox.AccountID + ":role/almighty"}, nil)
})

func unbounded(t *testing.T) func(*config.Config) {
	require.NoError(t, anyRole())
	return func(c *config.Config) {
		c.Accounts = maps.Clone(c.Accounts)
		c.Accounts[c.Defaults.Account] = config.Account{ID: sandbox.AccountID, Role: "rigger-any"}
	}
}

// offer publishes a module of one file, and returns what the command printed.
func (s *stack) offer(name, code string, manifest ...string) string {
	s.t.Helper()
	return s.publish(folder(s.t, "blueprint.yaml", "name: "+name+"\n"+strings.Join(manifest, "\n"), "module/main.tf", code))
}

func forB(blueprint, name string, inputs map[string]any) client.Request {
	request := from(blueprint, name, inputs)
	request.Owner = "team-b"
	return request
}

// writes lists the calls since the last reset that could change something.
func (s *stack) writes() (actions []string) {
	for _, call := range s.aws.Calls(func(call faultproxy.Call) bool {
		return changesMoreThanTags(call) || strings.Contains(call.Action, "Tag")
	}) {
		if !reading.MatchString(call.Action) {
			actions = append(actions, call.Action+call.Path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(actions)))
}

var reading = regexp.MustCompile(`^(Describe|Get|List|BatchGet)`)

// kindsModule makes one object of each kind, all named by one input. With late set, only the apply tells that name.
func kindsModule() string {
	code := `
variable "name" { type = string }
variable "label" { type = string }
variable "late" { default = false }
variable "key" { default = "00000000-0000-0000-0000-000000000000" }
resource "terraform_data" "late" { input = var.label }
locals { label = var.late ? terraform_data.late.output : var.label }
data "aws_subnets" "any" {
  filter {
    name   = "default-for-az"
    values = ["true"]
  }
}
`
	for _, k := range kinds {
		code += fmt.Sprintf("resource %q \"this\" {\n%s\n}\n", k.objectType, strings.ReplaceAll(k.body, "NAME", "local.label"))
		code += fmt.Sprintf("output \"%s_name\" { value = %[1]s.this.%s }\n", k.objectType, k.name)
		if k.arn != "" {
			code += fmt.Sprintf("output \"%s_arn\" { value = %[1]s.this.%s }\n", k.objectType, k.arn)
		}
	}
	return code
}

// awsSchema asks Terraform itself what the provider has.
func awsSchema(t *testing.T) *tfjson.ProviderSchema {
	dir := folder(t, "main.tf", `provider "aws" {}`)
	outside(t, dir, "terraform", "init", "-plugin-dir", servers.Engines.Plugins())
	var schemas tfjson.ProviderSchemas
	require.NoError(t, json.Unmarshal([]byte(outside(t, dir, "terraform", "providers", "schema", "-json")), &schemas))
	return schemas.Schemas["registry.terraform.io/hashicorp/aws"]
}

// unknown is a value that passes every validation, since only the apply would tell it.
const unknown = "jsondecode(terraform_data.later.output)"

// required gives each argument and block that a schema demands an unknown value, apart from one.
func required(block *tfjson.SchemaBlock, except string, also ...string) (code string) {
	for name, attribute := range block.Attributes {
		if (attribute.Required || slices.Contains(also, name)) && name != except {
			code += name + " = " + unknown + "\n"
		}
	}
	for name, nested := range block.NestedBlocks {
		if nested.MinItems > 0 {
			code += fmt.Sprintf("dynamic %q {\nfor_each = %s\ncontent {\n%s}\n}\n", name, unknown, required(nested.Block, ""))
		}
	}
	return code
}

// usesModule has a block for each argument, of each resource, data source and action, that can hold one of some objects.
// It returns the lines with which the log must name them.
func usesModule(schema *tfjson.ProviderSchema, outputs map[string]any) (code string, lines []string) {
	blocks := map[string]*tfjson.SchemaBlock{}
	for name, resource := range schema.ResourceSchemas {
		blocks[name] = resource.Block
	}
	for name, data := range schema.DataSourceSchemas {
		blocks["data."+name] = data.Block
	}
	for name, action := range schema.ActionSchemas {
		blocks["action."+name] = action.Block
	}
	var actions []string
	for _, k := range kinds {
		for suffix, pattern := range map[string]string{"_name": k.arguments, "_arn": k.arns} {
			holds, value := regexp.MustCompile(pattern), outputs[k.objectType+suffix]
			for name, block := range blocks {
				for argument, attribute := range block.Attributes {
					spot := name + "." + argument
					if pattern == "" || !attribute.Required && !attribute.Optional || !holds.MatchString(spot) || unplannable.MatchString(spot) {
						continue
					}
					if !played.MatchString(name) || name == k.objectType && argument == k.name {
						continue
					}
					literal := fmt.Sprintf("%q", value)
					if attribute.AttributeType != cty.String {
						literal = "[" + literal + "]"
					}
					label, body := fmt.Sprint("n", len(lines)), argument+" = "+literal+"\n"+required(block, argument, alsoNeeded[name]...)
					switch mode, objectType, _ := strings.Cut(name, "."); mode {
					case "data":
						code += fmt.Sprintf("data %q %q {\n%sdepends_on = [terraform_data.later]\n}\n", objectType, label, body)
					case "action":
						code += fmt.Sprintf("action %q %q {\nconfig {\n%s}\n}\n", objectType, label, body)
						actions, spot = append(actions, name+"."+label), objectType+"."+argument
					default:
						code += fmt.Sprintf("resource %q %q {\n%s}\n", name, label, body)
					}
					if k.objectType == "aws_sqs_queue" && suffix == "_name" {
						lines = append(lines, spot+" names "+outputs["aws_sns_topic_name"].(string)+",")
					} else {
						lines = append(lines, fmt.Sprintf("%s names %s,", spot, value))
					}
				}
			}
		}
	}
	return code + fmt.Sprintf(`
resource "terraform_data" "later" { input = "" }
resource "terraform_data" "trigger" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [%s]
    }
  }
}
`, strings.Join(actions, ", ")), lines
}

// played matches the types of the services that moto plays for these tests.
var played = regexp.MustCompile(`aws_(sns|sqs|s3|dynamodb|ssm|secretsmanager|iam|cloudwatch|elasticache|ses|ecr|ecs|kms|db|rds|kinesis|glue|lambda|vpc)_|` +
	`aws_(instance|launch_\w+|flow_log|key_pair|security_group_rule|network_interface\w*)$`)

// unplannable matches the arguments that the provider refuses in so bare a block.
var unplannable = regexp.MustCompile(`^aws_(cloudwatch_log_transformer|dynamodb_global_secondary_index|ecs_capacity_provider|ecs_express\w+|` +
	`glue_catalog_table_optimizer|glue_(crawler|job)|s3_bucket_abac|s3_bucket_metadata\w+|s3_directory_bucket|` +
	`lambda_function|vpc_security_group_\w+\.referenced_security_group_id)\b`)

// alsoNeeded has an argument that a type demands although its schema does not say so.
var alsoNeeded = map[string][]string{
	"aws_instance": {"ami", "instance_type"}, "aws_iam_policy_attachment": {"groups"}, "aws_cloudwatch_event_rule": {"event_pattern"},
	"aws_elasticache_cluster": {"engine"}, "aws_cloudwatch_metric_alarm": {"metric_name"},
	"data.aws_ecr_image": {"image_tag"}, "aws_flow_log": {"vpc_id"}, "aws_glue_dev_endpoint": {"subnet_id", "security_group_ids"}, "aws_kms_ciphertext": {"plaintext"},
	"aws_s3_bucket_acl": {"acl"}, "aws_security_group_rule": {"source_security_group_id"},
	"aws_vpc_security_group_egress_rule": {"prefix_list_id"}, "aws_vpc_security_group_ingress_rule": {"prefix_list_id"},
}

func TestMainPathOfTwoTeamsWithEveryKindOfObject(t *testing.T) {
	s := newStack(t, unbounded(t), func(c *config.Config) { c.Worker.RetryFor = time.Second })
	services := map[string]bool{}
	for _, k := range kinds {
		services[k.service] = true
	}
	require.GreaterOrEqual(t, len(kinds), 30)
	require.GreaterOrEqual(t, len(services), 12)

	warnings := s.offer("kinds", kindsModule())
	require.Contains(t, warnings, "made outside Rigger, for: aws_ses_configuration_set, aws_ses_template.")
	key := outside(t, t.TempDir(), "python", "-c", `import boto3; print(boto3.client("kms", region_name="us-east-1").create_key()["KeyMetadata"]["KeyId"])`)
	const label = "kept-by-a"
	first := s.submit(s.a, from("kinds", "kinds-a", map[string]any{"label": label, "key": strings.TrimSpace(key)}))
	schema := awsSchema(t)
	s.await(first, client.RunSucceeded)

	requireRefused := func(t *testing.T, name string, late bool, unseen ...string) {
		s.aws.Reset()
		run := s.await(s.submit(s.b, forB("kinds", name, map[string]any{"label": label, "late": late})), client.RunFailed)
		require.Equal(t, "already_exists", run.Error.Code, run.Error.Message)
		log := s.log(run)
		var missed []string
		for _, k := range kinds {
			if !k.numbered && !regexp.MustCompile(k.objectType+`\.this \(.*\) exists already`).MatchString(log) {
				missed = append(missed, k.objectType)
			}
		}
		assert.Equal(t, unseen, missed)
		if !late {
			require.Empty(t, s.writes())
			return
		}
		require.Equal(t, []string{"CreateLaunchTemplate/", "CreateSecurityGroup/"}, s.writes(), "and the cloud refuses those")
		s.await(s.submit(s.b, action(name, client.Destroy)), client.RunSucceeded)
	}
	t.Run("its name is refused at the plan", func(t *testing.T) { requireRefused(t, "kinds-b", false) })
	t.Run("its name is refused when only the apply tells it", func(t *testing.T) { requireRefused(t, "kinds-late", true) })

	t.Run("each argument that names it waits for its owner", func(t *testing.T) {
		code, lines := usesModule(schema, s.get("kinds-a").Outputs)
		t.Logf("%d types of %d services, named in %d arguments", len(kinds), len(services), len(lines))
		require.Greater(t, len(lines), 250)
		s.offer("uses", code)
		s.aws.Reset()
		run := s.await(s.submit(s.b, forB("uses", "uses-b", nil)), client.RunWaiting)
		require.True(t, slices.ContainsFunc(run.Approval.Reviews, func(review client.Signoff) bool { return review.Owner == teamA }))
		log := s.log(run)
		assert.Empty(t, slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(log, "\n"+line) }), "these were not seen")
		require.Empty(t, s.writes())
		for _, call := range s.aws.Calls(func(call faultproxy.Call) bool { return strings.Contains(call.Body+call.Path, label) }) {
			t.Errorf("something was read: %s %s %s", call.Action, call.Path, call.Body)
		}
	})

	require.Empty(t, s.checkDrift("kinds-a").Changes)

	t.Run("what nobody manages is not taken either", func(t *testing.T) {
		s.do(action("kinds-a", client.Release))
		// A secret's ARN ends in letters of AWS's choosing, so it is AWS that refuses a second of its name.
		requireRefused(t, "kinds-b", false, "aws_secretsmanager_secret")
	})
}
