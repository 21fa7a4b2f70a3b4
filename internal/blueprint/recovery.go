package blueprint

import (
	"maps"
	"slices"
	"strings"
)

// The parts of an ARN that can serve as Terraform's import id.
const (
	ImportARN = "arn"
	// ImportLastSegment is what follows the last slash or colon.
	ImportLastSegment = "last_segment"
	// ImportName is all that follows the resource type, for names that hold slashes.
	ImportName = "name"
)

var importForms = []string{ImportLastSegment, ImportName, ImportARN}

// RecoveryRule says how the objects of a taggable Terraform type are known by their ARN, and imported.
type RecoveryRule struct {
	Type string `yaml:"-"`
	// Service and ResourceType are as in arn:aws:SERVICE:region:account:RESOURCE_TYPE/id. A bucket's or a topic's ARN
	// has no resource type.
	Service      string `yaml:"service"`
	ResourceType string `yaml:"resource_type"`
	ImportID     string `yaml:"import_id"`
	// ID is the import id as the planned arguments give it, such as {role}:{name}.
	ID string `yaml:"id"`
}

// Recovery says what to do about each type after a run that may have created objects without recording them.
type Recovery struct {
	// Rules is in order of preference, for the types whose ARNs look alike.
	Rules []RecoveryRule
	// Repeatable lists types that carry no tags and are safe to create again, such as a bucket's settings.
	Repeatable []string
	// IDs holds, by type, the import id that an object has if a create made it.
	IDs map[string]string
}

// BuiltinRecovery returns what Rigger knows without a manifest.
func BuiltinRecovery() Recovery {
	return Recovery{
		IDs: plannedIDs(),
		Rules: []RecoveryRule{
			{"aws_instance", "ec2", "instance", ImportLastSegment, ""},
			{"aws_security_group", "ec2", "security-group", ImportLastSegment, ""},
			{"aws_vpc_security_group_ingress_rule", "ec2", "security-group-rule", ImportLastSegment, ""},
			{"aws_vpc_security_group_egress_rule", "ec2", "security-group-rule", ImportLastSegment, ""},
			{"aws_ebs_volume", "ec2", "volume", ImportLastSegment, ""},
			{"aws_eip", "ec2", "elastic-ip", ImportLastSegment, ""},
			{"aws_vpc", "ec2", "vpc", ImportLastSegment, ""},
			{"aws_subnet", "ec2", "subnet", ImportLastSegment, ""},
			{"aws_s3_bucket", "s3", "", ImportLastSegment, ""},
			{"aws_sns_topic", "sns", "", ImportARN, ""},
			{"aws_db_instance", "rds", "db", ImportLastSegment, ""},
			{"aws_lambda_function", "lambda", "function", ImportLastSegment, ""},
			{"aws_ecr_repository", "ecr", "repository", ImportName, ""},
			{"aws_cloudwatch_log_group", "logs", "log-group", ImportName, ""},
			{"aws_secretsmanager_secret", "secretsmanager", "secret", ImportARN, ""},
		},
		Repeatable: []string{
			"terraform_data",
			"aws_s3_bucket_cors_configuration",
			"aws_s3_bucket_lifecycle_configuration",
			"aws_s3_bucket_ownership_controls",
			"aws_s3_bucket_policy",
			"aws_s3_bucket_public_access_block",
			"aws_s3_bucket_server_side_encryption_configuration",
			"aws_s3_bucket_versioning",
			"aws_sns_topic_policy",
			"aws_default_network_acl",
			"aws_default_route_table",
			"aws_default_security_group",
			"aws_vpc_dhcp_options_association",
		},
	}
}

// Recovery returns the built-in table merged with the manifest's. The types that the module declares come first.
func (b *Blueprint) Recovery() Recovery {
	merged := BuiltinRecovery()
	merged.Repeatable = append(merged.Repeatable, b.Manifest.Repeatable...)
	var declared, others []RecoveryRule
	for _, name := range slices.Sorted(maps.Keys(b.Manifest.Recover)) {
		rule := b.Manifest.Recover[name]
		if rule.ID != "" {
			merged.IDs[name] = rule.ID
		}
		if rule.Service != "" {
			declared = append(declared, rule)
		}
	}
	types := b.ResourceTypes()
	for _, rule := range merged.Rules {
		switch {
		case b.Manifest.Recover[rule.Type].Service != "":
		case slices.Contains(types, rule.Type):
			declared = append(declared, rule)
		default:
			others = append(others, rule)
		}
	}
	merged.Rules = slices.Concat(declared, others)
	return merged
}

// Rule returns the rule for a Terraform type.
func (r Recovery) Rule(terraformType string) (RecoveryRule, bool) {
	i := slices.IndexFunc(r.Rules, func(rule RecoveryRule) bool { return rule.Type == terraformType })
	if i < 0 {
		return RecoveryRule{}, false
	}
	return r.Rules[i], true
}

// Identify returns the Terraform type and the import id of the object with that ARN.
func (r Recovery) Identify(arn string) (terraformType, importID string, ok bool) {
	fields := strings.SplitN(arn, ":", 6)
	if len(fields) != 6 || fields[0] != "arn" || fields[5] == "" {
		return "", "", false
	}
	service, resourceType, name := fields[2], "", fields[5]
	if i := strings.IndexAny(name, "/:"); i >= 0 {
		resourceType, name = name[:i], strings.TrimSuffix(name[i+1:], ":*")
	}
	for _, rule := range r.Rules {
		if rule.Service != service || rule.ResourceType != resourceType {
			continue
		}
		switch rule.ImportID {
		case ImportARN:
			return rule.Type, arn, true
		case ImportName:
			return rule.Type, name, true
		}
		return rule.Type, name[strings.LastIndexAny(name, "/:")+1:], true
	}
	return "", "", false
}
