package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

func TestGzippedUserDataIsAdoptedAndKept(t *testing.T) {
	t.Parallel()
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, err := writer.Write([]byte("#cloud-config\npackages: [nginx]\n"))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	encoded := base64.StdEncoding.EncodeToString(zipped.Bytes())

	for name, blueprints := range map[string]func(*config.Config){"gzipped": func(*config.Config) {}, "gzipped-released": releasedBlueprints(t)} {
		t.Run(name, func(t *testing.T) {
			s, h := newStack(t, blueprints), byHand(t, region)
			id := h.instance(h.group(name), nil, func(in *ec2.RunInstancesInput) { in.UserData = &encoded })
			run := s.await(s.submit(s.admin, adoption(name, id)), client.RunSucceeded)
			require.Equal(t, 1, run.Plan.Import)
			require.True(t, s.do(action(name, client.Apply)).Plan.Empty())
			require.Empty(t, s.aws.Calls(faultproxy.Action("StopInstances", "ModifyInstanceAttribute")))

			s.do(change(name, "tags", map[string]any{"Team": "a"}))
			onlyInstance(t, run.ResourceID, types.InstanceStateNameRunning)
			kept, err := h.ec2.DescribeInstanceAttribute(t.Context(), &ec2.DescribeInstanceAttributeInput{InstanceId: &id, Attribute: types.InstanceAttributeNameUserData})
			require.NoError(t, err)
			require.Equal(t, encoded, *kept.UserData.Value)
		})
	}
}
