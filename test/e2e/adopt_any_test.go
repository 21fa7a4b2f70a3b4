package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/process"
)

// handRegion is used by no other test, so that all that is in it is known.
const handRegion = "eu-north-1"

// wideRole may do anything. Its name in AWS does not tell that it is Rigger's.
var wideRole = sync.OnceValue(func() error {
	ctx := context.Background()
	return errors.Join(servers.Vault.AddRole(ctx, servers.AWS, "provisioner", `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Resource": "*", "Action": [
		"sts:*", "tagging:*", "cloudformation:List*", "ec2:*", "s3:*", "dynamodb:*", "sqs:*", "sns:*", "ecr:*", "iam:*", "kms:*", "rds:*", "logs:*",
		"secretsmanager:*", "ssm:*", "lambda:*"]}]}`),
		servers.Vault.Call(ctx, http.MethodPost, "aws/roles/rigger-wide",
			map[string]any{"credential_type": "assumed_role", "role_arns": "arn:aws:iam::" + sandbox.AccountID + ":role/provisioner"}, nil))
})

func widely(t *testing.T) func(*config.Config) {
	require.NoError(t, wideRole())
	return func(c *config.Config) {
		c.Accounts = map[string]config.Account{c.Defaults.Account: {ID: sandbox.AccountID, Role: "rigger-wide"}}
		c.Defaults.Regions = append(slices.Clone(c.Defaults.Regions), handRegion)
	}
}

// outside runs a program as an administrator of both clouds.
func outside(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	tools := servers.Tools
	if program == "terraform" {
		tools = servers.Engines
	}
	out, err := process.Output(t.Context(), process.Spec{
		Path: tools.Bin(program), Args: args, Dir: dir,
		Env: servers.Tools.Env(dir, "AWS_ENDPOINT_URL="+servers.AWSEndpoint, "HTTP_PROXY="+servers.AWSEndpoint, "AWS_DEFAULT_REGION="+handRegion,
			"AWS_ACCESS_KEY_ID="+servers.AWS.AccessKeyID, "AWS_SECRET_ACCESS_KEY="+servers.AWS.SecretAccessKey,
			"GOOGLE_OAUTH_ACCESS_TOKEN="+servers.GCPAccessToken, "HTTPS_PROXY="+servers.GCPEndpoint, "GCE_METADATA_HOST=metadata.invalid",
			"GOOGLE_STORAGE_CUSTOM_ENDPOINT="+servers.GCPEndpoint+"/storage/v1/", "GOOGLE_COMPUTE_CUSTOM_ENDPOINT="+servers.GCPEndpoint+"/compute/v1/"),
	})
	require.NoError(t, err, out)
	return out
}

func (s *stack) as(c *client.Client, args ...string) string {
	s.t.Helper()
	stdout, stderr, code := s.cli(c, args...)
	require.Zero(s.t, code, stdout+stderr)
	return stdout
}

func (s *stack) code(name string) string {
	folder, err := s.a.Module(s.t.Context(), name)
	require.NoError(s.t, err)
	return string(folder.Files["module/main.tf"])
}

var (
	readsOrTags = regexp.MustCompile(`^(Describe|Get|List|Simulate|Tag|CreateTags$|AddTags)`)
	readingPath = regexp.MustCompile(`(?i)/(list|describe|get$|tags/)`)
)

func changesMoreThanTags(call faultproxy.Call) bool {
	if call.Action != "" {
		return !readsOrTags.MatchString(call.Action)
	}
	return call.Method != http.MethodGet && call.Method != http.MethodHead && !call.Query.Has("tagging") && !readingPath.MatchString(call.Path)
}

func TestAnAccountMadeByHandIsAdopted(t *testing.T) {
	s := newStack(t, widely(t))
	var network []string
	require.NoError(t, json.Unmarshal([]byte(outside(t, testdata(t, "account"), "python", "-B", "make.py")), &network))

	listed := s.as(s.admin, "discover", "--type", "all", "--region", handRegion)
	require.Regexp(t, `stacked .*The service cloudformation manages it`, listed)
	require.Regexp(t, `aws_vpc .*AWS made it by default`, listed)
	require.Regexp(t, `aws_lambda_function .*It cannot be read`, listed, "moto refuses the signature of GetFunction")
	require.NotRegexp(t, `provisioner|rigger-apply|rigger-plan|vault`, listed)

	roles := s.as(s.admin, "discover", "--type", "aws_iam_role", "--region", "US-East-1,eu-west-1", "--no-scan")
	require.Contains(t, roles, " us-east-1 ", "a role is in every region, whichever was scanned")
	require.NotContains(t, roles, " eu-west-1 ", "and is listed once")

	exported := filepath.Join(t.TempDir(), "network")
	s.as(s.admin, "export", "--region", handRegion, "--type", "AWS_VPC", "--out", exported)
	outside(t, exported, "terraform", "fmt", "-check", "-diff")
	outside(t, exported, "terraform", "init", "-plugin-dir", servers.Engines.Plugins())
	require.Contains(t, outside(t, exported, "terraform", "plan", "-no-color"), "15 to import, 0 to add, 0 to change, 0 to destroy")

	var results []struct {
		Type, Name, Result string
		Error              *client.Error
	}
	stdout, stderr, _ := s.cli(s.admin, "adopt", "--all", "--type", "all", "--no-scan", "--tag", "Made=by-hand", "--owner", "team-a", "--repo-prefix", "hand-", "--yes", "--json")
	require.NoError(t, json.Unmarshal([]byte(stdout), &results), stderr)
	// Neither the provider nor moto's search by tag lists a parameter group.
	s.as(s.admin, "adopt", "shop", "--type", "aws_db_parameter_group", "--region", handRegion, "--no-scan", "--name", "shop-tuning", "--owner", "team-a", "--yes")
	all := s.code("shop-tuning")
	var checks []*client.Run
	for _, result := range results {
		if result.Result != "adopted" {
			require.Equal(t, "skipped", result.Result, result.Error)
			continue
		}
		all += s.code(result.Name)
		checks = append(checks, s.submit(s.a, action(result.Name, client.PlanOnly)))
	}
	for _, run := range checks {
		require.Empty(t, s.await(run, client.RunSucceeded).Plan.Changes, run.ResourceName)
	}
	kinds := slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`resource "\w+"`).FindAllString(all, -1))))
	require.Len(t, kinds, 36, all)
	require.Empty(t, s.aws.Calls(changesMoreThanTags))
	require.NotRegexp(t, strings.Join(network, "|"), s.code("shop-vpc"))
	require.NotRegexp(t, `do-not-write|= (null|\[\]|\{\})\n|tags_all`, all)
	require.Contains(t, all, `"$${file(\"/etc/hostname\")} %%{ if x }"`)
	require.Contains(t, all, `"${aws_s3_bucket.by_hand_assets.arn}/*"`)

	coverage, err := client.Collect(s.admin.Coverage(t.Context()))
	require.NoError(t, err)
	require.Equal(t, strings.Count(all, "resource \"")-1, coverage[0].Managed)
	require.NotContains(t, s.as(s.admin, "adopt", "--all", "--type", "all", "--no-scan", "--tag", "Made=by-hand", "--owner", "team-a", "--dry-run"), "adoptable")
}

func handMadeNetwork(t *testing.T, cidr string) (vpc string, subnets []string) {
	made, err := cloud().CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new(cidr + ".0.0/16")})
	require.NoError(t, err)
	for _, block := range []string{".1.0/24", ".2.0/24"} {
		subnet, err := cloud().CreateSubnet(t.Context(), &ec2.CreateSubnetInput{VpcId: made.Vpc.VpcId, CidrBlock: new(cidr + block), AvailabilityZone: new(region + "a")})
		require.NoError(t, err)
		subnets = append(subnets, *subnet.Subnet.SubnetId)
	}
	return *made.Vpc.VpcId, subnets
}

func adoptByType(name, objectType, id string) client.Request {
	return client.Request{Action: client.Adopt, Name: name, Region: region, Owner: "team-a", Type: objectType, CloudID: id}
}

func TestMainPathAGeneratedModuleIsPulledEditedAndPublished(t *testing.T) {
	s := newStack(t)
	vpc, subnets := handMadeNetwork(t, "10.61")
	request := adoptByType("grown", "aws_vpc", vpc)
	_, err := s.a.Submit(t.Context(), request)
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	request.LeaveOut = subnets[1:]
	run := s.await(s.submit(s.admin, request), client.RunSucceeded)
	require.Equal(t, 2, run.Plan.Import)
	eventually(t, func(c *assert.CollectT) { require.Contains(c, repoFile(c, "grown", "main.tf"), "aws_vpc.this.id") })

	twice := s.await(s.submit(s.admin, adoptByType("grown-twice", "aws_subnet", subnets[0])), client.RunFailed)
	require.Contains(t, twice.Error.Message, "belongs to the resource grown")
	s.await(s.submit(s.admin, adoptByType("grown-rest", "aws_subnet", subnets[1])), client.RunSucceeded)
	s.do(action("grown-rest", client.Release))
	s.await(s.submit(s.admin, adoptByType("grown-again", "aws_subnet", subnets[1])), client.RunSucceeded)
	_, err = cloud().CreateTags(t.Context(), &ec2.CreateTagsInput{Resources: subnets[1:], Tags: []types.Tag{{Key: new("By"), Value: new("hand")}}})
	require.NoError(t, err)
	s.do(action("grown-again", client.Check))
	require.Len(t, s.get("grown-again").Drift.Changes, 1)
	s.do(action("grown-again", client.Destroy))

	dir := filepath.Join(t.TempDir(), "grown")
	s.as(s.a, "blueprint", "pull", "grown", dir)
	edited := strings.Replace(s.code("grown"), `"10.61.0.0/16"`, "\"10.61.0.0/16\"\ntags = { Purpose = var.purpose }", 1) + `variable "purpose" { default = "shop" }`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "module/main.tf"), []byte(edited), 0o600))
	s.publish(dir)
	upgrade := change("grown", "purpose", "billing")
	upgrade.Upgrade = true
	require.Equal(t, 1, s.do(upgrade).Plan.Change)
	_, err = s.a.Submit(t.Context(), from(s.get("grown").Blueprint, "grown-copy", nil))
	require.Contains(t, refused(t, err, http.StatusUnprocessableEntity, client.CodeInvalid).Message, "unlisted")
	s.do(action("grown", client.Destroy))
	require.False(t, alive(t, vpc))
}

func TestTheRoleThatRiggerWorksThroughIsNotAdopted(t *testing.T) {
	s := newStack(t, widely(t))
	s.publish(folder(t, "blueprint.yaml", "name: role", "module/main.tf", `resource "aws_iam_role" "this" { assume_role_policy = "{}" }`))
	own := from("role", "unfit-own", nil)
	own.Action, own.Imports = client.Adopt, map[string]string{"aws_iam_role.this": "provisioner"}
	require.Contains(t, s.await(s.submit(s.admin, own), client.RunFailed).Error.Message, "this: Rigger itself works through")
	s.do(action(own.Name, client.Destroy))
	require.Empty(t, s.aws.Calls(changesMoreThanTags))
}

const movedModule = `
	variable "cidr" {}
	variable "note" { default = "" }
	resource "random_password" "this" { length = 24 }
	resource "aws_vpc" "this" {
	  cidr_block = var.cidr
	  tags       = { Note = "n${var.note}" }
	}
	resource "aws_subnet" "this" {
	  for_each   = { "a=1" = 1 }
	  vpc_id     = aws_vpc.this.id
	  cidr_block = cidrsubnet(var.cidr, 8, each.value)
	}
	output "vpc_id" { value = aws_vpc.this.id }`

func TestAStateIsAdoptedFromPlainTerraform(t *testing.T) {
	s := newStack(t)
	laptop := folder(t, "network/main.tf", movedModule, "main.tf", `
		provider "aws" { region = "us-east-1" }
		resource "random_id" "beside" { byte_length = 2 }
		module "network" {
		  source = "./network"
		  cidr   = "10.62.0.0/16"
		}`)
	outside(t, laptop, "terraform", "init", "-plugin-dir", servers.Engines.Plugins())
	outside(t, laptop, "terraform", "apply", "-auto-approve")
	s.publish(filepath.Join(laptop, "network"), "--name", "moved")
	adopt := func(name, cidr string) (string, int) {
		stdout, stderr, code := s.cli(s.admin, "adopt", "--blueprint", "moved", "--state", filepath.Join(laptop, "terraform.tfstate"),
			"--name", name, "--region", region, "--owner", "team-a", "--set", "cidr="+cidr)
		return stdout + stderr, code
	}

	said, code := adopt("moved-in", "10.63.0.0/16")
	require.NotZero(t, code)
	require.Contains(t, said, "replace aws_vpc.this")
	require.Empty(t, s.aws.Calls(changesMoreThanTags))
	said, code = adopt("moved-in", "10.62.0.0/16")
	require.Zero(t, code, said)
	require.Contains(t, said, "not adopted: random_id.beside")
	said, code = adopt("moved-twice", "10.62.0.0/16")
	require.NotZero(t, code)
	require.Contains(t, said, "belongs to the resource moved-in")
	s.do(action("moved-twice", client.Destroy))

	vpc := s.get("moved-in").Outputs["vpc_id"].(string)
	s.cycle("moved-in", "note", "ow")
	s.unprotectAndDestroy("moved-in")
	require.False(t, alive(t, vpc))
}

func TestImportsFillABlueprintAfterAPreview(t *testing.T) {
	s := newStack(t)
	vpc, subnets := handMadeNetwork(t, "10.64")
	s.publish(folder(t, "main.tf", regexp.MustCompile(`.*(random_password|Note).*`).ReplaceAllString(movedModule, "")), "--name", "filled")
	request := from("filled", "filled", map[string]any{"cidr": "10.64.0.0/16"})
	request.Action, request.Imports = client.Adopt, map[string]string{"aws_vpc.this": vpc}
	require.Contains(t, s.await(s.submit(s.admin, request), client.RunFailed).Error.Message, `create aws_subnet.this["a=1"]`)

	_, _, code := s.cli(s.admin, "adopt", "--blueprint", "filled", "--name", "filled", "--region", region, "--owner", "team-a", "--preview",
		"--import", "aws_vpc.this="+vpc, "--import", `aws_subnet.this["a=1"]=`+subnets[0])
	require.NotZero(t, code)
	waiting, err := s.admin.Run(t.Context(), s.get("filled").LastRunID)
	require.NoError(t, err)
	require.Equal(t, client.RunWaiting, waiting.Status)
	rival := s.await(s.submit(s.admin, adoptByType("filled-rival", "aws_subnet", subnets[0])), client.RunFailed)
	require.Equal(t, resource.CodeConflict, rival.Error.Code)
	s.as(s.admin, "approve", waiting.ID, "--yes")
	require.Equal(t, 2, s.await(waiting, client.RunSucceeded).Plan.Import)
	require.Empty(t, s.do(action("filled", client.Apply)).Plan.Changes)
}

func TestALargeStateIsAdoptedAndNeverShown(t *testing.T) {
	s := newStack(t)
	laptop := folder(t, "main.tf", `
		resource "random_password" "this" { length = 30 }
		resource "terraform_data" "ballast" { triggers_replace = format("%30000000s", "") }
		resource "aws_vpc" "this" { cidr_block = "10.65.0.0/16" }`)
	s.publish(laptop, "--name", "large")
	require.NoError(t, os.WriteFile(filepath.Join(laptop, "provider.tf"), []byte(`provider "aws" { region = "us-east-1" }`), 0o600))
	outside(t, laptop, "terraform", "init", "-plugin-dir", servers.Engines.Plugins())
	outside(t, laptop, "terraform", "apply", "-auto-approve")
	state, err := os.ReadFile(filepath.Join(laptop, "terraform.tfstate"))
	require.NoError(t, err)
	password := regexp.MustCompile(`"bcrypt_hash": "(.+)"`).FindSubmatch(state)[1]

	request := from("large", "large-state", nil)
	request.Action, request.State = client.Adopt, state
	_, err = s.a.Submit(t.Context(), request)
	require.Error(t, err)
	request.Region = "eu-west-1"
	_, err = s.admin.Submit(t.Context(), request)
	require.Contains(t, refused(t, err, http.StatusUnprocessableEntity, client.CodeInvalid).Message, "are in us-east-1")
	request.Region = region
	run := s.await(s.submit(s.admin, request), client.RunSucceeded)
	shown, _ := json.Marshal(run)
	require.NotContains(t, string(shown)+s.log(run), string(password))
	var readable int
	require.NoError(t, s.db.QueryRow(t.Context(), `SELECT count(*) FROM states WHERE position($1 IN sealed) > 0`, password).Scan(&readable))
	require.Zero(t, readable)

	request.Name, request.State = "larger-state", []byte(`"`+strings.Repeat("a", 65<<20)+`"`)
	_, err = s.admin.Submit(t.Context(), request)
	require.Contains(t, refused(t, err, http.StatusRequestEntityTooLarge, "too_large").Message, "64 MiB")
}
