package aws

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// Codes of a type that does not fit. They are those of the same refusals when Terraform meets them.
const (
	// CodeUnsupportedType means that the zone does not offer the type. Next step: choose another.
	CodeUnsupportedType = "aws_unsupported_type"
	// CodeInvalidImage means that the image is missing, or of another architecture. Next step: choose another.
	CodeInvalidImage = "aws_invalid_image"
)

// Placing is an instance as a plan would have it. What is not known yet is empty.
type Placing struct {
	// ID is set for an instance that exists. It keeps its architecture, even if its image is long gone.
	ID                          string
	Type, Zone, SubnetID, Image string
}

// CheckChange holds an instance that is launched or resized against its zone and its image.
func (c *Client) CheckChange(ctx context.Context, change *tfjson.ResourceChange) (warning string, err error) {
	before, after := change.Change.Before, change.Change.After
	placing := Placing{
		Type: cloud.Text(after, "instance_type"), Image: cloud.Text(after, "ami"),
		Zone: cloud.Text(after, "availability_zone"), SubnetID: cloud.Text(after, "subnet_id"),
	}
	launched := slices.Contains(change.Change.Actions, tfjson.ActionCreate)
	if !launched {
		placing.ID = cloud.Text(before, "id")
	}
	if change.Type != "aws_instance" || placing.Type == "" ||
		!launched && placing.Type == cloud.Text(before, "instance_type") {
		return "", nil
	}
	if err = c.CheckFit(ctx, placing); resource.CodeOf(err) == CodeDenied {
		return fmt.Sprintf("Rigger could not check that %s fits the zone and the image. %s", placing.Type, err), nil
	}
	return "", err
}

// CheckFit refuses a type that the zone does not offer, or that cannot run the image. EC2 takes the first at a resize
// and refuses only the start; and it refuses the launch of a replacement when the original is already gone.
func (c *Client) CheckFit(ctx context.Context, p Placing) error {
	if err := c.checkOffered(ctx, p); err != nil {
		return err
	}
	architecture, err := c.architectureOf(ctx, p)
	if err != nil || architecture == "" {
		return err
	}
	reply, err := c.ec2.DescribeInstanceTypes(ctx,
		&ec2.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{types.InstanceType(p.Type)}})
	if err != nil {
		return explain(ctx, err)
	}
	for _, info := range reply.InstanceTypes {
		if info.ProcessorInfo != nil &&
			!slices.Contains(info.ProcessorInfo.SupportedArchitectures, types.ArchitectureType(architecture)) {
			return resource.Errorf(CodeInvalidImage, "The image %s is for %s, which %s cannot run.",
				p.Image, architecture, p.Type).
				WithHint("Choose a type for %s, or an image for the type. Another image replaces the instance.",
					architecture)
		}
	}
	return nil
}

func (c *Client) checkOffered(ctx context.Context, p Placing) error {
	if p.Zone == "" && p.SubnetID != "" {
		reply, err := c.ec2.DescribeSubnets(ctx,
			&ec2.DescribeSubnetsInput{Filters: []types.Filter{filter("subnet-id", p.SubnetID)}})
		if err != nil {
			return explain(ctx, err)
		}
		for _, subnet := range reply.Subnets {
			p.Zone = aws.ToString(subnet.AvailabilityZone)
		}
	}
	var zones []string
	input := &ec2.DescribeInstanceTypeOfferingsInput{
		LocationType: types.LocationTypeAvailabilityZone, Filters: []types.Filter{filter("instance-type", p.Type)},
	}
	for pages := ec2.NewDescribeInstanceTypeOfferingsPaginator(c.ec2, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return explain(ctx, err)
		}
		for _, offering := range page.InstanceTypeOfferings {
			zones = append(zones, aws.ToString(offering.Location))
		}
	}
	switch slices.Sort(zones); {
	case len(zones) == 0:
		return resource.Errorf(CodeUnsupportedType, "AWS does not offer %s in %s.", p.Type, c.sdk.Region).
			WithHint("Choose another instance type.")
	case p.Zone != "" && !slices.Contains(zones, p.Zone):
		return resource.Errorf(CodeUnsupportedType, "AWS does not offer %s in %s, only in %s.",
			p.Type, p.Zone, strings.Join(zones, ", ")).
			WithHint("Choose another instance type, or a subnet in one of those zones. " +
				"Another subnet replaces an instance.")
	}
	return nil
}

// architectureOf returns "" for an image that AWS does not list, which the launch then explains.
func (c *Client) architectureOf(ctx context.Context, p Placing) (string, error) {
	if p.ID != "" {
		instance, err := c.describe(ctx, p.ID)
		if err != nil {
			return "", err
		}
		return string(instance.Architecture), nil
	}
	if !strings.HasPrefix(p.Image, "ami-") {
		return "", nil
	}
	reply, err := c.ec2.DescribeImages(ctx,
		&ec2.DescribeImagesInput{Filters: []types.Filter{filter("image-id", p.Image)}, IncludeDeprecated: new(true)})
	if err != nil || len(reply.Images) == 0 {
		return "", explain(ctx, err)
	}
	return string(reply.Images[0].Architecture), nil
}
