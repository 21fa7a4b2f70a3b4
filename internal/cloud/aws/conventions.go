package aws

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/rigger/rigger/internal/cloud"
)

var networkTypes = regexp.MustCompile(
	`^aws_(vpc($|_)|subnet$|route$|route_table|(egress_only_)?internet_gateway$|nat_gateway$|security_group$|network_acl$|vpn_gateway$|flow_log$)`,
)

var conventions = &cloud.Conventions{
	Source: "hashicorp/aws", Version: "~> 6.0",
	Family: func(objectType string) string {
		if networkTypes.MatchString(objectType) {
			return "vpc"
		}
		family, _, _ := strings.Cut(strings.TrimPrefix(objectType, "aws_"), "_")
		return family
	},
	Container: "vpc_id",
	Stems:     map[string]string{"target_key": "key", "load_balancer": "lb"},
	Passed: regexp.MustCompile(`^aws_(s3_(bucket_)?object\w*|secretsmanager_secret_version|iam_access_key|sagemaker_\w+_job|(organizations|ssoadmin)_\w+|` +
		`securityhub_standards_control|sns_topic_policy|sqs_queue_\w*policy|dynamodb_global_secondary_index|route53_zone_association|` +
		`vpc_endpoint_route_table_association|volume_attachment|cloudformation_\w+|default_\w+|ami\w*|\w+_snapshot\w*)$`),
	Identity: regexp.MustCompile(`^aws_iam_(role|user)$`),
	Settings: regexp.MustCompile(`^aws_(s3_bucket_(acl|logging|notification|ownership_controls|policy|public_access_block|versioning|` +
		`(cors|lifecycle|replication|server_side_encryption|website)_configuration)|ecr_(lifecycle|repository)_policy)$`),
	Separate: regexp.MustCompile(`^aws_(route_table\.route|security_group\.(in|e)gress)$|\.(id|region|tags_all)$`),
	Secret: regexp.MustCompile(
		`^(user_data(_base64)?|variables|environment_variable|container_(definitions|properties)|default_arguments)$`,
	),
	Local: regexp.MustCompile(`^(force_\w+|skip_\w+|\w+_window_in_days|apply_immediately|delete_automated_backups|wait_for_\w+|` +
		`\w+_timeout_in_minutes|endpoint_auto_confirms|retain_on_delete|revoke_rules_on_delete)$`),
	OnByDefault: []string{"sqs_managed_sse_enabled", "associate_public_ip_address"},

	Judge: judge, IsDefault: isDefault, Guess: guess,
}

const ownDefault = "AWS made it by default."

// verdicts know an object by one of its values. One without a reason only repeats how AWS sets up every such object.
var verdicts = []struct {
	objectType, argument string
	value                *regexp.Regexp
	reason               string
}{
	{"aws_security_group", "name", regexp.MustCompile(`^"default"$`), ownDefault},
	{"aws_db_subnet_group", "name", regexp.MustCompile(`^"default(-vpc-\w+)?"$`), ownDefault},
	{"aws_iam_role", "path", regexp.MustCompile(`^"/aws-(service-role|reserved)/`), "An AWS service manages it."},
	{"aws_kms_alias", "name", regexp.MustCompile(`^"alias/aws/`), "An AWS service manages it."},
	{"aws_secretsmanager_secret", "name", regexp.MustCompile(`^"\w+!`), "An AWS service manages it."},
	{"aws_network_interface", "attachment", regexp.MustCompile(`"device_index":0\b`), "It is part of an instance."},
	{"aws_route", "gateway_id", regexp.MustCompile(`^"(local|vpce-\w+)"$`), ""},
	{"aws_route_table_association", "", regexp.MustCompile(`"gateway_id":(""|null).*"subnet_id":(""|null)`), ""},
	{"aws_route53_record", "type", regexp.MustCompile(`^"SOA"$`), ""},
	{"aws_route53_record", "", regexp.MustCompile(`\.awsdns-.*"ttl":172800,"type":"NS"`), ""},
	{"aws_s3_bucket_acl", "access_control_policy", regexp.MustCompile(
		`^\[\{"grant":\[\{"grantee":\[[^]]*\],"permission":"FULL_CONTROL"\}\]`,
	), ""},
	{"aws_s3_bucket_notification", "", regexp.MustCompile(
		`"eventbridge":false.*"lambda_function":\[\],"queue":\[\].*"topic":\[\]`,
	), ""},
	{"aws_s3_bucket_ownership_controls", "rule", regexp.MustCompile(`BucketOwnerEnforced`), ""},
	{"aws_s3_bucket_server_side_encryption_configuration", "rule", regexp.MustCompile(`"AES256"`), ""},
	{"aws_s3_bucket_versioning", "versioning_configuration", regexp.MustCompile(`"status":"Disabled"`), ""},
}

// managers matches the tags that a service puts on what it manages, and finds its name.
var managers = regexp.MustCompile(
	`^(?:aws:(cloudformation|autoscaling|ec2spot|eks|elasticmapreduce|servicecatalog|secretsmanager|batch):|aws:(ec2):fleet|(elasticbeanstalk|eks):)`,
)

// isRiggers reports whether an object is one that deploy/vault-iam makes, or is named like those.
func isRiggers(objectType, name string) bool {
	if objectType == "aws_iam_policy" {
		return name == "rigger-service-boundary"
	}
	return (objectType == "aws_iam_role" || objectType == "aws_iam_user") && strings.HasPrefix(name, "rigger-")
}

func judge(objectType string, values map[string]any, tags map[string]string) *cloud.Exclusion {
	if isRiggers(objectType, cloud.Text(values, "name")) {
		return &cloud.Exclusion{Reason: ownRole, Hidden: true}
	}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if found := managers.FindStringSubmatch(key); found != nil {
			return &cloud.Exclusion{
				Reason: fmt.Sprintf("The service %s manages it, as its tag %s shows.", cmp.Or(found[1:]...), key),
			}
		}
	}
	for _, verdict := range verdicts {
		if verdict.objectType != objectType {
			continue
		}
		var subject any = values
		if verdict.argument != "" {
			subject = values[verdict.argument]
		}
		if text, _ := json.Marshal(subject); verdict.value.Match(text) {
			return &cloud.Exclusion{Reason: cmp.Or(verdict.reason, ownDefault), Hidden: verdict.reason == ""}
		}
	}
	return nil
}

// defaults are the values that AWS gives an argument, where the provider's schema does not know them. A common name
// comes after its type and a dot, or after the dot alone within a block.
var defaults = map[string]string{
	"bucket_namespace": "global", "connectivity_type": "public", "data_type": "text",
	"domain": "vpc", "encryption_type": "AES256", "http_endpoint": "enabled",
	"http_put_response_hop_limit": "1", "instance_initiated_shutdown_behavior": "stop",
	"instance_metadata_tags":            "disabled",
	"kms_data_key_reuse_period_seconds": "300", "log_group_class": "STANDARD",
	"private_dns_hostname_type_on_launch": "ip-name",
	"public_ipv4_pool":                    "amazon", "tenancy": "default", "aws_ssm_parameter.tier": "Standard",
	"sqs_managed_sse_enabled": "true", "log_format": "Text",
	"availability_mode": "zonal", "capacity_reservation_preference": "open",
	"auto_recovery": "default", "hostname_type": "ip-name",
	"deduplication_scope": "queue", "fifo_throughput_limit": "perQueue", ".mode": "PassThrough",
	".size": "512", "transition_default_minimum_object_size": "all_storage_classes_128K",
}

// derived matches the arguments that can be set but seldom are, as AWS works them out from the others.
var derived = regexp.MustCompile(
	`^(arn|(code_sha256|source_code_hash)|network_(border_group|interface)|cpu_options|secondary_private_ip\w+|availability_zone_id|insecure_value)$`,
)

func isDefault(objectType, argument string, value any) bool {
	if argument == "ebs_block_device" {
		// A disk that outlives its instance is an object of its own, and the instance cannot list only the others.
		disks, _ := value.([]any)
		return slices.ContainsFunc(disks, func(disk any) bool { return cloud.Value(disk, "delete_on_termination") == false })
	}
	if argument != "policy" {
		wanted := cmp.Or(defaults[objectType+"."+argument], defaults[argument])
		return wanted != "" && fmt.Sprint(value) == wanted || derived.MatchString(argument)
	}
	var policy struct {
		ID        string
		Statement []struct{ Condition map[string]map[string]any }
	}
	if json.Unmarshal(fmt.Append(nil, value), &policy) != nil || len(policy.Statement) != 1 {
		return false
	}
	return policy.ID == "key-default-1" ||
		policy.ID == "__default_policy_ID" && policy.Statement[0].Condition["StringEquals"]["AWS:SourceOwner"] != nil
}

// spellings turn the SERVICE or SERVICE:KIND of an ARN into the provider's words, where those differ by more than
// punctuation.
var spellings = map[string]string{
	"ec2:elastic-ip": "eip", "ec2:volume": "ebs_volume",
	"ec2:dhcp-options": "vpc_dhcp_options", "ec2:vpc-flow-log": "flow_log",
	"elasticfilesystem": "efs", "elasticloadbalancing": "lb",
	"elasticloadbalancing:loadbalancer": "lb", "events": "cloudwatch_event",
	"events:event-bus": "cloudwatch_event_bus", "firehose": "kinesis_firehose", "logs": "cloudwatch", "states": "sfn",
	"cloudwatch:alarm": "cloudwatch_metric_alarm", "cognito-idp": "cognito", "es": "opensearch", "kafka": "msk",
	"rds": "db", "rds:db": "db_instance", "rds:cluster": "rds_cluster",
	"rds:pg": "db_parameter_group", "rds:og": "db_option_group",
	"rds:subgrp": "db_subnet_group", "rds:cluster-pg": "rds_cluster_parameter_group", "route53:hostedzone": "route53_zone",
	"s3:": "s3_bucket", "sns:": "sns_topic", "sqs:": "sqs_queue",
}

var (
	arnKind     = regexp.MustCompile(`^/?([\w-]+)[/:](.+)$`)
	punctuation = strings.NewReplacer("_", "", "-", "")
)

func guess(name string, types []string) (likely, ids []string) {
	parsed, err := arn.Parse(name)
	if err != nil || backups.MatchString(name) {
		return nil, nil
	}
	kind, id := "", parsed.Resource
	if found := arnKind.FindStringSubmatch(id); found != nil {
		kind, id = found[1], strings.TrimSuffix(found[2], ":*")
	}
	service := cmp.Or(spellings[parsed.Service], parsed.Service)
	names := []string{spellings[parsed.Service+":"+kind], service + kind}
	if service == "ec2" {
		names = append(names, kind)
	}
	for _, spelt := range names {
		wanted := "aws" + strings.ToLower(punctuation.Replace(spelt))
		likely = append(likely, slices.DeleteFunc(slices.Clone(types), func(known string) bool {
			return punctuation.Replace(known) != wanted
		})...)
	}
	if parsed.Service == "sqs" {
		id = fmt.Sprintf("https://sqs.%s.amazonaws.com/%s/%s", parsed.Region, parsed.AccountID, id)
	}
	return slices.Compact(likely), slices.Compact([]string{id, path.Base(id), name})
}
