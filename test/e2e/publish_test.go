package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// folder writes files, given as names and contents in turn.
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		name := filepath.Join(dir, pair[0])
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(pair[1]), 0o644))
	}
	return dir
}

func testdata(t *testing.T, name string) string {
	dir, err := filepath.Abs(filepath.Join("testdata", name))
	require.NoError(t, err)
	return dir
}

// publish returns what the command printed.
func (s *stack) publish(args ...string) string {
	s.t.Helper()
	stdout, stderr, code := s.cli(s.admin, append([]string{"blueprint", "publish"}, args...)...)
	require.Zero(s.t, code, stderr)
	return stdout
}

func from(blueprint, name string, inputs map[string]any) client.Request {
	return client.Request{Action: client.Apply, Name: name, Region: region, Owner: "team-a", Blueprint: blueprint, Inputs: inputs}
}

func TestMainPathAPublishedModuleRunsWithItsAliasesAndSecrets(t *testing.T) {
	var login struct {
		Auth struct {
			Token string `json:"client_token"`
		}
	}
	require.NoError(t, servers.Vault.Call(t.Context(), http.MethodPost, "auth/token/create", map[string]any{"policies": []string{"root"}}, &login))
	require.NoError(t, servers.Vault.Call(t.Context(), http.MethodPost, "secret/data/rigger/vault-provider", map[string]any{"data": map[string]any{"token": login.Auth.Token}}, nil))
	s := newStack(t, func(c *config.Config) {
		settings := config.Provider{
			Settings: map[string]any{"address": servers.VaultAddr, "skip_child_token": "true"}, Secrets: map[string]string{"token": "secret/rigger/vault-provider#token"},
		}
		c.Providers = map[string]config.Provider{"vault": settings, "vault.second": settings}
	})
	module := func(note string) string {
		return folder(t, "blueprint.yaml", "name: spread\ninputs:\n  cidr: {default: 10.7.0.0/16}\n  note: {fixed: "+note+"}", "module/main.tf", `
			variable "name" {}
			variable "region" { type = string }
			variable "cidr" { type = string }
			variable "note" { type = string }
			provider "aws" {
			  region = var.region
			  default_tags { tags = { Team = "a", "rigger:id" = "nobody" } }
			}
			provider "aws" {
			  alias  = "west"
			  region = "us-west-2"
			}
			provider "vault" { alias = "second" }
			resource "aws_vpc" "home" { cidr_block = var.cidr }
			resource "aws_vpc" "west" {
			  provider   = aws.west
			  cidr_block = var.cidr
			}
			module "policy" { source = "./policy" }
			module "second" {
			  source    = "./policy"
			  providers = { vault = vault.second }
			}
			output "westId" { value = aws_vpc.west.id }
			output "note" { value = var.note }`,
			"module/policy/main.tf", `
			terraform {
			  required_providers { vault = { source = "hashicorp/vault" } }
			}
			resource "random_id" "this" { byte_length = 4 }
			resource "vault_policy" "this" {
			  name   = "spread-${random_id.this.hex}"
			  policy = "# nothing"
			}`)
	}
	_, stderr, code := s.cli(s.a, "blueprint", "publish", module("first"))
	require.NotZero(t, code)
	require.Contains(t, stderr, "Only a publisher")
	require.Contains(t, s.publish(module("first")), "Published spread v1")

	created := s.do(from("spread", "spread", nil))
	require.NotContains(t, s.log(created), "without the fast path")
	res := s.get("spread")
	west, err := ec2.NewFromConfig(servers.AWS.SDK("us-west-2")).DescribeVpcs(t.Context(), &ec2.DescribeVpcsInput{VpcIds: []string{res.Outputs["westId"].(string)}})
	require.NoError(t, err)
	tags, _ := json.Marshal(west.Vpcs[0].Tags)
	require.Contains(t, string(tags), res.ID)
	state, err := s.admin.State(t.Context(), "spread", 0)
	require.NoError(t, err)
	require.Contains(t, string(state), `"Team": "a"`)
	require.NotContains(t, string(state)+s.log(created), login.Auth.Token)
	require.Contains(t, repoFile(t, "spread", "main.tf"), resource.TagOwner)

	user := bucket("spread-user")
	user.References = map[string]string{"Bucket_Name": "SPREAD.WestID"}
	planned, err := s.a.Validate(t.Context(), user)
	require.NoError(t, err)
	require.Equal(t, map[string]string{"bucket_name": "spread.westId"}, planned.References)

	s.publish(module("second"))
	upgrade := s.do(client.Request{Action: client.Apply, Name: "spread", Upgrade: true})
	require.True(t, upgrade.Plan.Empty())
	require.Equal(t, []client.AttributeChange{{Path: "note", Before: "first", After: "second"}}, upgrade.Plan.Outputs)
	s.do(action("spread", client.Destroy))
}

func TestPublishingSaysWhatARunWouldLack(t *testing.T) {
	require.NoError(t, servers.Vault.AddRole(t.Context(), servers.AWS, "rigger-narrow",
		`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": ["sts:*", "iam:Simulate*", "ec2:*"], "Resource": "*"}]}`))
	s := newStack(t, func(c *config.Config) {
		c.Accounts["narrow"] = config.Account{ID: sandbox.AccountID, Role: "rigger-narrow"}
	})
	said := s.publish(folder(t, "main.tf", `
		terraform {
		  required_providers { postgresql = { source = "cyrilgdn/postgresql" } }
		}
		provider "postgresql" { host = "db.example.com" }
		resource "aws_vpc" "this" {}
		resource "aws_sqs_queue" "this" {}`), "--name", "Lacking")
	require.Regexp(t, `(?s)mirror has no \S+/cyrilgdn/postgresql.*engine.plugin_dir`, said)
	require.Contains(t, said, `Account narrow: The role cannot manage sqs (aws_sqs_queue). If the module makes those, add "sqs" to services`)
	require.Equal(t, 1, strings.Count(said, "cannot manage"))
}

func TestARolloutWaitsAtTheResourceThatItWouldReplace(t *testing.T) {
	s := newStack(t)
	version := func(display, name string) string {
		return folder(t, "blueprint.yaml", "name: topic", "module/main.tf", fmt.Sprintf(`
			variable "name" {}
			variable "legacy" { default = false }
			resource "aws_sns_topic" "this" {
			  name         = %s
			  display_name = %q
			}`, name, display))
	}
	s.publish(version("one", "var.name"))
	var runs []*client.Run
	for i := 1; i <= 20; i++ {
		runs = append(runs, s.submit(s.a, from("topic", fmt.Sprintf("rolled-%02d", i), map[string]any{"legacy": i == 13})))
	}
	for _, run := range runs {
		s.await(run, client.RunSucceeded)
	}
	s.publish(version("two", `var.legacy ? "${var.name}-new" : var.name`), "--label", "2.0")

	stdout, stderr, code := s.cli(s.admin, "blueprint", "rollout", "topic", "--yes", "--quiet")
	require.Equal(t, 7, code, stderr)
	require.Contains(t, stderr, "It will wait at rolled-13")
	require.Equal(t, 19, strings.Count(stdout, "upgraded"), stdout)
	require.Regexp(t, `rolled-13 +v1 +2.0 +\+1 ~0 -1 +planned`, stdout)
	require.Empty(t, s.aws.Calls(faultproxy.Action("DeleteTopic")))
	versions, _, _ := s.cli(s.b, "blueprint", "versions", "topic")
	require.Regexp(t, `(?s)2.0 +\w+ +current +19 +team-a.*v1 +\w+ +- +1 `, versions)

	_, stderr, code = s.cli(s.admin, "blueprint", "retire", "topic", "v1")
	require.Zero(t, code, stderr)
	s.do(action("rolled-13", client.Destroy))
}
