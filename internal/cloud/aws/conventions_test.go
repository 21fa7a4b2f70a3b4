package aws

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnARNLeadsToItsType(t *testing.T) {
	types := []string{
		"aws_cloudwatch_log_group", "aws_db_instance", "aws_ec2_transit_gateway", "aws_instance", "aws_kinesis_stream", "aws_lb", "aws_lb_target_group",
		"aws_nat_gateway", "aws_s3_bucket", "aws_sfn_state_machine", "aws_sqs_queue",
	}
	for name, want := range map[string][2]string{
		"logs:eu-west-1:1:log-group:/shop/api:*":                {"aws_cloudwatch_log_group", "/shop/api"},
		"rds:eu-west-1:1:db:shop":                               {"aws_db_instance", "shop"},
		"ec2:eu-west-1:1:transit-gateway/tgw-1":                 {"aws_ec2_transit_gateway", "tgw-1"},
		"ec2:eu-west-1:1:natgateway/nat-1":                      {"aws_nat_gateway", "nat-1"},
		"kinesis:eu-west-1:1:stream/Clicks":                     {"aws_kinesis_stream", "Clicks"},
		"elasticloadbalancing:eu-west-1:1:targetgroup/web/1":    {"aws_lb_target_group", "arn:aws:elasticloadbalancing:eu-west-1:1:targetgroup/web/1"},
		"elasticloadbalancing:eu-west-1:1:loadbalancer/app/a/1": {"aws_lb", "arn:aws:elasticloadbalancing:eu-west-1:1:loadbalancer/app/a/1"},
		"states:eu-west-1:1:stateMachine:flow":                  {"aws_sfn_state_machine", "arn:aws:states:eu-west-1:1:stateMachine:flow"},
		"s3:::assets":                                           {"aws_s3_bucket", "assets"},
		"sqs:eu-west-1:1:Orders":                                {"aws_sqs_queue", "https://sqs.eu-west-1.amazonaws.com/1/Orders"},
	} {
		likely, ids := guess("arn:aws:"+name, types)
		require.Equal(t, want[:1], likely, name)
		require.Contains(t, ids, want[1])
	}
	likely, _ := guess("arn:aws:lightsail:eu-west-1:1:instance/a", types)
	require.Empty(t, likely)
}

func TestOnlyAnUntouchedPolicyIsADefault(t *testing.T) {
	require.True(t, isDefault("", "policy", `{"Id": "key-default-1", "Statement": [{}]}`))
	require.False(t, isDefault("", "policy", `{"Id": "key-default-1", "Statement": [{}, {}]}`))
	require.False(t, isDefault("", "policy", `{"Id": "__default_policy_ID", "Statement": [{"Principal": "*"}]}`))
}

func TestTheBoundaryOfServiceRolesIsNeverOfferedForAdoption(t *testing.T) {
	require.True(t, judge("aws_iam_policy", map[string]any{"name": "rigger-service-boundary"}, nil).Hidden)
	require.Nil(t, judge("aws_iam_policy", map[string]any{"name": "rigger-readers"}, nil))
}
