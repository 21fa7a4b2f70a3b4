package resource

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATypeHoldsDataUnlessItIsKnownNotTo(t *testing.T) {
	for _, objectType := range []string{
		"aws_dynamodb_table", "aws_ebs_volume", "aws_kms_key", "aws_db_instance", "aws_instance", "aws_s3_bucket", "aws_sqs_queue",
		"aws_ssm_parameter", "aws_cloudwatch_log_group", "aws_iam_access_key", "aws_type_of_next_year", "google_compute_disk",
		"postgresql_database", "random_password", "tls_private_key",
	} {
		require.True(t, HoldsData(objectType), objectType)
	}
	for _, objectType := range []string{
		"aws_vpc", "aws_subnet", "aws_security_group", "aws_vpc_security_group_ingress_rule", "aws_sns_topic",
		"aws_iam_role_policy_attachment", "aws_db_subnet_group", "google_compute_network", "random_id",
	} {
		require.False(t, HoldsData(objectType), objectType)
	}
}
