package aws

import "github.com/aws/aws-sdk-go-v2/aws/arn"

const (
	// ReapplyHint says how a role gets the rights of the shipped policy.
	ReapplyHint = "Apply deploy/vault-iam again, or copy the rights from its policies/iam-apply.json. " +
		"All else works without them."
	keysHint = "Add each such key to ebs_key_arns in deploy/vault-iam, unless the key's own policy admits the role."
)

// Right is something that a role can do without, at the cost of one feature.
type Right struct {
	Use
	// Purpose completes "which".
	Purpose, Hint string
}

// OptionalRights lists the rights that any role may lack.
func OptionalRights(principal arn.ARN) []Right {
	return []Right{
		{Use{
			Actions: []string{"s3:DeleteObject", "s3:DeleteObjectVersion"},
			ARN:     "arn:" + principal.Partition + ":s3:::any-bucket/any-object",
			Context: map[string]string{
				"aws:ResourceAccount": principal.AccountID, "aws:PrincipalAccount": principal.AccountID,
			},
		}, "force_destroy needs to empty a bucket", ReapplyHint},
		{Use{
			Actions: []string{
				"ec2:AssociateAddress", "ec2:DisassociateAddress", "ec2:AssignIpv6Addresses",
				"ec2:UnassignIpv6Addresses", "ec2:DetachNetworkInterface",
			},
			ARN: "*",
		}, "a revert needs to undo a change to an instance's addresses or network interfaces", ReapplyHint},
	}
}

// DiskKeyRight is what a role needs of a customer-managed key that encrypts disks.
func DiskKeyRight(key, region string) Right {
	return Right{Use{
		Actions: []string{
			"kms:CreateGrant", "kms:Decrypt", "kms:GenerateDataKeyWithoutPlaintext", "kms:ReEncryptFrom", "kms:ReEncryptTo",
		},
		ARN: key,
		Context: map[string]string{
			"kms:ViaService": "ec2." + region + ".amazonaws.com", "kms:GrantIsForAWSResource": "true",
		},
		Region: region,
	}, "an instance needs to launch or start with a disk under the key " + key, keysHint}
}
