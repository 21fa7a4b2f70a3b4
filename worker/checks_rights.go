package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/cloud"
	"github.com/rigger/rigger/worker/internal/credentials"
)

const (
	reapplyHint = "Apply deploy/vault-iam again, or copy the rights from its policies/iam-apply.json. All else works without them."
	keysHint    = "Add each such key to ebs_key_arns in deploy/vault-iam, unless the key's own policy admits the role."
)

// right is something that a role can do without, at the cost of one feature.
type right struct {
	cloud.Use
	// purpose completes "which".
	purpose, hint string
}

func optionalRights(principal arn.ARN) []right {
	return []right{
		{cloud.Use{
			Actions: []string{"s3:DeleteObject", "s3:DeleteObjectVersion"}, ARN: "arn:" + principal.Partition + ":s3:::any-bucket/any-object",
			Context: map[string]string{"aws:ResourceAccount": principal.AccountID, "aws:PrincipalAccount": principal.AccountID},
		}, "force_destroy needs to empty a bucket", reapplyHint},
		{cloud.Use{
			Actions: []string{"ec2:AssociateAddress", "ec2:DisassociateAddress", "ec2:AssignIpv6Addresses", "ec2:UnassignIpv6Addresses", "ec2:DetachNetworkInterface"},
			ARN:     "*",
		}, "a revert needs to undo a change to an instance's addresses or network interfaces", reapplyHint},
	}
}

func diskKeyRight(key, region string) right {
	return right{cloud.Use{
		Actions: []string{"kms:CreateGrant", "kms:Decrypt", "kms:GenerateDataKeyWithoutPlaintext", "kms:ReEncryptFrom", "kms:ReEncryptTo"}, ARN: key,
		Context: map[string]string{"kms:ViaService": "ec2." + region + ".amazonaws.com", "kms:GrantIsForAWSResource": "true"},
	}, "an instance needs to launch or start with a disk under the key " + key, keysHint}
}

// shortfalls gathers the lines of one warning, and says each once.
type shortfalls struct{ lines, hints []string }

func (s *shortfalls) add(hint, format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !slices.Contains(s.lines, line) {
		s.lines = append(s.lines, line)
	}
	if !slices.Contains(s.hints, hint) {
		s.hints = append(s.hints, hint)
	}
}

// checkRights warns of each optional right that the client's role lacks, or that cannot be checked. It only reads.
func checkRights(ctx context.Context, client *cloud.Client, regions []string) error {
	principal, err := client.Principal(ctx)
	if err != nil {
		return err
	}
	var found shortfalls
	rights := append(optionalRights(principal), diskKeyRights(ctx, client, regions, &found)...)
	for _, right := range rights {
		denied, err := client.Denied(ctx, principal, right.Use)
		if err != nil {
			found.add(right.hint, "Cannot tell whether the role has %s, which %s: %s", strings.Join(right.Actions, ", "), right.purpose,
				whyUnknown(err, "iam:SimulatePrincipalPolicy"))
		} else if len(denied) > 0 {
			found.add(right.hint, "The role lacks %s, which %s.", strings.Join(denied, ", "), right.purpose)
		}
	}
	if len(found.lines) == 0 {
		return nil
	}
	return &probe.Warning{Message: strings.Join(found.lines, "\n"), Hint: strings.Join(found.hints, "\n")}
}

// diskKeyRights returns the rights that the regions' keys call for, and notes each region that does not tell.
func diskKeyRights(ctx context.Context, client *cloud.Client, regions []string, found *shortfalls) (rights []right) {
	for _, region := range regions {
		if rejection, ok := errors.AsType[*resource.Error](credentials.CheckRegion(ctx, client, region)); ok {
			found.add(rejection.Hint, "%s", rejection.Message)
			continue
		}
		keys, err := client.In(region).CustomerDiskKeys(ctx)
		if err != nil {
			found.add(reapplyHint, "Cannot tell whether disks use a customer-managed key, which needs ebs_key_arns in deploy/vault-iam: %s",
				whyUnknown(err, "ec2:GetEbsDefaultKmsKeyId"))
		}
		for _, key := range keys {
			rights = append(rights, diskKeyRight(key, region))
		}
	}
	return rights
}

func whyUnknown(err error, action string) string {
	known, ok := errors.AsType[*resource.Error](err)
	switch {
	case !ok:
		return err.Error()
	case known.Code == cloud.CodeDenied:
		return "the role lacks " + action + "."
	default:
		return known.Message
	}
}
