package awsfront

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// checkGroupUnused refuses to delete a group that an instance, an interface or a database has, or that another
// group's rule names.
func (f *Front) checkGroupUnused(c call) error {
	id := c.form.Get("GroupId")
	groups, err := f.compute.DescribeSecurityGroups(c.Context(), nil, c.here)
	if err != nil {
		return err
	}
	for _, group := range groups.SecurityGroups {
		if id == "" && aws.ToString(group.GroupName) == c.form.Get("GroupName") {
			id = *group.GroupId
		}
	}
	used := slices.ContainsFunc(groups.SecurityGroups, func(group types.SecurityGroup) bool {
		return *group.GroupId != id && refersTo(group, id)
	})
	interfaces, err := f.compute.DescribeNetworkInterfaces(c.Context(),
		&ec2.DescribeNetworkInterfacesInput{Filters: filter("group-id", id)}, c.here)
	if err != nil {
		return err
	}
	if used || len(interfaces.NetworkInterfaces) > 0 || f.databaseInterfaces(c.region, id) != nil {
		return refuse("DependencyViolation", "resource %s has a dependent object", id)
	}
	return nil
}

func refersTo(group types.SecurityGroup, id string) bool {
	return slices.ContainsFunc(slices.Concat(group.IpPermissions,
		group.IpPermissionsEgress), func(rule types.IpPermission) bool {
		return slices.ContainsFunc(rule.UserIdGroupPairs, func(pair types.UserIdGroupPair) bool {
			return aws.ToString(pair.GroupId) == id
		})
	})
}

// mirrorGroups follows a call that succeeded. In EC2 an instance's groups are those of its first interface, whereas
// moto keeps two lists and changes only the one that was named.
func (f *Front) mirrorGroups(c call) error {
	switch c.action() {
	case "ModifyInstanceAttribute":
		groups := values(c.form, "GroupId")
		if len(groups) == 0 {
			return nil
		}
		instances, err := f.named(c)
		if err != nil {
			return err
		}
		for _, nic := range instances[0].NetworkInterfaces {
			if nic.Attachment != nil && aws.ToInt32(nic.Attachment.DeviceIndex) == 0 {
				input := &ec2.ModifyNetworkInterfaceAttributeInput{NetworkInterfaceId: nic.NetworkInterfaceId, Groups: groups}
				_, err = f.compute.ModifyNetworkInterfaceAttribute(c.Context(), input, c.here)
			}
		}
		return err
	case "ModifyNetworkInterfaceAttribute":
		groups := values(c.form, "SecurityGroupId")
		if len(groups) == 0 {
			return nil
		}
		reply, err := f.compute.DescribeNetworkInterfaces(c.Context(),
			&ec2.DescribeNetworkInterfacesInput{NetworkInterfaceIds: c.form["NetworkInterfaceId"]}, c.here)
		if err != nil {
			return err
		}
		if to := reply.NetworkInterfaces[0].Attachment; to != nil &&
			to.InstanceId != nil && aws.ToInt32(to.DeviceIndex) == 0 {
			_, err = f.compute.ModifyInstanceAttribute(c.Context(),
				&ec2.ModifyInstanceAttributeInput{InstanceId: to.InstanceId, Groups: groups}, c.here)
		}
		return err
	}
	return nil
}

var description = regexp.MustCompile(`^[a-zA-Z0-9. _\-:/()#,@\[\]+=&;{}!$*]{0,255}$`)

func checkDescription(of, text string) error {
	if description.MatchString(text) {
		return nil
	}
	return refuse(invalidValue,
		"Invalid %s description. Valid descriptions are strings less than 256 characters from the following set:  %s",
		of, "a-zA-Z0-9. _-:/()#,@[]+=&;{}!$*")
}

// checkRules goes by the ends of the parameters' names, since each of the calls nests its rules differently.
func checkRules(form url.Values) (err error) {
	for key := range form {
		if strings.HasSuffix(key, ".Description") {
			err = cmp.Or(err, checkDescription("rule", form.Get(key)))
		}
		if rule, ok := strings.CutSuffix(key, "IpProtocol"); ok {
			err = cmp.Or(err, checkPorts(form.Get(key), number(form, rule+"FromPort"), number(form, rule+"ToPort")))
		}
	}
	return err
}

func checkPorts(protocol string, from, to int32) error {
	switch strings.ToLower(protocol) {
	case "icmp", "1", "icmpv6", "58":
		switch {
		case from < -1 || from > 255:
			return refuse(invalidValue, "ICMP type (%d) out of range", from)
		case to < -1 || to > 255 || from == -1 && to != -1:
			return refuse(invalidValue, "ICMP code (%d) out of range", to)
		}
	case "tcp", "6", "udp", "17":
		switch {
		case from < 0 || from > 65535:
			return refuse(invalidValue, "TCP/UDP (from) port (%d) out of range", from)
		case to < 0 || to > 65535:
			return refuse(invalidValue, "TCP/UDP (to) port (%d) out of range", to)
		case from > to:
			return refuse(invalidValue, "Invalid TCP/UDP port range(%d:%d)", from, to)
		}
	}
	return nil
}
