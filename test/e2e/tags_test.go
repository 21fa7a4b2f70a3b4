package e2e

import (
	"net/http"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

const costCentre = "cost-centre"

func requireCostCentre(value string) func(*config.Config) {
	return func(c *config.Config) { c.Defaults.Tags = resource.RequiredTags{costCentre: value} }
}

func costCentreIn(tags []types.Tag) string {
	for _, tag := range tags {
		if *tag.Key == costCentre {
			return *tag.Value
		}
	}
	return ""
}

func TestRequiredTagsAreNoDriftAndAreRolledOut(t *testing.T) {
	s := newStack(t, withNetwork, withGoogle)
	const web, route = "tagged-web", "/storage/v1/b/tagged-assets"
	s.offerInTwoAccounts("tagged-pair", inTwoAccounts)
	assets := inGoogle("gcp-storage-bucket", "tagged-assets")
	assets.Inputs = map[string]any{"bucket_name": assets.Name}
	s.do(instance(web))
	s.do(assets)
	s.do(from("tagged-pair", "tagged-pair", map[string]any{"label": "tagged-pair"}))
	aws := consoleOf(t, s.get(web))

	s.api.Kill()
	s.worker.Kill()
	s.api, s.worker = s.startAPI(requireCostCentre("4711")), s.startWorker(requireCostCentre("4711"))
	require.Equal(t, client.DriftNone, s.checkDrift(web).Status)
	require.Equal(t, []string{costCentre}, s.get(web).TagsBehind)
	require.Contains(t, s.as(s.a, "list", "--tags-behind"), web)

	aws.tag("Patched", "monday")
	require.Regexp(t, web+` +cost-centre .* retagged`, s.as(s.a, "retag", "--yes"))
	require.Equal(t, []string{"4711", "monday"}, []string{aws.tags()[costCentre], aws.tags()["Patched"]})
	require.Subset(t, google(t, http.MethodGet, route, nil)["labels"], map[string]any{costCentre: "4711"})
	require.Equal(t, "4711", costCentreIn(groupsInNetwork(t, s.get("tagged-pair").ID)[0].Tags))
	require.NotContains(t, s.as(s.a, "list", "--tags-behind"), "tagged-")
	require.Contains(t, s.as(s.a, "get", web), "cost-centre=4711")
	require.Empty(t, s.drifted(assets.Name))
	eventually(t, func(c *assert.CollectT) { require.Contains(c, repoFile(c, web, "rigger_provider.tf"), `"4711"`) })

	aws.tag(costCentre, "by-hand")
	require.Equal(t, []string{tagAttribute("Patched"), tagAttribute(costCentre)}, s.drifted(web))
	for _, decision := range []string{"accept", "ignore"} {
		_, err := s.decideDrift(web, decision)
		require.ErrorContains(t, err, "is a required tag")
	}
	s.settleDrift(web, "revert")
	require.Equal(t, "4711", aws.tags()[costCentre])

	released := s.get(web)
	s.do(action(web, client.Release))
	require.Equal(t, map[string]string{"Name": web, costCentre: "4711"}, aws.tags())
	s.requirePlainTerraformPlansEmpty(released)
}

func TestAnAdoptionSetsTheRequiredTagsAndLeavesThemOutOfItsCode(t *testing.T) {
	s := newStack(t, requireCostCentre("4711"))
	h := byHand(t, region)
	id := h.instance(h.group("tagged-old"), map[string]string{costCentre: "old", "team": "data"})
	s.await(s.submit(s.admin, adoption("tagged-old", id)), client.RunSucceeded)
	require.Equal(t, map[string]any{"team": "data", "Test": t.Name()}, s.get("tagged-old").Inputs["tags"])
	require.Equal(t, "4711", costCentreIn(onlyInstance(t, s.get("tagged-old").ID, types.InstanceStateNameRunning).Tags))
	require.Empty(t, s.drifted("tagged-old"))

	made, err := cloud().CreateVpc(t.Context(), &ec2.CreateVpcInput{
		CidrBlock: new("10.77.0.0/16"), TagSpecifications: []types.TagSpecification{{
			ResourceType: types.ResourceTypeVpc, Tags: []types.Tag{{Key: new(costCentre), Value: new("4711")}},
		}},
	})
	require.NoError(t, err)
	s.await(s.submit(s.admin, adoptByType("tagged-net", "aws_vpc", *made.Vpc.VpcId)), client.RunSucceeded)
	require.NotContains(t, s.code("tagged-net"), costCentre)
	require.Empty(t, s.drifted("tagged-net"))
}
