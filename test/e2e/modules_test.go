package e2e

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
)

// What plain Terraform does with a module, a state or an object, Rigger does too.
func TestMainPathOfModulesAsTheyAre(t *testing.T) {
	shared := newStack(t, widely(t), func(c *config.Config) {
		c.Providers = map[string]config.Provider{"aws.replica": {Settings: map[string]any{"region": "us-west-2"}}}
	})
	for name, check := range map[string]func(*stack){
		"a module keeps its files, secrets and regions":   runsAModuleAsItIs,
		"an old state keeps its name through a move":      adoptsAnOldState,
		"outputs tell the name, and a release is awaited": adoptsByItsOutputs,
		"a network is adopted with its zeros and its ACL": adoptsZerosAndACLs,
		"attached volumes and roles are discovered":       discoversVolumesAndRoles,
	} {
		t.Run(name, func(t *testing.T) {
			s := *shared
			s.t = t
			check(&s)
		})
	}
}

const moduleAsItIs = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", configuration_aliases = [aws.replica] }
  }
}
variable "name" { type = string }
resource "aws_security_group" "replica" {
  provider = aws.replica
  name     = var.name
}
resource "random_id" "this" { byte_length = 2 }
resource "random_password" "this" { length = 24 }
resource "terraform_data" "script" {
  provisioner "local-exec" { command = "${path.module}/site/run.sh" }
}
output "files" {
  value = { for f in fileset("${path.module}/site", "**") : f => filebase64("${path.module}/site/${f}") }
}
output "arn" { value = aws_security_group.replica.arn }
output "name" { value = aws_security_group.replica.name }
output "password" { value = random_password.this.result }
# No plan can see that this one is secret.
output "late" { value = [for letter in split("", random_id.this.hex) : random_password.this.result] }
`

func runsAModuleAsItIs(s *stack) {
	t := s.t
	site := map[string]string{
		".well-known/security.txt": "Contact: us\n", "start.bat": "@echo off\r\n", "bom.csv": "\uFEFFa", "empty": "",
		"logo.png": "\x89PNG\r\n\x00\xff", "run.sh": "#!/bin/sh\n",
	}
	code := "\uFEFF" + strings.ReplaceAll(moduleAsItIs, "\n", "\r\n")
	files, seen := []string{"module/main.tf", code, "blueprint.yaml", "\uFEFFname: as-it-is\r\n" +
		"allow: {provisioners: true}\r\ninputs:\r\n  name: {default: '${rigger.owner}_${rigger.name}'}\r\n"}, map[string]any{}
	for name, content := range site {
		files, seen[name] = append(files, "module/site/"+name, content), base64.StdEncoding.EncodeToString([]byte(content))
	}
	dir := folder(t, files...)
	require.NoError(t, os.Chmod(filepath.Join(dir, "module/site/run.sh"), 0o755))
	s.publish(dir)

	created := s.do(from("as-it-is", "as-it-is", nil))
	res := s.get("as-it-is")
	require.Equal(t, seen, res.Outputs["files"])
	require.Equal(t, "team-a_as-it-is", res.Outputs["name"])
	require.Contains(t, res.Outputs["arn"], ":us-west-2:")
	require.Len(t, res.Outputs, 3)
	var secrets map[string]any
	require.NoError(t, json.Unmarshal([]byte(s.as(s.a, "secrets", "as-it-is", "--json")), &secrets))
	require.Len(t, secrets["password"], 24)
	require.Contains(t, secrets["late"], secrets["password"])
	require.NotContains(t, s.log(created), secrets["password"])

	pulled := filepath.Join(t.TempDir(), "pulled")
	s.as(s.a, "blueprint", "pull", "as-it-is", pulled)
	require.Contains(t, s.publish(pulled), "Published as-it-is v1", "what is pulled has the same digest")

	s.do(action("as-it-is", client.Release))
	eventually(t, func(c *assert.CollectT) { require.Contains(c, repoFile(c, "as-it-is", "README.md"), "Taking over") })
	require.Regexp(t, `region += "us-west-2"[^}]*alias += "replica"`, repoFile(t, "as-it-is", "rigger_provider.tf"))
	require.Contains(t, repoFile(t, "as-it-is", "rigger_secrets_override.tf"), `output "password"`)
	require.Equal(t, code, repoFile(t, "as-it-is", "main.tf"))
	for name, content := range site {
		require.Equal(t, content, repoFile(t, "as-it-is", "site/"+name))
	}
	tree := gitea[struct{ Tree []struct{ Path, Mode string } }](t, "as-it-is", "/git/trees/main?recursive=1").Tree
	require.Contains(t, tree, struct{ Path, Mode string }{"site/run.sh", "100755"})
}

func adoptsAnOldState(s *stack) {
	t := s.t
	s.publish(folder(t, "main.tf", `
		variable "name" { type = string }
		resource "aws_security_group" "this" { name = "${var.name}-web" }
		moved {
		  from = aws_security_group.alerts
		  to   = aws_security_group.this
		}
		output "name" { value = aws_security_group.this.name }`), "--name", "renamed")
	group, err := cloud().CreateSecurityGroup(t.Context(), &ec2.CreateSecurityGroupInput{
		GroupName: new("Orders_7390-web"), Description: new("Managed by Terraform"),
	})
	require.NoError(t, err)
	// As Terraform 0.12 wrote it.
	state := folder(t, "terraform.tfstate", `{"version": 4, "terraform_version": "0.12.31", "serial": 3, "lineage": "old",
		"resources": [{"module": "module.web", "mode": "managed", "type": "aws_security_group", "name": "alerts",
		"provider": "provider.aws", "instances": [{"schema_version": 1, "attributes": {"id": "`+*group.GroupId+`",
		"name": "Orders_7390-web", "description": "Managed by Terraform", "revoke_rules_on_delete": false}}]}]}`)

	s.as(s.admin, "adopt", "--blueprint", "renamed", "--state", filepath.Join(state, "terraform.tfstate"),
		"--name", "orders-old", "--region", region, "--owner", "team-a")
	require.Equal(t, "Orders_7390-web", s.get("orders-old").Outputs["name"])
	require.Empty(t, s.do(action("orders-old", client.Apply)).Plan.Changes)
	eventually(t, func(c *assert.CollectT) {
		require.Contains(c, repoFile(c, "orders-old", "terraform.tfvars"), `name = "Orders_7390"`)
	})
	s.do(action("orders-old", client.Release))

	s.as(s.admin, "adopt", "--blueprint", "renamed", "--import", "aws_security_group.this="+*group.GroupId,
		"--set", "name=Orders_7390", "--name", "orders-again", "--region", region, "--owner", "team-a")
	s.do(action("orders-again", client.Destroy))
}

func adoptsByItsOutputs(s *stack) {
	t := s.t
	s.publish(folder(t, "README.md", "Own", "main.tf", `
		variable "name" { type = string }
		resource "aws_security_group" "this" { name = lower(var.name) }
		output "path" { value = "/apps/${var.name}/" }
		output "notes" { value = file("${path.module}/README.md") }`), "--name", "lowered")
	group, err := cloud().CreateSecurityGroup(t.Context(), &ec2.CreateSecurityGroupInput{
		GroupName: new("billing"), Description: new("Managed by Terraform"),
	})
	require.NoError(t, err)
	state := folder(t, "terraform.tfstate", `{"version": 4, "outputs": {
		"path": {"value": "/apps/Billing/", "type": "string"}, "notes": {"value": "Earlier", "type": "string"}},
		"resources": [{"mode": "managed", "type": "aws_security_group", "name": "this",
		"provider": "provider.aws", "instances": [{"schema_version": 1, "attributes": {"id": "`+*group.GroupId+`",
		"name": "billing", "description": "Managed by Terraform", "revoke_rules_on_delete": false}}]}]}`)
	adopt := []string{
		"adopt", "--blueprint", "lowered", "--state", filepath.Join(state, "terraform.tfstate"),
		"--name", "bill", "--region", region, "--owner", "team-a",
	}

	_, said, code := s.cli(s.admin, append(adopt, "--set", "name=other")...)
	require.NotZero(t, code)
	require.Contains(t, said, `replace aws_security_group.this to change name from "billing" to "other"`)
	require.Contains(t, said, "Try the input name")

	_, said, code = s.cli(s.admin, append(adopt, "--set", "name=billing")...)
	require.NotZero(t, code)
	require.Contains(t, said, `give the input name as "Billing"`)
	require.Empty(t, s.get("bill").Outputs)

	_, said, code = s.cli(s.admin, adopt...)
	require.Zero(t, code, said)
	require.Contains(t, said, `variable name gets "Billing"`)
	require.Contains(t, said, "differ from those in the state: notes.")
	require.Equal(t, "/apps/Billing/", s.get("bill").Outputs["path"])

	s.as(s.admin, "release", "bill", "--yes", "--output", filepath.Join(state, "released.tfstate"))
	require.Equal(t, "Own", repoFile(t, "bill", "README.md"))
}

func adoptsZerosAndACLs(s *stack) {
	t, ctx := s.t, s.t.Context()
	made, err := cloud().CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.71.0.0/16")})
	require.NoError(t, err)
	vpc := made.Vpc.VpcId
	group, err := cloud().CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{
		VpcId: vpc, GroupName: new("zeros"), Description: new("zeros"),
	})
	require.NoError(t, err)
	inside := []types.IpRange{{CidrIp: new("10.71.0.0/16")}}
	_, err = cloud().AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{
		GroupId: group.GroupId, IpPermissions: []types.IpPermission{
			{IpProtocol: new("tcp"), FromPort: new(int32(0)), ToPort: new(int32(65535)), IpRanges: inside},
			{IpProtocol: new("icmp"), FromPort: new(int32(0)), ToPort: new(int32(0)), IpRanges: inside},
		},
	})
	require.NoError(t, err)
	list, err := cloud().CreateNetworkAcl(ctx, &ec2.CreateNetworkAclInput{VpcId: vpc})
	require.NoError(t, err)
	_, err = cloud().CreateNetworkAclEntry(ctx, &ec2.CreateNetworkAclEntryInput{
		NetworkAclId: list.NetworkAcl.NetworkAclId, RuleNumber: new(int32(100)), Protocol: new("6"), Egress: new(false),
		RuleAction: types.RuleActionAllow, CidrBlock: new("10.71.0.0/16"),
		PortRange: &types.PortRange{From: new(int32(0)), To: new(int32(1023))},
	})
	require.NoError(t, err)

	s.await(s.submit(s.admin, adoptByType("zeros", "aws_vpc", *vpc)), client.RunSucceeded)
	code := s.code("zeros")
	require.Regexp(t, `from_port += 0\n +to_port += 65535\n`, code)
	require.Regexp(t, `from_port += 0\n +to_port += 0\n`, code)
	require.Regexp(t, `(?s)resource "aws_network_acl".*from_port += 0\n +to_port += 1023\n`, code)
	require.Empty(t, s.do(action("zeros", client.PlanOnly)).Plan.Changes)
}

func discoversVolumesAndRoles(s *stack) {
	t, ctx := s.t, s.t.Context()
	images, err := cloud().DescribeImages(ctx, &ec2.DescribeImagesInput{})
	require.NoError(t, err)
	launched, err := cloud().RunInstances(ctx, &ec2.RunInstancesInput{
		ImageId: images.Images[0].ImageId, InstanceType: types.InstanceTypeT3Micro,
		MinCount: new(int32(1)), MaxCount: new(int32(1)),
	})
	require.NoError(t, err)
	machine := launched.Instances[0]
	volume, err := cloud().CreateVolume(ctx, &ec2.CreateVolumeInput{
		AvailabilityZone: machine.Placement.AvailabilityZone, Size: new(int32(5)),
	})
	require.NoError(t, err)
	_, err = cloud().AttachVolume(ctx, &ec2.AttachVolumeInput{
		InstanceId: machine.InstanceId, VolumeId: volume.VolumeId, Device: new("/dev/sdf"),
	})
	require.NoError(t, err)

	listed := s.as(s.admin, "discover", "--type", "aws_ebs_volume,aws_network_acl", "--region", region)
	require.Contains(t, listed, *volume.VolumeId)
	require.NotContains(t, listed, *machine.BlockDeviceMappings[0].Ebs.VolumeId, "a root disk is part of its instance")
	require.Regexp(t, `aws_network_acl .*AWS made it by default`, listed)

	_, err = iam.NewFromConfig(servers.AWS.SDK(region)).CreateRole(ctx, &iam.CreateRoleInput{
		RoleName: new("in-every-region"), AssumeRolePolicyDocument: new(`{"Version": "2012-10-17", "Statement": [
			{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]}`),
		Tags: []iamtypes.Tag{{Key: new("Found"), Value: new("anywhere")}},
	})
	require.NoError(t, err)
	s.as(s.admin, "discover", "--type", "aws_iam_role", "--region", region)
	listed = s.as(s.admin, "adopt", "--all", "--type", "all", "--tag", "Found", "--region", "eu-west-1", "--no-scan",
		"--owner", "team-a", "--dry-run")
	require.Regexp(t, `in-every-region +eu-west-1 .* adoptable`, listed)
}
