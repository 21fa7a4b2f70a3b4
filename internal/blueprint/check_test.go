package blueprint_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	provisioner = "resource \"terraform_data\" \"a\" {\n provisioner \"local-exec\" {}\n}\n"
	external    = "data \"external\" \"a\" {}\n"
)

func TestCheckRefuses(t *testing.T) {
	for module, want := range map[string]string{
		provisioner:                              "line 2: A provisioner runs a program",
		external:                                 "line 1: An external data source",
		"check \"a\" {\n" + external + "}":       "line 2: An external data source",
		"removed {\n provisioner \"file\" {}\n}": "line 2: A provisioner",
		`provider "aws" { profile = "root" }`:    "Remove profile",
		"provider \"aws\" {\n assume_role {}\n endpoints {}\n}":                            "Remove assume_role, endpoints",
		"provider \"aws\" {\n dynamic \"ignore_tags\" {}\n}":                               "Remove dynamic",
		"terraform {\n required_providers {\n own = { source = \"hashicorp/aws\" }\n }\n}": "only under the name aws",
		"terraform {\n backend \"s3\" {}\n}":                                               "line 2: Rigger keeps the state",
		"terraform {\n cloud {}\n}":                                                        "Rigger keeps the state",
		`module "a" { source = "acme/vpc/aws" }`:                                           "outside the blueprint",
		`module "a" { source = "./x/../../up" }`:                                           "outside the blueprint",
		`module "a" { source = "./child" }`:                                                "module/child/main.tf, line 2: A provisioner",
		`variable "protected" { type = string }`:                                           "Rigger sets the variable",
	} {
		b := load(t, smallManifest, module, "module/child/main.tf", provisioner)
		require.ErrorContains(t, b.Check().Err(), want)
	}
	for _, file := range []string{"a.tf.json", "main.tofu", "a_override.tf", "a.auto.tfvars", "terraform.tfvars", "rigger_provider.tf"} {
		require.ErrorContains(t, load(t, smallManifest, "", "module/"+file, "").Check().Err(), file)
	}

	allowed := smallManifest + "allow: {provisioners: true, external_data_sources: true}\n"
	require.Empty(t, load(t, allowed, provisioner+external).Check())
}

func TestCheckWarns(t *testing.T) {
	for module, want := range map[string]string{
		`resource "aws_sns_topic_subscription" "a" {}`: "may need a person, for: aws_sns_topic_subscription",
		`provider "aws" { region = "us-west-1" }`:      "takes the place of us-west-1",
	} {
		findings := load(t, smallManifest, module).Check()
		require.NoError(t, findings.Err())
		require.NotEmpty(t, findings, module)
		require.Contains(t, findings[0].Message, want)
	}
}

func TestAValidationThatGoCannotEvaluateIsLeftToThePlan(t *testing.T) {
	b := load(t, smallManifest, `variable "a" {
  validation {
    condition     = can(yamldecode(var.a))
    error_message = "Not YAML."
  }
}`)
	require.Contains(t, b.Check()[0].Message, "line 2: This validation of a calls yamldecode")
	_, err := b.Validate(inputs{"a": "b"})
	require.NoError(t, err)
}

func TestIdentify(t *testing.T) {
	b := load(t, smallManifest+`
recover:
  aws_dynamodb_table: {service: dynamodb, resource_type: table}
  aws_s3_bucket: {service: s3, import_id: ARN}
repeatable: [aws_dynamodb_table_item]
`, `
resource "aws_dynamodb_table" "a" {}
resource "aws_dynamodb_table_item" "a" {}
resource "aws_s3_bucket" "a" {}
resource "aws_vpc_security_group_egress_rule" "a" {}
`)
	require.Empty(t, b.Check())
	for arn, want := range map[string][2]string{
		"arn:aws:dynamodb:us-east-1:1:table/orders":         {"aws_dynamodb_table", "orders"},
		"arn:aws:s3:::logs":                                 {"aws_s3_bucket", "arn:aws:s3:::logs"},
		"arn:aws-cn:ec2:cn-north-1:1:instance/i-1":          {"aws_instance", "i-1"},
		"arn:aws:ec2:us-east-1:1:security-group-rule/sgr-1": {"aws_vpc_security_group_egress_rule", "sgr-1"},
		"arn:aws:logs:us-east-1:1:log-group:/app/web:*":     {"aws_cloudwatch_log_group", "/app/web"},
		"arn:aws:rds:us-east-1:1:db:main":                   {"aws_db_instance", "main"},
		"arn:aws:ec2:us-east-1:1:snapshot/snap-1":           {},
		"i-1": {},
	} {
		terraformType, id := b.Kinds().Identify(arn)
		require.Equal(t, want, [2]string{terraformType, id}, arn)
	}
}
