package aws

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/rigger/rigger/internal/resource"
)

// standardDiskKey is AWS's own key, which needs no right.
const standardDiskKey = "alias/aws/ebs"

// Use is some actions on one object, with the condition keys that AWS would supply.
type Use struct {
	Actions []string
	ARN     string
	Context map[string]string
	// Region is where the calls would go, if not to the client's.
	Region string
}

// Principal returns the IAM role or user behind the credentials. A session's ARN lacks its role's path, so this does
// too.
func (c *Client) Principal(ctx context.Context) (arn.ARN, error) {
	identity, err := sts.NewFromConfig(c.sdk).GetCallerIdentity(ctx, nil)
	if err != nil {
		return arn.ARN{}, explain(ctx, err)
	}
	principal, err := arn.Parse(aws.ToString(identity.Arn))
	session, ok := strings.CutPrefix(principal.Resource, "assumed-role/")
	if ok {
		role, _, _ := strings.Cut(session, "/")
		principal.Service, principal.Resource = "iam", "role/"+role
	}
	return principal, err
}

var errOrganization = resource.Errorf(CodeRefused, "IAM's simulator cannot see past a policy of the organization.")

// Denied returns the actions that IAM's simulator refuses a principal. It performs none of them.
func (c *Client) Denied(ctx context.Context, principal arn.ARN, use Use) (denied []string, err error) {
	input := &iam.SimulatePrincipalPolicyInput{
		PolicySourceArn: new(principal.String()), ActionNames: use.Actions, ResourceArns: []string{use.ARN},
	}
	// Told of no region, the simulator denies whatever a policy limits to some.
	facts := map[string]string{"aws:RequestedRegion": cmp.Or(use.Region, c.sdk.Region)}
	maps.Copy(facts, use.Context)
	for key, value := range facts {
		entry := iamtypes.ContextEntry{
			ContextKeyName: &key, ContextKeyValues: []string{value}, ContextKeyType: iamtypes.ContextKeyTypeEnumString,
		}
		if value == "true" {
			entry.ContextKeyType = iamtypes.ContextKeyTypeEnumBoolean
		}
		input.ContextEntries = append(input.ContextEntries, entry)
	}
	for pages := iam.NewSimulatePrincipalPolicyPaginator(iam.NewFromConfig(c.sdk), input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(ctx, err)
		}
		for _, result := range page.EvaluationResults {
			// It cannot evaluate the conditions of an organization's policy, and denies what they cover.
			if result.OrganizationsDecisionDetail != nil && !result.OrganizationsDecisionDetail.AllowedByOrganizations {
				return nil, errOrganization
			}
			if result.EvalDecision != iamtypes.PolicyEvaluationDecisionTypeAllowed {
				denied = append(denied, aws.ToString(result.EvalActionName))
			}
		}
	}
	return denied, nil
}

// CustomerDiskKeys returns the customer-managed keys that encrypt new disks in the region, or the root disks of
// Rigger's instances.
func (c *Client) CustomerDiskKeys(ctx context.Context) ([]string, error) {
	preset, err := c.ec2.GetEbsDefaultKmsKeyId(ctx, nil)
	if err != nil {
		return nil, explain(ctx, err)
	}
	var instances []types.Instance
	input := &ec2.DescribeInstancesInput{
		Filters: []types.Filter{filter("tag-key", resource.TagID)}, MaxResults: new(pageSize),
	}
	for pages := ec2.NewDescribeInstancesPaginator(c.ec2, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(ctx, err)
		}
		for _, reservation := range page.Reservations {
			instances = append(instances, reservation.Instances...)
		}
	}
	disks, err := c.rootDisks(ctx, instances)
	if err != nil {
		return nil, explain(ctx, err)
	}

	keys := map[string]bool{c.keyARN(ctx, aws.ToString(preset.KmsKeyId)): true}
	for _, disk := range disks {
		if disk != nil {
			keys[aws.ToString(disk.KmsKeyId)] = true
		}
	}
	delete(keys, "")
	delete(keys, c.keyARN(ctx, standardDiskKey))
	return slices.Sorted(maps.Keys(keys)), nil
}

// keyARN resolves an alias. A key that cannot be described, such as another account's, keeps the name it has.
func (c *Client) keyARN(ctx context.Context, name string) string {
	described, err := kms.NewFromConfig(c.sdk).DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: &name})
	if err != nil || described.KeyMetadata == nil {
		return name
	}
	return aws.ToString(described.KeyMetadata.Arn)
}
