package cloud

import (
	"maps"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/rigger/rigger/internal/resource"
)

// Snapshot spells what a listing tells of the object as Terraform's state would.
func (o Object) Snapshot() resource.Snapshot {
	tags := map[string]any{}
	for key, value := range o.Tags {
		tags[key] = value
	}
	attributes := map[string]any{"id": o.ID, "arn": o.ARN, "tags_all": tags, resource.PowerPath: o.State}
	maps.Copy(attributes, o.traits)
	return resource.Snapshot{Type: o.Type, Attributes: attributes}
}

func instanceTraits(instance types.Instance, addresses []types.Address) map[string]any {
	return map[string]any{
		resource.AccessAttribute: accessOf(instance, addresses),
		"instance_type":          string(instance.InstanceType),
		"vpc_security_group_ids": each(instance.SecurityGroups, func(g types.GroupIdentifier) *string { return g.GroupId }),
	}
}

func groupTraits(group types.SecurityGroup) map[string]any {
	return map[string]any{"ingress": ruleTraits(group.IpPermissions), "egress": ruleTraits(group.IpPermissionsEgress)}
}

func ruleTraits(permissions []types.IpPermission) (rules []any) {
	for _, p := range permissions {
		rules = append(rules, map[string]any{
			"protocol": aws.ToString(p.IpProtocol), "from_port": aws.ToInt32(p.FromPort), "to_port": aws.ToInt32(p.ToPort),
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
