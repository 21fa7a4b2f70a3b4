package aws

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
)

// SetGroups puts an instance into just these security groups. It goes by the primary interface, because EC2 refuses
// to do it for an instance that has several.
func (c *Client) SetGroups(ctx context.Context, id string, groups []string) error {
	instance, err := c.describe(ctx, id)
	if err != nil {
		return err
	}
	primary, _ := interfacesOf(*instance)
	_, err = c.ec2.ModifyNetworkInterfaceAttribute(ctx,
		&ec2.ModifyNetworkInterfaceAttributeInput{NetworkInterfaceId: primary.NetworkInterfaceId, Groups: groups})
	return explain(ctx, err)
}

// SetAccess asks EC2 for the values in wanted, and deletes nothing: an address or an interface is only taken off. It
// can be repeated. Not everything can be put back, such as an address that was released, so look afterwards.
func (c *Client) SetAccess(ctx context.Context, id string, wanted resource.Access) error {
	instance, addresses, err := c.describeWithAddresses(ctx, id)
	if err != nil {
		return err
	}
	primary, further := interfacesOf(*instance)
	access := accessOf(*instance, addresses)
	differences := wanted.Differences(access)
	maps.Copy(access, wanted)
	for _, change := range differences {
		switch change.Path {
		case resource.ProfilePath:
			err = c.setProfile(ctx, id, change.Before)
		case resource.SourceCheckPath:
			_, err = c.ec2.ModifyInstanceAttribute(ctx, &ec2.ModifyInstanceAttributeInput{
				InstanceId: &id, SourceDestCheck: &types.AttributeBooleanValue{Value: new(change.Before == true)},
			})
		case resource.ElasticAddressesPath:
			err = c.setElastic(ctx, primary, addresses, texts(change.Before))
		case resource.PublicAddressPath:
			_, err = c.ec2.ModifyNetworkInterfaceAttribute(ctx, &ec2.ModifyNetworkInterfaceAttributeInput{
				NetworkInterfaceId: primary.NetworkInterfaceId, AssociatePublicIpAddress: new(change.Before == true),
			})
		case resource.IPv6AddressesPath:
			err = c.setIPv6(ctx, primary.NetworkInterfaceId, texts(change.After), texts(change.Before))
		case resource.InterfacesPath:
			err = c.detachOthers(ctx, further, texts(change.Before))
		}
		if err != nil {
			return explain(ctx, err)
		}
	}
	if !slices.ContainsFunc(differences, func(change resource.AttributeChange) bool {
		return strings.HasPrefix(change.Path, resource.MetadataPrefix)
	}) {
		return nil
	}
	return explain(ctx, c.setMetadata(ctx, id, access))
}

func (c *Client) setProfile(ctx context.Context, id string, wanted any) error {
	reply, err := c.ec2.DescribeIamInstanceProfileAssociations(ctx, &ec2.DescribeIamInstanceProfileAssociationsInput{
		Filters: []types.Filter{filter("instance-id", id)},
	})
	if err != nil {
		return err
	}
	for _, association := range reply.IamInstanceProfileAssociations {
		state := association.State
		if state != types.IamInstanceProfileAssociationStateAssociated &&
			state != types.IamInstanceProfileAssociationStateAssociating {
			continue
		}
		if _, err := c.ec2.DisassociateIamInstanceProfile(ctx,
			&ec2.DisassociateIamInstanceProfileInput{AssociationId: association.AssociationId}); err != nil {
			return err
		}
	}
	name, named := wanted.(string)
	if named {
		_, err = c.ec2.AssociateIamInstanceProfile(ctx, &ec2.AssociateIamInstanceProfileInput{
			InstanceId: &id, IamInstanceProfile: &types.IamInstanceProfileSpecification{Name: &name},
		})
	}
	return err
}

func (c *Client) setMetadata(ctx context.Context, id string, access resource.Access) error {
	text := func(path string) string { return fmt.Sprint(access[path]) }
	hops := exact.Float(access[hopsPath])
	input := &ec2.ModifyInstanceMetadataOptionsInput{
		InstanceId: &id, HttpEndpoint: types.InstanceMetadataEndpointState(text(endpointPath)),
	}
	// EC2 takes the other options only with the service on.
	if input.HttpEndpoint == types.InstanceMetadataEndpointStateEnabled {
		input.HttpTokens, input.HttpPutResponseHopLimit = types.HttpTokensState(text(tokensPath)), new(int32(hops))
		input.HttpProtocolIpv6 = types.InstanceMetadataProtocolState(text(ipv6EndpointPath))
		input.InstanceMetadataTags = types.InstanceMetadataTagsState(text(metadataTagsPath))
	}
	_, err := c.ec2.ModifyInstanceMetadataOptions(ctx, input)
	return err
}

func (c *Client) setElastic(
	ctx context.Context, primary types.InstanceNetworkInterface, addresses []types.Address, wanted []string,
) error {
	var kept bool
	for _, address := range addressesOn(primary, addresses) {
		if slices.Contains(wanted, aws.ToString(address.PublicIp)) {
			kept = true
		} else if _, err := c.ec2.DisassociateAddress(ctx,
			&ec2.DisassociateAddressInput{AssociationId: address.AssociationId}); err != nil {
			return err
		}
	}
	// A second address would displace the first, and one that now serves something else is not Rigger's to take.
	free := slices.IndexFunc(addresses, func(a types.Address) bool {
		return slices.Contains(wanted, aws.ToString(a.PublicIp)) && aws.ToString(a.AssociationId) == ""
	})
	if kept || free < 0 {
		return nil
	}
	_, err := c.ec2.AssociateAddress(ctx, &ec2.AssociateAddressInput{
		AllocationId: addresses[free].AllocationId, NetworkInterfaceId: primary.NetworkInterfaceId,
		AllowReassociation: new(false),
	})
	return err
}

func (c *Client) setIPv6(ctx context.Context, nic *string, actual, wanted []string) (err error) {
	surplus := without(actual, wanted)
	if len(surplus) > 0 {
		_, err = c.ec2.UnassignIpv6Addresses(ctx,
			&ec2.UnassignIpv6AddressesInput{NetworkInterfaceId: nic, Ipv6Addresses: surplus})
	}
	lacking := without(wanted, actual)
	if len(lacking) > 0 && err == nil {
		_, err = c.ec2.AssignIpv6Addresses(ctx,
			&ec2.AssignIpv6AddressesInput{NetworkInterfaceId: nic, Ipv6Addresses: lacking})
	}
	return err
}

// detachOthers detaches the interfaces that no entry of wanted begins with.
func (c *Client) detachOthers(ctx context.Context, attached []types.InstanceNetworkInterface, wanted []string) error {
	for _, nic := range attached {
		if slices.ContainsFunc(wanted, func(entry string) bool {
			return strings.HasPrefix(entry+" ", aws.ToString(nic.NetworkInterfaceId)+" ")
		}) {
			continue
		}
		if _, err := c.ec2.DetachNetworkInterface(ctx,
			&ec2.DetachNetworkInterfaceInput{AttachmentId: nic.Attachment.AttachmentId}); err != nil {
			return err
		}
	}
	return nil
}

func texts(value any) (found []string) {
	items, _ := value.([]any)
	for _, item := range items {
		found = append(found, fmt.Sprint(item))
	}
	return found
}

func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}
