package identity

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type values = map[string]any

const account = "123456789012"

var home = Place{account, "us-east-1"}

// kind takes a type's arguments, with ! after those that are required and * after those of its identity.
func kind(arguments string) (t Type) {
	for _, argument := range strings.Fields(arguments) {
		name := strings.TrimRight(argument, "!*")
		t.Arguments = append(t.Arguments, name)
		if strings.Contains(argument, "!") {
			t.Required = append(t.Required, name)
		}
		if strings.Contains(argument, "*") {
			t.Identified, t.Identity = true, append(t.Identity, name)
		}
	}
	return t
}

var catalog = &Catalog{Secretive: []string{"aws_ssm_parameters_by_path"}, Types: map[string]Type{
	"aws_cloudwatch_log_group":     kind("name* tags"),
	"aws_db_parameter_group":       kind("name tags"),
	"aws_db_subnet_group":          kind("name* tags"),
	"aws_dynamodb_table":           kind("name!* tags"),
	"aws_elasticache_subnet_group": kind("name! tags"),
	"aws_glue_catalog_database":    kind("name! tags"),
	"aws_iam_access_key":           kind("user! id*"),
	"aws_iam_instance_profile":     kind("name* role tags"),
	"aws_iam_role":                 kind("name* tags"),
	"aws_iam_role_policy":          kind("name* role!* policy!"),
	"aws_iam_user":                 kind("name!* tags"),
	"aws_instance":                 kind("id* instance_type key_name tags"),
	"aws_key_pair":                 kind("key_name tags"),
	"aws_lightsail_domain":         kind("domain_name!"),
	"aws_s3_bucket":                kind("bucket* tags"),
	"aws_s3_bucket_policy":         kind("bucket!* policy!"),
	"aws_secretsmanager_secret":    kind("name tags"),
	"aws_sns_topic":                kind("name tags"),
	"aws_sqs_queue":                kind("name tags"),
	"aws_ssm_parameter":            kind("name!* tags"),
	"aws_widget":                   kind("name! tags"),
	"aws_widget_setting":           kind("widget_name! mode"),
	"aws_widget_switch":            kind("enabled"),
}}

func whole(objectType, id, arn string, more ...string) Object {
	o := Object{objectType, values{"id": id, "arn": arn, "tags": nil, "region": "us-east-1"}}
	for pair := range slices.Chunk(more, 2) {
		o.Values[pair[0]] = pair[1]
	}
	return o
}

var (
	bucket    = whole("aws_s3_bucket", "files", "arn:aws:s3:::files", "bucket", "files")
	role      = whole("aws_iam_role", "deploy", "arn:aws:iam::123456789012:role/rigger/deploy", "name", "deploy", "path", "/rigger/")
	user      = whole("aws_iam_user", "Kim", "arn:aws:iam::123456789012:user/Kim", "name", "Kim")
	table     = whole("aws_dynamodb_table", "orders", "arn:aws:dynamodb:us-east-1:123456789012:table/orders", "name", "orders")
	secret    = whole("aws_secretsmanager_secret", "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf", "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf", "name", "db")
	queue     = whole("aws_sqs_queue", "https://sqs.us-east-1.amazonaws.com/123456789012/jobs", "arn:aws:sqs:us-east-1:123456789012:jobs", "name", "jobs")
	logs      = whole("aws_cloudwatch_log_group", "/app", "arn:aws:logs:us-east-1:123456789012:log-group:/app", "name", "/app")
	parameter = whole("aws_ssm_parameter", "/a/key", "arn:aws:ssm:us-east-1:123456789012:parameter/a/key", "name", "/a/key")
	network   = whole("aws_vpc", "vpc-0000000a", "arn:aws:ec2:us-east-1:123456789012:vpc/vpc-0000000a", "default_security_group_id", "sg-0000000a")
	subnet    = whole("aws_subnet", "subnet-0000000b", "arn:aws:ec2:us-east-1:123456789012:subnet/subnet-0000000b", "vpc_id", "vpc-0000000c")
)

func named(objectType, argument, name string) Object {
	return whole(objectType, name, "arn:aws:x:us-east-1:123456789012:thing/"+name, argument, name)
}

func names(mentions []Mention, held Object) bool {
	return slices.ContainsFunc(held.Held(home), func(key Key) bool {
		return slices.ContainsFunc(mentions, func(m Mention) bool { return m.Names(held.Type, key) })
	})
}

func using(objectType, argument string, value any) []Mention {
	return catalog.Mentions(Object{objectType, values{argument: value}}, home)
}

func policy(resource string) []Mention {
	return using("aws_iam_role_policy", "policy", `{"Statement":[{"Resource":["`+resource+`"]}]}`)
}

func TestAnObjectIsFoundInEverySpelling(t *testing.T) {
	for i, test := range []struct {
		held     Object
		mentions []Mention
	}{
		{user, using("aws_iam_access_key", "user", "Kim")},
		{user, using("aws_iam_access_key", "user", " kim ")},
		{user, using("aws_iam_user_ssh_key", "username", "Kim")},
		{table, using("aws_dynamodb_table", "restore_source_name", "orders")},
		{named("aws_s3_bucket", "bucket", "files-c190f99b"), using("aws_s3_bucket_policy", "bucket", "files-c190f99b")},
		{whole("aws_sns_topic", "arn:aws:sns:us-east-1:123456789012:a", "arn:aws:sns:us-east-1:123456789012:a", "name", "a", "owner", account),
			catalog.Reads(Object{"aws_sns_topic", values{"name": "a"}}, home)},
		{whole("aws_glue_catalog_database", account+":a", "arn:aws:glue:us-east-1:123456789012:database/a", "name", "a", "catalog_id", account),
			using("aws_glue_catalog_table", "database_name", "a")},
		{role, using("aws_iam_policy_attachment", "roles", []any{"other", "deploy"})},
		{role, policy("arn:aws:iam::123456789012:role/deploy")},
		{role, policy("arn:aws:sts::123456789012:assumed-role/deploy/session")},
		{bucket, policy("arn:aws:s3:::files/reports/*")},
		{bucket, policy("arn:aws:s3:::files*")},
		{bucket, policy(`arn:aws:s3:::fil\u0065s`)},
		{bucket, using("aws_instance", "user_data", "#!/bin/sh\naws s3 cp s3://files/x .")},
		{bucket, using("aws_flow_thing", "target_bucket", "files")},
		{bucket, using("aws_s3_object_copy", "source", "files/report.csv")},
		{table, policy("arn:aws:dynamodb:*:*:table/orders/index/*")},
		{table, policy("arn:${AWS::Partition}:dynamodb:${AWS::Region}:123456789012:table/orders")},
		{table, using("aws_appautoscaling_target", "resource_id", "table/orders")},
		{secret, policy("arn:aws:secretsmanager:us-east-1:123456789012:secret:db-??????")},
		{secret, catalog.Reads(Object{"aws_secretsmanager_secret_version", values{"secret_id": "db"}}, home)},
		{queue, using("aws_sqs_queue_policy", "queue_url", "https://queue.amazonaws.com/123456789012/jobs")},
		{logs, policy("arn:aws:logs:us-east-1:123456789012:log-group:/app:*")},
		{parameter, catalog.Reads(Object{"aws_ssm_parameter", values{"name": "/a/key:3"}}, home)},
		{parameter, catalog.Results(Object{"aws_ssm_parameters_by_path", values{"arns": []any{parameter.Values["arn"]}}}, home)},
		{network, using("aws_security_group_rule", "security_group_id", "sg-0000000a")},
		{network, using("aws_sns_topic", "tags", values{"peer": "in vpc-0000000a."})},
		{named("aws_key_pair", "key_name", "ops"), using("aws_instance", "key_name", "ops")},
		{named("aws_iam_instance_profile", "name", "web"), using("aws_launch_template", "iam_instance_profile", []any{values{"name": "web"}})},
	} {
		assert.True(t, names(test.mentions, test.held), "case %d: %+v", i, test.mentions)
	}
}

func TestNoChoiceOfNameHoldsUpOthers(t *testing.T) {
	elsewhere := catalog.Mentions(Object{"aws_dynamodb_table_item", values{"table_name": "orders", "region": "eu-west-1"}}, home)
	for i, test := range []struct {
		held     Object
		mentions []Mention
	}{
		{named("aws_key_pair", "key_name", "t3.micro"), using("aws_instance", "instance_type", "t3.micro")},
		{named("aws_key_pair", "key_name", "ami-0000000a"), using("aws_instance", "ami", "ami-0000000a")},
		{named("aws_cloudwatch_log_group", "name", "deploy"), using("aws_iam_role_policy", "role", "deploy")},
		{named("aws_ssm_parameter", "name", "work_mem"), using("aws_db_parameter_group", "parameter", []any{values{"name": "work_mem"}})},
		{named("aws_glue_catalog_database", "name", "app"), using("aws_rds_cluster", "database_name", "app")},
		{named("aws_lightsail_domain", "domain_name", "vpc"), using("aws_eip", "domain", "vpc")},
		{named("aws_db_subnet_group", "name", "main"), using("aws_elasticache_cluster", "subnet_group_name", "main")},
		{user, using("aws_iam_role", "tags", values{"user": "Kim"})},
		{bucket, using("aws_s3_bucket", "bucket", "files")},
		{bucket, using("aws_s3_object", "source", "files/index.html")},
		{logs, policy("arn:aws:logs:us-east-1:123456789012:log-group:/app/other:*")},
		{table, policy("arn:aws:dynamodb:us-east-1:210987654321:table/orders")},
		{table, elsewhere},
		{whole("aws_cloudwatch_metric_alarm", "*", "arn:aws:cloudwatch:us-east-1:123456789012:alarm:*x", "alarm_name", "*x"),
			policy("arn:aws:cloudwatch:us-east-1:123456789012:alarm:other")},
		{whole("aws_security_group", "sg-0000000a", "arn:aws:ec2:us-east-1:123456789012:security-group/sg-0000000a", "name", "group"),
			policy("arn:aws:ec2:us-east-1:123456789012:security-group/sg-0000000b")},
		{subnet, using("aws_security_group", "vpc_id", "vpc-0000000c")},
		{subnet, catalog.Results(Object{"aws_subnets", values{"ids": []any{"subnet-0000000b"}}}, home)},
		{Object{"aws_sns_topic_policy", values{"id": "arn:aws:sns:us-east-1:123456789012:a", "arn": "arn:aws:sns:us-east-1:123456789012:a"}}, policy("arn:aws:sns:us-east-1:123456789012:a")},
		{Object{"aws_network_acl_setting", values{"id": "acl-0000000a", "network_acl_id": "acl-0000000a"}}, using("aws_network_acl_rule", "network_acl_id", "acl-0000000a")},
		{whole("aws_sns_topic", "", ""), using("aws_iam_access_key", "user", "")},
	} {
		assert.False(t, names(test.mentions, test.held), "case %d: %+v", i, test.mentions)
	}
}

func TestHowToAskForAPlannedObject(t *testing.T) {
	site := Site{Place: home, Partition: "aws", Table: Builtin}
	ask := func(objectType string, planned values, open ...string) any {
		lookup, ok := catalog.LookupFor(Object{objectType, planned}, open, site)
		switch {
		case !ok:
			return nil
		case lookup.Identity != nil:
			return lookup.Identity
		}
		return fmt.Sprint(lookup.ID, " guessed:", lookup.Guessed)
	}
	assert.Equal(t, values{"name": "a", "role": "b"}, ask("aws_iam_role_policy", values{"name": "a", "role": "b"}))
	assert.Equal(t, "arn:aws:sns:eu-west-1:123456789012:a guessed:false", ask("aws_sns_topic", values{"name": "a", "region": "eu-west-1"}))
	assert.Equal(t, "a guessed:true", ask("aws_widget", values{"name": "a"}))
	assert.Equal(t, "a guessed:true", ask("aws_widget_setting", values{"widget_name": "a"}))
	assert.Nil(t, ask("aws_instance", values{"instance_type": "t3.micro"}))
	assert.Nil(t, ask("aws_iam_role_policy", values{"name": "a", "role": nil}, "role"))
	assert.Nil(t, ask("aws_sns_topic", values{"name": "a"}, "region"))

	unsure := slices.DeleteFunc([]string{"aws_instance", "aws_sns_topic", "aws_iam_role", "aws_widget", "aws_widget_setting", "aws_widget_switch"},
		func(objectType string) bool { return !catalog.Unsure(objectType, site.Table) })
	assert.Equal(t, []string{"aws_widget", "aws_widget_switch"}, unsure)
}

func TestAnObjectPrecludesOnlyWhatWouldHaveItsID(t *testing.T) {
	part := Object{"aws_widget_part", values{"id": "a:left", "name": "left", "widget": "a"}}
	assert.True(t, part.Precludes(Object{part.Type, values{"name": "left", "widget": "a"}}))
	assert.False(t, part.Precludes(Object{part.Type, values{"name": "left", "widget": "b"}}))
	group := whole("aws_security_group", "sg-0000000a", "arn:aws:ec2:us-east-1:123456789012:security-group/sg-0000000a", "name", "web")
	assert.False(t, group.Precludes(Object{group.Type, values{"name": "web"}}))
}

func TestAnyNameIsFoundByItsARNAndMeansNothingElsewhere(t *testing.T) {
	random := rand.New(rand.NewPCG(25, 10))
	pieces := []string{"a", "Orders", "t3.micro", "-", "_", ".", "sg-0000000a", "us-east-1", "table", "0"}
	for range 2000 {
		name := "n"
		for range random.IntN(4) {
			name += pieces[random.IntN(len(pieces))]
		}
		name += []string{"x", "-0000000a"}[random.IntN(2)]
		arn := "arn:aws:dynamodb:us-east-1:123456789012:table/" + name
		held := whole("aws_dynamodb_table", name, arn, "name", name)
		require.True(t, names(policy(arn+[]string{"", "/*", "/index/i"}[random.IntN(3)]), held), name)
		require.True(t, names(using("aws_dynamodb_table_item", "table_name", name), held), name)
		require.False(t, names(policy(arn+"y"), held), name)
		require.False(t, names(using("aws_instance", "user_data", name), held), name)
	}
}
