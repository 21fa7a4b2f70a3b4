package blueprint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// plannedIDs holds the import ids that follow from an object's arguments, as the AWS provider documents them. In
// {a|b} the first that is set counts. Beside the arguments there are {account} and {partition}.
var plannedIDs = map[string]string{
	"aws_cloudwatch_event_rule":         "{event_bus_name}/{name}",
	"aws_cloudwatch_log_group":          "{name}",
	"aws_cloudwatch_metric_alarm":       "{alarm_name}",
	"aws_db_instance":                   "{identifier}",
	"aws_db_option_group":               "{name}",
	"aws_db_parameter_group":            "{name}",
	"aws_db_subnet_group":               "{name}",
	"aws_dynamodb_table":                "{name}",
	"aws_ecr_lifecycle_policy":          "{repository}",
	"aws_ecr_repository":                "{name}",
	"aws_ecr_repository_policy":         "{repository}",
	"aws_elasticache_cluster":           "{cluster_id}",
	"aws_elasticache_replication_group": "{replication_group_id}",
	"aws_elasticache_subnet_group":      "{name}",
	"aws_iam_group":                     "{name}",
	"aws_iam_instance_profile":          "{name}",
	"aws_iam_policy":                    "arn:{partition}:iam::{account}:policy{path}{name}",
	"aws_iam_role":                      "{name}",
	"aws_iam_role_policy":               "{role}:{name}",
	"aws_iam_role_policy_attachment":    "{role}/{policy_arn}",
	"aws_iam_user":                      "{name}",
	"aws_iam_user_policy":               "{user}:{name}",
	"aws_iam_user_policy_attachment":    "{user}/{policy_arn}",
	"aws_key_pair":                      "{key_name}",
	"aws_kms_alias":                     "{name}",
	"aws_lambda_function":               "{function_name}",
	"aws_lambda_permission":             "{function_name}/{statement_id}",
	"aws_network_acl_rule":              "{network_acl_id}:{rule_number}:{protocol}:{egress}",
	"aws_rds_cluster":                   "{cluster_identifier}",
	"aws_rds_cluster_instance":          "{identifier}",
	"aws_redshift_subnet_group":         "{name}",
	"aws_route":                         "{route_table_id}_{destination_cidr_block|destination_ipv6_cidr_block|destination_prefix_list_id}",
	"aws_route53_record":                "{zone_id}_{name}_{type}",
	"aws_route_table_association":       "{subnet_id|gateway_id}/{route_table_id}",
	"aws_s3_bucket":                     "{bucket}",
	"aws_s3_object":                     "{bucket}/{key}",
	"aws_security_group_rule":           "{security_group_id}_{type}_{protocol}_{from_port}_{to_port}_{cidr_blocks|ipv6_cidr_blocks|prefix_list_ids|source_security_group_id}",
	"aws_sns_topic":                     "arn:{partition}:sns:{region}:{account}:{name}",
	"aws_sqs_queue":                     "https://sqs.{region}.amazonaws.com/{account}/{name}",
	"aws_ssm_parameter":                 "{name}",
	"aws_volume_attachment":             "{device_name}:{volume_id}:{instance_id}",
}

var (
	// settingOf matches the types that only set something on another object, so that a second create changes nothing.
	settingOf = regexp.MustCompile(`^aws_(s3_bucket_\w+|sqs_queue_\w*policy|dynamodb_(resource_policy|contributor_insights)|appautoscaling_(target|policy))$`)
	// stateOnly matches the types whose objects exist nowhere but in the state, or on the worker's disk.
	stateOnly = regexp.MustCompile(`^(random|tls|null|time|local|archive|terraform)_`)
	// taggedAtBirth matches the types of EC2 that get their tags in the call that creates them, and that EC2 lists by tag.
	taggedAtBirth = regexp.MustCompile(`^aws_(instance|ebs_volume|eip|vpc|subnet|route_table|(egress_only_)?internet_gateway|nat_gateway|network_(acl|interface)|` +
		`security_group|vpc_(security_group_(in|e)gress_rule|endpoint|dhcp_options|peering_connection)|(customer|vpn)_gateway|flow_log|launch_template)$`)
	idPart = regexp.MustCompile(`\{([\w|]+)\}`)
)

// StateOnly reports whether the objects of a type cannot outlast a state that lacks them.
func StateOnly(terraformType string) bool { return stateOnly.MatchString(terraformType) }

// CanRepeat reports whether creating an object of a type a second time does no harm.
func (r Recovery) CanRepeat(terraformType string) bool {
	return slices.Contains(r.Repeatable, terraformType) || StateOnly(terraformType) || settingOf.MatchString(terraformType) && terraformType != "aws_s3_bucket_object"
}

// FoundByTag reports whether an object of a type is sure to show among those that carry its resource's tag.
func (r Recovery) FoundByTag(terraformType string) bool {
	_, known := r.Rule(terraformType)
	return known || taggedAtBirth.MatchString(terraformType)
}

// Knows reports whether Rigger has a way to settle a create of a type whose result it never heard.
func (r Recovery) Knows(terraformType string) bool {
	return r.CanRepeat(terraformType) || r.FoundByTag(terraformType) || r.IDs[terraformType] != ""
}

// PlannedID returns the import id that a create with those arguments gives its object, or "" if they do not tell.
func (r Recovery) PlannedID(terraformType string, arguments map[string]any) string {
	whole := true
	id := idPart.ReplaceAllStringFunc(r.IDs[terraformType], func(part string) string {
		for name := range strings.SplitSeq(strings.Trim(part, "{}"), "|") {
			if text := idText(arguments[name]); text != "" {
				return text
			}
		}
		whole = false
		return ""
	})
	if !whole {
		return ""
	}
	return id
}

// ImportID is PlannedID for any blueprint.
func ImportID(terraformType string, arguments map[string]any) string {
	return Recovery{IDs: plannedIDs}.PlannedID(terraformType, arguments)
}

func idText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = idText(item)
		}
		return strings.Join(items, "_")
	}
	return fmt.Sprint(value)
}
