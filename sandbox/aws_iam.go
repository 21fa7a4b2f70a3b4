package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	vaultiam "github.com/rigger/rigger/deploy/vault-iam"
)

const (
	policyName = "rigger"

	administratorPolicy = `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}`
	// Vault needs IAM only for UserRole.
	vaultPolicy = `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": ["sts:AssumeRole", "iam:*"], "Resource": "*"}]}`
	trustPolicy = `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole",
		"Principal": {"AWS": "arn:aws:iam::` + AccountID + `:user/vault"}}]}`
)

// motoDialect rewords a policy for moto. It has its own names for two actions, matches neither an SSM parameter nor the
// subject of a simulation by ARN, and holds a deletion of several objects against their bucket's ARN.
var motoDialect = strings.NewReplacer(
	`"tag:GetResources"`, `"tagging:GetResources"`,
	`"s3:ListBucket"`, `"s3:ListBucket", "s3:HeadBucket"`,
	`"arn:*:ssm:*::parameter/aws/service/*"`, `"*"`,
	`"arn:*:iam::*:role/rigger-apply"`, `"*"`,
	`"arn:*:s3:::*/*"`, `"arn:*:s3:::*"`,
)

func (a *AWS) roleARN(role string) string { return "arn:aws:iam::" + a.id + ":role/" + role }

// RiggerKeys have the shipped rights of ApplyRole. A test gives them to Rigger's own code, and keeps the
// administrator's for setting up and looking.
func (a *AWS) RiggerKeys() aws.Credentials { return a.staticKey }

// SetRolePolicy replaces the rights of ApplyRole or PlanRole, for credentials already issued too.
func (a *AWS) SetRolePolicy(ctx context.Context, role, document string) error {
	document = motoDialect.Replace(document)
	_, err := iam.NewFromConfig(a.SDK(homeRegion)).PutRolePolicy(ctx,
		&iam.PutRolePolicyInput{RoleName: &role, PolicyName: aws.String(policyName), PolicyDocument: &document})
	return err
}

func (a *AWS) seedIAM(ctx context.Context) (err error) {
	// Until the account has a key of its own, only this header leads there.
	identities := iam.NewFromConfig(a.SDK(homeRegion),
		iam.WithAPIOptions(smithyhttp.SetHeaderValue("x-moto-account-id", a.id)))
	a.vaultKey, err = addUser(ctx, identities, "vault", vaultPolicy)
	if err != nil {
		return err
	}
	a.staticKey, err = addUser(ctx, identities, "rigger-static", vaultiam.ApplyPolicy)
	if err != nil {
		return err
	}
	administrator, err := addUser(ctx, identities, "administrator", administratorPolicy)
	if err != nil {
		return err
	}
	a.AccessKeyID, a.SecretAccessKey = administrator.AccessKeyID, administrator.SecretAccessKey

	for role, policy := range map[string]string{ApplyRole: vaultiam.ApplyPolicy, PlanRole: vaultiam.PlanPolicy} {
		if err := a.addRole(ctx, role, policy); err != nil {
			return err
		}
		if err := a.SetServices(ctx, role, vaultiam.ServiceActions(role == PlanRole)...); err != nil {
			return err
		}
	}
	return a.allowServiceRoles(ctx)
}

// allowServiceRoles does what service_roles does in deploy/vault-iam.
func (a *AWS) allowServiceRoles(ctx context.Context) error {
	identities := iam.NewFromConfig(a.SDK(homeRegion))
	_, err := identities.CreatePolicy(ctx, &iam.CreatePolicyInput{
		PolicyName: aws.String("rigger-service-boundary"), PolicyDocument: &vaultiam.ServiceBoundary,
	})
	policies := map[string]string{ApplyRole: vaultiam.ServiceRolesApplyPolicy, PlanRole: vaultiam.ServiceRolesPlanPolicy}
	for role, policy := range policies {
		_, refused := identities.PutRolePolicy(ctx, &iam.PutRolePolicyInput{
			RoleName: &role, PolicyName: aws.String(policyName + "-service-roles"),
			PolicyDocument: aws.String(strings.ReplaceAll(policy, "${iam}", "arn:aws:iam::"+a.id)),
		})
		err = errors.Join(err, refused)
	}
	return err
}

// SetServices replaces what a role may do beyond its shipped policy. At first that is all that deploy/vault-iam can
// opt into as services.
func (a *AWS) SetServices(ctx context.Context, role string, actions ...string) error {
	document, _ := json.Marshal(map[string]any{"Version": "2012-10-17", "Statement": []any{
		map[string]any{"Effect": "Allow", "Action": append([]string{"sts:GetCallerIdentity"}, actions...), "Resource": "*"},
	}})
	_, err := iam.NewFromConfig(a.SDK(homeRegion)).PutRolePolicy(ctx,
		&iam.PutRolePolicyInput{
			RoleName: &role, PolicyName: aws.String(policyName + "-services"), PolicyDocument: new(string(document)),
		})
	return err
}

// Widen lets the roles manage the common services whole, so that any module can be tried.
func (a *AWS) Widen(ctx context.Context) error {
	reads, writes := vaultiam.ServiceActions(true), vaultiam.ServiceActions(false)
	for _, service := range []string{
		"ec2", "s3", "dynamodb", "sqs", "sns", "ecr", "iam", "kms", "rds", "logs", "secretsmanager", "ssm", "lambda",
	} {
		reads, writes = append(reads, service+":Describe*", service+":Get*",
			service+":Head*", service+":List*"), append(writes, service+":*")
	}
	return errors.Join(a.SetServices(ctx, PlanRole, reads...), a.SetServices(ctx, ApplyRole, writes...))
}

// addRole makes a role that Vault may assume.
func (a *AWS) addRole(ctx context.Context, role, policy string) error {
	_, err := iam.NewFromConfig(a.SDK(homeRegion)).CreateRole(ctx, &iam.CreateRoleInput{
		RoleName: &role, AssumeRolePolicyDocument: aws.String(trustPolicy),
	})
	if err == nil {
		err = a.SetRolePolicy(ctx, role, policy)
	}
	if err != nil {
		return fmt.Errorf("creating the IAM role %s: %w", role, err)
	}
	return nil
}

func addUser(ctx context.Context, identities *iam.Client, name, policy string) (aws.Credentials, error) {
	policy = motoDialect.Replace(policy)
	if _, err := identities.CreateUser(ctx, &iam.CreateUserInput{UserName: &name}); err != nil {
		return aws.Credentials{}, err
	}
	_, err := identities.PutUserPolicy(ctx, &iam.PutUserPolicyInput{
		UserName: &name, PolicyName: aws.String(policyName), PolicyDocument: &policy,
	})
	if err != nil {
		return aws.Credentials{}, err
	}
	key, err := identities.CreateAccessKey(ctx, &iam.CreateAccessKeyInput{UserName: &name})
	if err != nil {
		return aws.Credentials{}, err
	}
	return aws.Credentials{AccessKeyID: *key.AccessKey.AccessKeyId, SecretAccessKey: *key.AccessKey.SecretAccessKey}, nil
}
