package aws

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestANewInstanceIsExpectedToGetTheAddressThatItsSubnetGives(t *testing.T) {
	f := setUp(t)
	vpc, err := f.admin.CreateVpc(f.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.44.0.0/16")})
	require.NoError(t, err)
	subnet := func(cidr string, public bool) string {
		made, err := f.admin.CreateSubnet(f.Context(), &ec2.CreateSubnetInput{VpcId: vpc.Vpc.VpcId, CidrBlock: &cidr})
		require.NoError(t, err)
		_, err = f.admin.ModifySubnetAttribute(f.Context(), &ec2.ModifySubnetAttributeInput{
			SubnetId: made.Subnet.SubnetId, MapPublicIpOnLaunch: &types.AttributeBooleanValue{Value: &public},
		})
		require.NoError(t, err)
		return *made.Subnet.SubnetId
	}
	gets := func(values fields, beside ...string) bool {
		all := []resource.Object{{Type: "aws_instance", After: values}}
		for _, kind := range beside {
			all = append(all, resource.Object{Type: kind, After: fields{}})
		}
		return f.client.GetsAddress(f.Context(), all[0], all)
	}
	public, private := subnet("10.44.0.0/24", true), subnet("10.44.1.0/24", false)

	require.True(t, gets(fields{}), "a default subnet")
	require.True(t, gets(fields{"subnet_id": public}))
	require.False(t, gets(fields{"subnet_id": private}))
	require.True(t, gets(fields{"subnet_id": private, "associate_public_ip_address": true}))
	require.False(t, gets(fields{}, "aws_subnet"), "a private subnet that is yet to be made")
	require.False(t, gets(fields{}, "aws_eip"), "the elastic address is billed by itself")
	require.True(t, gets(fields{}, "aws_eip", "aws_nat_gateway"))
}
