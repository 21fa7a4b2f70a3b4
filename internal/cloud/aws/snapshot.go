package aws

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/rigger/rigger/internal/resource"
)

func instanceTraits(instance types.Instance, addresses []types.Address) map[string]any {
	var state types.InstanceStateName
	if instance.State != nil {
		state = instance.State.Name
	}
	return map[string]any{
		resource.PowerPath:       string(state),
		resource.AccessAttribute: accessOf(instance, addresses),
		"instance_type":          string(instance.InstanceType),
		"vpc_security_group_ids": each(instance.SecurityGroups, func(g types.GroupIdentifier) *string {
			return g.GroupId
		}),
	}
}

func groupTraits(group types.SecurityGroup) map[string]any {
	return map[string]any{"ingress": ruleTraits(group.IpPermissions), "egress": ruleTraits(group.IpPermissionsEgress)}
}

func ruleTraits(permissions []types.IpPermission) (rules []any) {
	for _, p := range permissions {
		rules = append(rules, map[string]any{
			"protocol": aws.ToString(p.IpProtocol), "from_port": aws.ToInt32(p.FromPort),
			"to_port":          aws.ToInt32(p.ToPort),
			"cidr_blocks":      each(p.IpRanges, func(r types.IpRange) *string { return r.CidrIp }),
			"ipv6_cidr_blocks": each(p.Ipv6Ranges, func(r types.Ipv6Range) *string { return r.CidrIpv6 }),
			"prefix_list_ids":  each(p.PrefixListIds, func(l types.PrefixListId) *string { return l.PrefixListId }),
			"security_groups":  each(p.UserIdGroupPairs, func(g types.UserIdGroupPair) *string { return g.GroupId }),
		})
	}
	return rules
}

func each[T any](items []T, text func(T) *string) (texts []any) {
	for _, item := range items {
		texts = append(texts, aws.ToString(text(item)))
	}
	return texts
}
