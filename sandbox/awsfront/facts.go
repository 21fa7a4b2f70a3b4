package awsfront

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

type factKey struct{ region, kind, subject string }

// fact asks moto once for what never changes, so that the rules cost a launch no further call.
func (f *Front) fact(c call, kind, subject string, ask func() ([]string, error)) ([]string, error) {
	key := factKey{c.region, kind, subject}
	if known, ok := f.facts[key]; ok {
		return known, nil
	}
	answer, err := ask()
	if err == nil {
		f.facts[key] = answer
	}
	return answer, err
}

// zonesOf lists the zones that offer an instance type.
func (f *Front) zonesOf(c call, instanceType string) ([]string, error) {
	return f.fact(c, "zones", instanceType, func() (zones []string, _ error) {
		reply, err := f.compute.DescribeInstanceTypeOfferings(c.Context(), &ec2.DescribeInstanceTypeOfferingsInput{
			LocationType: types.LocationTypeAvailabilityZone, Filters: filter("instance-type", instanceType),
		}, c.here)
		if err != nil {
			return nil, err
		}
		for _, offering := range reply.InstanceTypeOfferings {
			zones = append(zones, aws.ToString(offering.Location))
		}
		slices.Sort(zones)
		return zones, nil
	})
}

// architecturesOf fails for a type that exists nowhere.
func (f *Front) architecturesOf(c call, instanceType string) ([]string, error) {
	return f.fact(c, "architectures", instanceType, func() (names []string, _ error) {
		reply, err := f.compute.DescribeInstanceTypes(c.Context(), &ec2.DescribeInstanceTypesInput{
			InstanceTypes: []types.InstanceType{types.InstanceType(instanceType)},
		}, c.here)
		if err != nil {
			return nil, err
		}
		for _, info := range reply.InstanceTypes {
			for _, name := range info.ProcessorInfo.SupportedArchitectures {
				names = append(names, string(name))
			}
		}
		return names, nil
	})
}

func (f *Front) image(c call, id string) (architecture, rootDevice string, err error) {
	known, err := f.fact(c, "image", id, func() ([]string, error) {
		reply, err := f.compute.DescribeImages(c.Context(), &ec2.DescribeImagesInput{ImageIds: []string{id}}, c.here)
		if err != nil {
			return nil, err
		}
		if len(reply.Images) == 0 {
			return nil, refuse("InvalidAMIID.NotFound", "The image id '[%s]' does not exist", id)
		}
		return []string{string(reply.Images[0].Architecture), aws.ToString(reply.Images[0].RootDeviceName)}, nil
	})
	if err != nil {
		return "", "", err
	}
	return known[0], known[1], nil
}

func (f *Front) zoneOfSubnet(c call, id string) (string, error) {
	known, err := f.fact(c, "subnet", id, func() ([]string, error) {
		reply, err := f.compute.DescribeSubnets(c.Context(), &ec2.DescribeSubnetsInput{SubnetIds: []string{id}}, c.here)
		if err != nil {
			return nil, err
		}
		return []string{aws.ToString(reply.Subnets[0].AvailabilityZone)}, nil
	})
	if err != nil {
		return "", err
	}
	return known[0], nil
}

func (f *Front) instances(c call, input ec2.DescribeInstancesInput) (found []types.Instance, _ error) {
	for pages := ec2.NewDescribeInstancesPaginator(f.compute, &input); pages.HasMorePages(); {
		page, err := pages.NextPage(c.Context(), c.here)
		if err != nil {
			return nil, err
		}
		for _, reservation := range page.Reservations {
			found = append(found, reservation.Instances...)
		}
	}
	return found, nil
}

// named returns the instances that a call is about.
func (f *Front) named(c call) ([]types.Instance, error) {
	ids := slices.Concat(c.form["InstanceId"], values(c.form, "InstanceId"))
	if len(ids) == 0 {
		return nil, nil
	}
	return f.instances(c, ec2.DescribeInstancesInput{InstanceIds: ids})
}

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}
