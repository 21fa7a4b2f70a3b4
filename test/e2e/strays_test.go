package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

func TestMainPathAStrayIsFoundInARegionWithoutResources(t *testing.T) {
	const region = "us-west-2"
	s := newStack(t, func(c *config.Config) { c.Upkeep.SweepInterval, c.Defaults.Regions = 2*time.Second, []string{region} })
	aws := ec2.NewFromConfig(servers.AWS.SDK(region))
	group, err := aws.CreateSecurityGroup(t.Context(), &ec2.CreateSecurityGroupInput{
		GroupName: new("forgotten"), Description: new("Made after the backup"),
		TagSpecifications: []types.TagSpecification{{
			ResourceType: types.ResourceTypeSecurityGroup, Tags: []types.Tag{{Key: new(resource.TagID), Value: new("forgotten")}},
		}},
	})
	require.NoError(t, err)
	listed := func(want bool) {
		eventually(t, func(c *assert.CollectT) {
			strays, err := client.Collect(s.admin.Strays(t.Context()))
			require.NoError(c, err)
			require.Equal(c, want, slices.ContainsFunc(strays, func(stray client.Stray) bool { return stray.CloudID == *group.GroupId }))
		})
	}
	listed(true)

	_, err = aws.DeleteSecurityGroup(t.Context(), &ec2.DeleteSecurityGroupInput{GroupId: group.GroupId})
	require.NoError(t, err)
	listed(false)
}
