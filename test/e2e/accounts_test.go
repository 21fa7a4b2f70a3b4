package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// withNetwork lets every owner use the sandbox's second account, through aws.dns.
func withNetwork(c *config.Config) {
	c.Accounts["network"] = servers.AWS.Production.Account()
	c.Defaults.OtherAccounts = []string{"network"}
	c.Providers = map[string]config.Provider{"aws.dns": {Account: "network"}}
}

const (
	expectsDNS = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", configuration_aliases = [aws.dns] }
  }
}
variable "label" { type = string }
`
	topicAtHome = `
resource "aws_sns_topic" "home" { name = var.label }
`
	// Each account gets a topic of one name, and a child module gets the alias as its only provider.
	inTwoAccounts = expectsDNS + topicAtHome + `
resource "aws_sns_topic" "there" {
  provider   = aws.dns
  name       = var.label
  depends_on = [aws_sns_topic.home]
}
module "group" {
  source     = "./group"
  providers  = { aws = aws.dns }
  label      = var.label
  depends_on = [aws_sns_topic.there]
}
data "aws_caller_identity" "there" { provider = aws.dns }
output "arns" { value = [aws_sns_topic.home.arn, aws_sns_topic.there.arn] }
output "caller" { value = data.aws_caller_identity.there.account_id }
`
	groupModule = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
variable "label" { type = string }
resource "aws_security_group" "this" { name = var.label }
`
)

func (s *stack) offerInTwoAccounts(name, code string) {
	s.publish(folder(s.t, "blueprint.yaml", "name: "+name, "module/main.tf", code, "module/group/main.tf", groupModule))
}

func inNetwork() *ec2.Client { return ec2.NewFromConfig(servers.AWS.Production.SDK(region)) }

func groupsInNetwork(t *testing.T, resourceID string) []types.SecurityGroup {
	reply, err := inNetwork().DescribeSecurityGroups(t.Context(), &ec2.DescribeSecurityGroupsInput{
		Filters: []types.Filter{{Name: new("tag:" + resource.TagID), Values: []string{resourceID}}},
	})
	require.NoError(t, err)
	return reply.SecurityGroups
}

func accountsIn(plan *client.Plan) map[string]string {
	accounts := map[string]string{}
	for _, change := range plan.Changes {
		accounts[string(change.Action)+" "+change.Address] = change.AccountID
	}
	return accounts
}

func TestMainPathOfAModuleInTwoAccounts(t *testing.T) {
	s := newStack(t, withNetwork)
	s.offerInTwoAccounts("spanning", inTwoAccounts)
	held := s.aws.Inject(nth(2, faultproxy.Action("CreateTopic")), faultproxy.HoldReply(), 1)
	run := s.submit(s.a, from("spanning", "spanning", map[string]any{"label": "spanning"}))
	struck(t, held)
	s.quickTakeover()

	run = s.await(run, client.RunSucceeded)
	require.Equal(t, map[string]string{
		"create aws_sns_topic.home": "", "create aws_sns_topic.there": sandbox.ProductionID,
		"create module.group.aws_security_group.this": sandbox.ProductionID,
	}, accountsIn(run.Plan))
	log := s.log(run)
	require.Contains(t, log, "Recovered aws_sns_topic.there")
	require.Contains(t, log, servers.AWS.Production.Account().PlanRole+" for account "+sandbox.ProductionID)
	res := s.get("spanning")
	require.Equal(t, map[string]any{"caller": sandbox.ProductionID, "arns": []any{
		"arn:aws:sns:us-east-1:" + sandbox.AccountID + ":spanning", "arn:aws:sns:us-east-1:" + sandbox.ProductionID + ":spanning",
	}}, res.Outputs)
	require.Equal(t, []client.Alias{{Name: "aws.dns", AccountID: sandbox.ProductionID, Region: region}}, res.OtherAccounts)
	require.Contains(t, s.as(s.a, "get", "spanning"), "account "+sandbox.ProductionID+", through aws.dns")
	require.Len(t, groupsInNetwork(t, res.ID), 1)
	require.NotRegexp(t, `ASIA[A-Z0-9]{12}`, log+s.as(s.admin, "state", "pull", "spanning"))

	s.do(action("spanning", client.Destroy))
	require.Empty(t, groupsInNetwork(t, res.ID))
}

func TestObjectsInASecondAccountAreLookedAfterThere(t *testing.T) {
	s := newStack(t, withNetwork, func(c *config.Config) { c.Upkeep.SweepInterval = 5 * time.Second })
	ctx, label := t.Context(), map[string]any{"label": "afar"}
	s.offerInTwoAccounts("afar", inTwoAccounts)
	held := s.aws.Inject(faultproxy.Action("CreateSecurityGroup"), faultproxy.HoldReply(), 1)
	run := s.submit(s.a, from("afar", "afar", label))
	struck(t, held)
	s.quickTakeover()
	require.Contains(t, s.log(s.await(run, client.RunSucceeded)), "Recovered module.group.aws_security_group.this")
	groups := groupsInNetwork(t, run.ResourceID)
	require.Len(t, groups, 1)
	eventually(t, func(c *assert.CollectT) {
		require.Contains(c, repoFile(c, "afar", "rigger_provider.tf"), sandbox.ProductionID)
	})

	// A create meets what is in its own account, and only that.
	s.offer("only-there", expectsDNS+`resource "aws_sns_topic" "this" {
		provider = aws.dns
		name     = var.label
	}`)
	s.offer("only-here", expectsDNS+topicAtHome)
	failed := s.await(s.submit(s.b, forB("only-there", "afar-twin", label)), client.RunFailed)
	require.Equal(t, resource.CodeExists, failed.Error.Code)
	s.do(from("only-here", "near", map[string]any{"label": "near"}))
	s.await(s.submit(s.b, forB("only-there", "near-twin", map[string]any{"label": "near"})), client.RunSucceeded)

	// A use of an object there waits for its owner.
	s.offer("opener", expectsDNS+`resource "aws_vpc_security_group_ingress_rule" "this" {
		provider          = aws.dns
		security_group_id = var.label
		ip_protocol       = "-1"
		cidr_ipv4         = "10.0.0.0/8"
	}`)
	waiting := s.await(s.submit(s.b, forB("opener", "afar-opener", map[string]any{"label": *groups[0].GroupId})), client.RunWaiting)
	require.Equal(t, teamA, waiting.Approval.Reviews[0].Owner)
	s.as(s.a, "reject", waiting.ID)

	require.Equal(t, client.DriftNone, s.checkDrift("afar").Status)
	_, err := inNetwork().CreateTags(ctx, &ec2.CreateTagsInput{
		Resources: []string{*groups[0].GroupId}, Tags: []types.Tag{{Key: new("By"), Value: new("hand")}},
	})
	require.NoError(t, err)
	require.Equal(t, "module.group.aws_security_group.this", s.checkDrift("afar").Changes[0].Address)

	copied, err := inNetwork().CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{
		GroupName: new("afar-copy"), Description: new("A copy"), TagSpecifications: []types.TagSpecification{{
			ResourceType: types.ResourceTypeSecurityGroup, Tags: []types.Tag{{Key: new(resource.TagID), Value: &run.ResourceID}},
		}},
	})
	require.NoError(t, err)
	eventually(t, func(c *assert.CollectT) {
		strays, err := client.Collect(s.admin.Strays(ctx))
		require.NoError(c, err)
		strays = slices.DeleteFunc(strays, func(stray client.Stray) bool { return stray.ResourceID != run.ResourceID })
		require.Len(c, strays, 1)
		require.Equal(c, []string{sandbox.ProductionID, *copied.GroupId}, []string{strays[0].AccountID, strays[0].CloudID})
	})
	_, err = inNetwork().DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: copied.GroupId})
	require.NoError(t, err)

	// A block cannot cross, while a version without the alias deletes what was made through it.
	upgrade := client.Request{Action: client.Apply, Name: "afar", Upgrade: true}
	s.offerInTwoAccounts("afar", strings.Replace(inTwoAccounts, "{ aws = aws.dns }", "{ aws = aws }", 1))
	require.Contains(t, s.await(s.submit(s.a, upgrade), client.RunFailed).Error.Message, "aws_security_group.this is in")
	s.offer("afar", `variable "label" { type = string }`+topicAtHome)
	shrunk := s.await(s.submit(s.a, upgrade), client.RunWaiting)
	require.Equal(t, map[string]string{
		"delete aws_sns_topic.there": sandbox.ProductionID, "delete module.group.aws_security_group.this": sandbox.ProductionID,
	}, accountsIn(shrunk.Plan))
	s.as(s.a, "approve", shrunk.ID, "--yes")
	s.await(shrunk, client.RunSucceeded)
	require.Empty(t, groupsInNetwork(t, run.ResourceID))
	require.Empty(t, s.get("afar").OtherAccounts)
}
