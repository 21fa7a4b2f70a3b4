package sandbox

import (
	"context"
	"net/http"

	vaultiam "github.com/rigger/rigger/deploy/vault-iam"
)

// The ways to AWS credentials that ConnectAWS sets up. The first two are also the names of the IAM roles.
const (
	// ApplyRole is an assumed role that may change what the blueprints manage.
	ApplyRole = "rigger-apply"
	// PlanRole is an assumed role that may only read it.
	PlanRole = "rigger-plan"
	// UserRole makes an IAM user with ApplyRole's rights.
	UserRole = "rigger-user"
	// KVSecret is the path, in the KV v2 mount "secret", of an access_key and secret_key with ApplyRole's rights.
	KVSecret = "rigger/aws"
)

// ConnectAWS mounts the AWS secrets engine at "aws" and KV v2 at "secret", both backed by cloud.
func (v *Vault) ConnectAWS(ctx context.Context, cloud *AWS) error {
	err := v.write(ctx,
		vaultWrite{"sys/mounts/secret", fields{"type": "kv", "options": fields{"version": "2"}}},
		vaultWrite{"sys/mounts/aws", fields{"type": "aws"}},
		vaultWrite{"aws/config/root", fields{
			"access_key": cloud.vaultKey.AccessKeyID, "secret_key": cloud.vaultKey.SecretAccessKey,
			"iam_endpoint": cloud.Endpoint, "sts_endpoint": cloud.Endpoint, "region": homeRegion, "sts_region": homeRegion,
		}},
		cloud.assumed(ApplyRole), cloud.assumed(PlanRole),
		cloud.Production.assumed(ApplyRole), cloud.Production.assumed(PlanRole),
		vaultWrite{"aws/roles/" + UserRole, fields{
			"credential_type": "iam_user", "policy_document": motoDialect.Replace(vaultiam.ApplyPolicy),
		}},
	)
	if err != nil {
		return err
	}
	// A new KV v2 mount refuses writes while it sets itself up.
	secret := fields{"data": fields{
		"access_key": cloud.staticKey.AccessKeyID, "secret_key": cloud.staticKey.SecretAccessKey,
	}}
	return eventually(ctx, func(ctx context.Context) error {
		return v.Call(ctx, http.MethodPost, "secret/data/"+KVSecret, secret, nil)
	})
}

// AddRole makes a further IAM role with a policy, and a role of the same name in the engine of ConnectAWS.
func (v *Vault) AddRole(ctx context.Context, cloud *AWS, role, policy string) error {
	if err := cloud.addRole(ctx, role, policy); err != nil {
		return err
	}
	return v.write(ctx, cloud.assumed(role))
}

func (a *AWS) assumed(role string) vaultWrite {
	return vaultWrite{
		"aws/roles/" + a.vaultRole(role), fields{"credential_type": "assumed_role", "role_arns": a.roleARN(role)},
	}
}
