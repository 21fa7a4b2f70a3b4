package vaultiam_test

import (
	"encoding/json"
	"net/url"
	"os"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/stretchr/testify/require"

	vaultiam "github.com/rigger/rigger/deploy/vault-iam"
	"github.com/rigger/rigger/sandbox"
)

const (
	boundary        = "arn:aws:iam::123456789012:policy/developer-boundary"
	serviceBoundary = "arn:aws:iam::123456789012:policy/rigger-service-boundary"
	// lookalike is the ARN of a policy that iam_boundary_arn lets a run make.
	lookalike = "arn:aws:iam::123456789012:policy/rigger/x:policy/rigger-service-boundary"
)

func everyService(t *testing.T) string {
	text, err := os.ReadFile("policies/services.json")
	require.NoError(t, err)
	var services []vaultiam.Service
	require.NoError(t, json.Unmarshal(text, &services))
	var names []string
	for _, service := range services {
		if service.Write != nil {
			names = append(names, service.Name)
		}
	}
	list, err := json.Marshal(names)
	require.NoError(t, err)
	return "services=" + string(list)
}

func requireServicesAndBoundedIAM(t *testing.T, identities *iam.Client) {
	allowed := func(role, action, object, withBoundary string) bool {
		result, err := identities.SimulatePrincipalPolicy(t.Context(), &iam.SimulatePrincipalPolicyInput{
			PolicySourceArn: new("arn:aws:iam::123456789012:role/" + role), ActionNames: []string{action}, ResourceArns: []string{"arn:aws:iam::123456789012:" + object},
			ContextEntries: []types.ContextEntry{{ContextKeyName: new("iam:PermissionsBoundary"), ContextKeyValues: []string{withBoundary}, ContextKeyType: "string"}},
		})
		require.NoError(t, err)
		return result.EvaluationResults[0].EvalDecision == "allowed"
	}
	require.True(t, allowed(sandbox.ApplyRole, "sqs:CreateQueue", "any", "none"))
	require.False(t, allowed(sandbox.PlanRole, "sqs:CreateQueue", "any", "none"))
	require.True(t, allowed(sandbox.ApplyRole, "iam:CreateRole", "role/rigger/app", boundary))
	require.True(t, allowed(sandbox.ApplyRole, "iam:CreateRole", "role/rigger/app", serviceBoundary))
	require.False(t, allowed(sandbox.PlanRole, "iam:CreateRole", "role/rigger/app", serviceBoundary))
	for _, refused := range [][3]string{
		{"iam:CreateRole", "role/rigger/app", lookalike}, {"iam:CreateRole", "role/app", serviceBoundary},
		{"iam:PutRolePermissionsBoundary", "role/rigger/app", serviceBoundary},
		{"iam:CreatePolicyVersion", "policy/rigger-service-boundary", "none"},
		{"sts:AssumeRole", "role/rigger/app", serviceBoundary},
		{"iam:CreateRole", "role/rigger/app", "none"}, {"iam:PutRolePolicy", "role/rigger-apply", boundary},
		{"iam:DeleteRolePermissionsBoundary", "role/rigger/app", boundary}, {"iam:CreatePolicyVersion", "policy/developer-boundary", boundary},
	} {
		require.False(t, allowed(sandbox.ApplyRole, refused[0], refused[1], refused[2]), refused)
	}

	listed, err := identities.ListRolePolicies(t.Context(), &iam.ListRolePoliciesInput{RoleName: new(sandbox.ApplyRole)})
	require.NoError(t, err)
	size := 0
	for _, name := range listed.PolicyNames {
		policy, err := identities.GetRolePolicy(t.Context(), &iam.GetRolePolicyInput{RoleName: new(sandbox.ApplyRole), PolicyName: &name})
		require.NoError(t, err)
		text, _ := url.PathUnescape(*policy.PolicyDocument)
		compact, err := json.Marshal(json.RawMessage(text))
		require.NoError(t, err)
		size += len(compact)
	}
	require.Less(t, size, 10240, "IAM's limit on a role's inline policies together")
}

func TestEachTypeNeedsOneService(t *testing.T) {
	needs, unknown := vaultiam.Needs([]string{"aws_vpc_security_group_egress_rule", "aws_vpc", "aws_s3_bucket_acl", "aws_glue_job", "random_id"})
	var names []string
	for _, need := range needs {
		names = append(names, need.String())
	}
	require.Equal(t, []string{"instances (aws_vpc_security_group_egress_rule)", "vpc (aws_vpc)", "s3 (aws_s3_bucket_acl)"}, names)
	require.Equal(t, []string{"aws_glue_job"}, unknown)
}
