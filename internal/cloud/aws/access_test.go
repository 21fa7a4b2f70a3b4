package aws

import (
	"net/http"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

func TestInterfacesAndAddressesAddedByHandAreSeenAndTakenOff(t *testing.T) {
	f := setUp(t)
	ctx, id := t.Context(), f.launch(f.id)
	differing := func(from resource.Access) (paths []string) {
		actual, err := f.client.Access(ctx, id)
		require.NoError(t, err)
		for _, change := range from.Differences(actual) {
			paths = append(paths, change.Path)
		}
		return paths
	}
	original, err := f.client.Access(ctx, id)
	require.NoError(t, err)

	listed, err := f.admin.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{id}})
	require.NoError(t, err)
	primary := listed.Reservations[0].Instances[0].NetworkInterfaces[0]
	second, err := f.admin.CreateNetworkInterface(ctx, &ec2.CreateNetworkInterfaceInput{SubnetId: primary.SubnetId})
	require.NoError(t, err)
	_, err = f.admin.AttachNetworkInterface(ctx, &ec2.AttachNetworkInterfaceInput{
		InstanceId: &id, NetworkInterfaceId: second.NetworkInterface.NetworkInterfaceId, DeviceIndex: new(int32(1)),
	})
	require.NoError(t, err)
	address, err := f.admin.AllocateAddress(ctx, &ec2.AllocateAddressInput{Domain: "vpc"})
	require.NoError(t, err)
	_, err = f.admin.AssociateAddress(ctx, &ec2.AssociateAddressInput{AllocationId: address.AllocationId, NetworkInterfaceId: primary.NetworkInterfaceId})
	require.NoError(t, err)
	require.Equal(t, []string{resource.InterfacesPath, resource.ElasticAddressesPath}, differing(original))

	denial := f.proxy.Inject(faultproxy.Action("DescribeAddresses"), faultproxy.AWSError(http.StatusForbidden, "UnauthorizedOperation", "No."), faultproxy.Always)
	require.Empty(t, differing(original), "what the role may not see is not compared")
	denial.Remove()

	require.NoError(t, f.client.SetAccess(ctx, id, resource.Access{resource.InterfacesPath: []any{}, resource.ElasticAddressesPath: []any{}}))
	require.NotContains(t, differing(original), resource.InterfacesPath)
	require.NotContains(t, differing(original), resource.ElasticAddressesPath)
}

func TestATypeMustFitTheZoneAndTheImage(t *testing.T) {
	f := setUp(t)
	id := f.launch(f.id)
	listed, err := f.admin.DescribeInstances(t.Context(), &ec2.DescribeInstancesInput{InstanceIds: []string{id}})
	require.NoError(t, err)
	image := *listed.Reservations[0].Instances[0].ImageId
	for placing, code := range map[Placing]string{
		{Type: "t3.small", Zone: "us-east-1a", ID: id}: "",
		{Type: "t3.small", Image: image}:               "",
		{Type: "t3.small", Zone: "us-east-1e"}:         CodeUnsupportedType,
		{Type: "t3.enormous"}:                          CodeUnsupportedType,
		{Type: "t4g.small", ID: id}:                    CodeInvalidImage,
		{Type: "t4g.small", Image: image}:              CodeInvalidImage,
	} {
		require.Equal(t, code, resource.CodeOf(f.client.CheckFit(t.Context(), placing)), "%+v", placing)
	}
}
