package awsfront

import (
	"cmp"
	"encoding/xml"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

type launchKey struct{ region, clientToken string }

type launch struct {
	parameters string
	reply      *httptest.ResponseRecorder
}

// launchOnce answers a repeated RunInstances with the first reply. moto would launch again.
func (f *Front) launchOnce(c call) *httptest.ResponseRecorder {
	key := launchKey{c.region, c.form.Get("ClientToken")}
	if first, seen := f.launches[key]; seen {
		if first.parameters != c.form.Encode() {
			return failure(refuse("IdempotentParameterMismatch",
				"Arguments on this idempotent request are inconsistent with arguments used in previous request(s)."))
		}
		return first.reply
	}
	if err := cmp.Or(f.checkTags(c), checkUserData(c.form.Get("UserData")), f.checkLaunch(c)); err != nil {
		return failure(err)
	}
	f.lent[c.form.Get("NetworkInterface.1.NetworkInterfaceId")] = true
	reply := f.launch(c)
	if reply.Code == http.StatusOK && key.clientToken != "" {
		f.launches[key] = launch{c.form.Encode(), reply}
	}
	return reply
}

func (f *Front) checkLaunch(c call) error {
	instanceType, image := c.form.Get("InstanceType"), c.form.Get("ImageId")
	if instanceType == "" || image == "" {
		return nil // They come from a launch template.
	}
	supported, err := f.architecturesOf(c, instanceType)
	if err != nil {
		return err
	}
	architecture, rootDevice, err := f.image(c, image)
	if err != nil {
		return err
	}
	if !slices.Contains(supported, architecture) {
		return refuse(invalidValue,
			"The architecture '%s' of the specified instance type does not match the architecture '%s' of the specified AMI. "+
				"Specify an instance type and an AMI that have matching architectures, and try again.",
			strings.Join(supported, ","), architecture)
	}
	for _, mapping := range members(c.form, "BlockDeviceMapping") {
		d := diskIn(c.form, mapping+"Ebs.", "VolumeSize")
		d.boots = c.form.Get(mapping+"DeviceName") == rootDevice
		if err := d.check(); err != nil {
			return err
		}
	}
	return f.checkPlacement(c, instanceType)
}

func (f *Front) checkPlacement(c call, instanceType string) error {
	zones, err := f.zonesOf(c, instanceType)
	if err != nil {
		return err
	}
	zone := c.form.Get("Placement.AvailabilityZone")
	if subnet := cmp.Or(c.form.Get("SubnetId"), c.form.Get("NetworkInterface.1.SubnetId")); subnet != "" {
		zone, err = f.zoneOfSubnet(c, subnet)
		if err != nil {
			return err
		}
	}
	switch {
	case len(zones) == 0:
		return unsupported()
	case zone != "" && !slices.Contains(zones, zone):
		return refuse("Unsupported",
			"Your requested instance type (%s) is not supported in your requested Availability Zone (%s). "+
				"Please retry your request by not specifying an Availability Zone or choosing %s.",
			instanceType, zone, strings.Join(zones, ", "))
	case f.exhausted(c.region, instanceType) && c.form.Get("DryRun") != "true":
		return refuse(noCapacity,
			"We currently do not have sufficient %s capacity in the Availability Zone you requested (%s). "+
				"Our system will be working on provisioning additional capacity.", instanceType, cmp.Or(zone, zones[0]))
	}
	return nil
}

// launch adds what moto drops from a launch: termination protection and provisioned IOPS.
func (f *Front) launch(c call) *httptest.ResponseRecorder {
	plain, provisioned, rewritten := maps.Clone(c.form), map[string]disk{}, false
	for _, mapping := range members(c.form, "BlockDeviceMapping") {
		if d := diskIn(c.form, mapping+"Ebs.", "VolumeSize"); d.iops > 0 {
			provisioned[c.form.Get(mapping+"DeviceName")] = d
			if diskLimits[d.kind].needsIOPS {
				plain.Set(mapping+"Ebs.VolumeType", "gp2")
				rewritten = true
			}
		}
	}
	var reply *httptest.ResponseRecorder
	if rewritten {
		// moto cannot launch these types at all. A changed call needs a new signature, so the caller's policy goes unchecked.
		reply = f.asAdministrator(c, "ec2", formHeader(), plain.Encode())
	} else {
		reply = f.forward(c.Request)
	}
	protected := c.form.Get("DisableApiTermination") == "true"
	if reply.Code != http.StatusOK || !protected && len(provisioned) == 0 {
		return reply
	}
	var launched struct {
		IDs []string `xml:"instancesSet>item>instanceId"`
	}
	if err := xml.Unmarshal(reply.Body.Bytes(), &launched); err != nil {
		return failure(err)
	}
	instances, err := f.instances(c, ec2.DescribeInstancesInput{InstanceIds: launched.IDs})
	for _, instance := range instances {
		err = cmp.Or(err, f.finishLaunch(c, instance, protected, provisioned))
	}
	if err != nil {
		return failure(err)
	}
	return reply
}

func (f *Front) finishLaunch(c call, instance types.Instance, protected bool, provisioned map[string]disk) error {
	for _, mapping := range instance.BlockDeviceMappings {
		if d, ok := provisioned[aws.ToString(mapping.DeviceName)]; ok {
			input := &ec2.ModifyVolumeInput{VolumeId: mapping.Ebs.VolumeId, VolumeType: types.VolumeType(d.kind), Iops: &d.iops}
			if _, err := f.compute.ModifyVolume(c.Context(), input, c.here); err != nil {
				return err
			}
		}
	}
	if !protected {
		return nil
	}
	_, err := f.compute.ModifyInstanceAttribute(c.Context(), &ec2.ModifyInstanceAttributeInput{
		InstanceId: instance.InstanceId, DisableApiTermination: &types.AttributeBooleanValue{Value: &protected},
	}, c.here)
	return err
}
