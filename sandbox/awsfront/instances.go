package awsfront

import (
	"encoding/base64"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

const (
	noCapacity  = "InsufficientInstanceCapacity"
	wrongState  = "IncorrectInstanceState"
	maxUserData = 16384
)

func unsupported() error {
	return refuse("Unsupported",
		"The requested configuration is currently not supported. Please check the documentation for supported configurations.")
}

// checkStart is where a type that the zone lacks comes out: EC2 lets a stopped instance be given it.
func (f *Front) checkStart(c call) error {
	instances, err := f.named(c)
	for _, instance := range instances {
		zones, err := f.zonesOf(c, string(instance.InstanceType))
		switch {
		case err != nil:
			return err
		case instance.State.Name == types.InstanceStateNameRunning:
		case instance.State.Name != types.InstanceStateNameStopped:
			return refuse(wrongState, "The instance '%s' is not in a state from which it can be started.", *instance.InstanceId)
		case !slices.Contains(zones, aws.ToString(instance.Placement.AvailabilityZone)):
			return unsupported()
		case f.exhausted(c.region, string(instance.InstanceType)) && c.form.Get("DryRun") != "true":
			return refuse(noCapacity, "Insufficient capacity.")
		}
	}
	return err
}

// checkStop keeps moto from bringing a terminated instance back.
func (f *Front) checkStop(c call) error {
	instances, err := f.named(c)
	for _, instance := range instances {
		if instance.State.Name == types.InstanceStateNameTerminated {
			return refuse(wrongState, "This instance '%s' is not in a state from which it can be stopped.", *instance.InstanceId)
		}
	}
	return err
}

// dropInterfaces follows a call that succeeded. moto keeps the interface that it made for an instance after the
// termination, where it would hold the instance's groups for ever.
func (f *Front) dropInterfaces(c call) error {
	if c.action() != "TerminateInstances" {
		return nil
	}
	reply, err := f.compute.DescribeNetworkInterfaces(c.Context(), &ec2.DescribeNetworkInterfacesInput{
		Filters: filter("attachment.instance-id", values(c.form, "InstanceId")...),
	}, c.here)
	if err != nil {
		return err
	}
	for _, nic := range reply.NetworkInterfaces {
		if nic.Attachment == nil || aws.ToInt32(nic.Attachment.DeviceIndex) != 0 || f.lent[*nic.NetworkInterfaceId] {
			continue
		}
		if _, err := f.compute.DeleteNetworkInterface(c.Context(),
			&ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: nic.NetworkInterfaceId}, c.here); err != nil {
			return err
		}
	}
	return nil
}

func (f *Front) checkModification(c call) error {
	instanceType, retyped := attribute(c, "InstanceType", "instanceType")
	userData, rescripted := attribute(c, "UserData", "userData")
	if !retyped && !rescripted {
		return nil
	}
	instances, err := f.named(c)
	if err != nil || len(instances) == 0 {
		return err
	}
	instance := instances[0]
	if instance.State.Name != types.InstanceStateNameStopped {
		return refuse(wrongState, "The instance '%s' is not in the 'stopped' state.", *instance.InstanceId)
	}
	if !retyped {
		return checkUserData(userData)
	}
	supported, err := f.architecturesOf(c, instanceType)
	if err == nil && !slices.Contains(supported, string(instance.Architecture)) {
		return refuse("InvalidInstanceAttributeValue",
			"'%s' is not a valid instance type for instance '%s' of architecture '%s'.",
			instanceType, *instance.InstanceId, instance.Architecture)
	}
	return err
}

// attribute reads either of the two ways in which ModifyInstanceAttribute takes a value.
func attribute(c call, parameter, name string) (value string, given bool) {
	if c.form.Get("Attribute") == name {
		return c.form.Get("Value"), true
	}
	return c.form.Get(parameter + ".Value"), c.form.Has(parameter + ".Value")
}

func checkUserData(encoded string) error {
	raw, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case err != nil:
		return refuse(invalidValue, "Invalid BASE64 encoding of user data.")
	case len(raw) > maxUserData:
		return refuse(invalidValue, "User data is limited to %d bytes", maxUserData)
	}
	return nil
}
