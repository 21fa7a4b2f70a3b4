package sandbox_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

const (
	accountIAM      = "arn:aws:iam::" + sandbox.AccountID
	serviceBoundary = accountIAM + ":policy/rigger-service-boundary"
)

func trusting(principal string) *string {
	return new(`{"Version": "2012-10-17",
		"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "` + principal + `"}}]}`)
}

func newRole(path, name, boundary string) *iam.CreateRoleInput {
	role := &iam.CreateRoleInput{Path: &path, RoleName: &name, AssumeRolePolicyDocument: trusting(accountIAM + ":root")}
	if boundary != "" {
		role.PermissionsBoundary = &boundary
	}
	return role
}

// actingAs returns a client with the rights of one of Rigger's roles, which it has the administrator copy and assume.
func actingAs(t *testing.T, cloud *sandbox.AWS, role string) *iam.Client {
	t.Helper()
	sdk, twin := cloud.SDK("us-east-1"), "twin-of-"+role
	administrator := iam.NewFromConfig(sdk)
	_, err := administrator.CreateRole(t.Context(), &iam.CreateRoleInput{
		RoleName: &twin, AssumeRolePolicyDocument: trusting(accountIAM + ":user/administrator"),
	})
	require.NoError(t, err)
	policy, err := administrator.GetRolePolicy(t.Context(),
		&iam.GetRolePolicyInput{RoleName: &role, PolicyName: new("rigger-service-roles")})
	require.NoError(t, err)
	document, err := url.PathUnescape(*policy.PolicyDocument)
	require.NoError(t, err)
	_, err = administrator.PutRolePolicy(t.Context(),
		&iam.PutRolePolicyInput{RoleName: &twin, PolicyName: policy.PolicyName, PolicyDocument: &document})
	require.NoError(t, err)
	sdk.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(sdk), accountIAM+":role/"+twin))
	return iam.NewFromConfig(sdk)
}

func TestARunChangesOnlyRolesWithThePathAndTheBoundary(t *testing.T) {
	ctx, cloud := t.Context(), sandboxtest.SharedAWS(t)
	administrator := iam.NewFromConfig(cloud.SDK("us-east-1"))
	apply, plan := actingAs(t, cloud, sandbox.ApplyRole), actingAs(t, cloud, sandbox.PlanRole)
	grant := func(role string) error {
		_, err := apply.PutRolePolicy(ctx, &iam.PutRolePolicyInput{
			RoleName: &role, PolicyName: new("more"),
			PolicyDocument: new(`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}`),
		})
		return err
	}

	_, err := plan.GetRole(ctx, &iam.GetRoleInput{RoleName: new("bounded")})
	require.ErrorContains(t, err, "NoSuchEntity")
	_, err = plan.CreateRole(ctx, newRole("/rigger/", "bounded", serviceBoundary))
	require.ErrorContains(t, err, "AccessDenied")
	_, err = apply.CreateRole(ctx, newRole("/rigger/", "bounded", serviceBoundary))
	require.NoError(t, err)
	require.NoError(t, grant("bounded"))
	_, err = apply.DeleteRolePermissionsBoundary(ctx, &iam.DeleteRolePermissionsBoundaryInput{RoleName: new("bounded")})
	require.ErrorContains(t, err, "AccessDenied")

	for _, role := range []*iam.CreateRoleInput{
		newRole("/rigger/", "unbounded", ""),
		newRole("/rigger/", "loosely-bounded", "arn:aws:iam::aws:policy/AdministratorAccess"),
		newRole("/", "elsewhere", serviceBoundary),
	} {
		_, err = apply.CreateRole(ctx, role)
		require.ErrorContains(t, err, "AccessDenied", *role.RoleName)
		_, err = administrator.CreateRole(ctx, role)
		require.NoError(t, err)
		require.ErrorContains(t, grant(*role.RoleName), "AccessDenied", *role.RoleName)
	}
}

func TestARoleIsRefusedAsIAMRefusesIt(t *testing.T) {
	administrator := iam.NewFromConfig(sandboxtest.SharedAWS(t).SDK("us-east-1"))
	withTrust := func(principal string) *iam.CreateRoleInput {
		return &iam.CreateRoleInput{RoleName: new("trusting"), AssumeRolePolicyDocument: trusting(principal)}
	}
	for code, role := range map[string]*iam.CreateRoleInput{
		"NoSuchEntity":            newRole("/", "lost", accountIAM+":policy/absent"),
		"ValidationError":         newRole("/", strings.Repeat("a", 65), ""),
		"MalformedPolicyDocument": withTrust(accountIAM + ":role/absent"),
		"LimitExceeded":           withTrust(strings.Repeat("1", 2048)),
	} {
		_, err := administrator.CreateRole(t.Context(), role)
		require.ErrorContains(t, err, code)
	}
}
