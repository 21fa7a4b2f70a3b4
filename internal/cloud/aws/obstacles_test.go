package aws

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
)

func TestProtectionIsKnownByTheProvidersNames(t *testing.T) {
	for _, c := range []struct {
		kind       string
		attributes map[string]any
		refused    bool
	}{
		{"aws_instance", map[string]any{"disable_api_termination": true}, true},
		{"aws_instance", map[string]any{"disable_api_stop": true, "force_destroy": false}, true},
		{"aws_instance", map[string]any{"disable_api_termination": true, "force_destroy": true}, false},
		{"aws_instance", map[string]any{"disable_api_termination": false}, false},
		{"aws_launch_template", map[string]any{"disable_api_termination": true}, false},
		{"aws_dynamodb_table", map[string]any{"deletion_protection_enabled": true}, true},
		{"aws_dynamodb_table", map[string]any{"deletion_protection_enabled": nil}, false},
		{"aws_db_instance", map[string]any{"deletion_protection": true}, true},
		{"aws_lb", map[string]any{"enable_deletion_protection": true}, true},
		{"aws_cognito_user_pool", map[string]any{"deletion_protection": "ACTIVE"}, true},
		{"aws_cognito_user_pool", map[string]any{"deletion_protection": "INACTIVE"}, false},
	} {
		require.Equal(t, c.refused, protectionObstacle(cloud.Existing{Type: c.kind, Attributes: c.attributes}) != nil, "%+v", c)
	}
}

func TestOnlyWhatAWSMakesInterfacesForLendsAGroup(t *testing.T) {
	uses := map[string]any{"vpc_config": []any{map[string]any{"security_group_ids": []any{"sg-1"}}}}
	require.True(t, lendsGroup(cloud.Existing{Type: "aws_lambda_function", Attributes: uses}, "sg-1"))
	require.False(t, lendsGroup(cloud.Existing{Type: "aws_lambda_function", Attributes: uses}, "sg-2"))
	require.False(t, lendsGroup(cloud.Existing{Type: "aws_instance", Attributes: uses}, "sg-1"))
}
