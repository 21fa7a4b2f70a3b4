package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

const (
	upgradesPage   = "docs/platform/upgrades.md"
	randomProvider = "hashicorp/random"
	awsProvider    = "hashicorp/aws"
)

// ofProviders tells the examples that need a mirror of their own from the others on their page.
func ofProviders(block string) bool { return strings.Contains(block, "api-key") }

// olderMirror returns a mirror that has an older version of a provider in place of the usual one, and how to bring the
// usual one in beside it.
func olderMirror(t *testing.T, name, older, usual string) (mirror string, bringIn func()) {
	mirror = sandboxtest.Mirror(t)
	aside := filepath.Join(t.TempDir(), usual)
	require.NoError(t, os.Rename(sandboxtest.Release(mirror, name, usual), aside))
	sandboxtest.AddOlder(t, mirror, name, older)
	return mirror, func() { require.NoError(t, os.Rename(aside, sandboxtest.Release(mirror, name, usual))) }
}

func usingMirror(mirror string) func(*config.Config) {
	return func(c *config.Config) { c.Engine.PluginDir = mirror }
}

func (s *stack) publishKeys(constraint string) {
	s.publish(folder(s.t, "blueprint.yaml", "name: keys", "module/main.tf", `
		terraform {
		  required_providers { random = { source = "hashicorp/random", version = "`+constraint+`" } }
		}
		variable "keys" { default = 1 }
		variable "generation" { default = "first" }
		resource "random_password" "this" {
		  count   = var.keys
		  length  = 20
		  keepers = { generation = var.generation }
		}
		output "keys" {
		  value     = random_password.this[*].result
		  sensitive = true
		}`))
}

func (s *stack) secretsOf(name string) map[string]any {
	secrets, err := s.a.Secrets(s.t.Context(), name)
	require.NoError(s.t, err)
	return secrets
}

// requireHeld looks at the record and at the repository.
func (s *stack) requireHeld(name, provider, version string) {
	s.t.Helper()
	require.Equal(s.t, version, s.get(name).Providers[provider])
	eventually(s.t, func(c *assert.CollectT) {
		require.Contains(c, repoFile(c, name, blueprint.LockFile), provider+"\" {\n  version = \""+version+`"`)
	})
}

func (s *stack) awaitNewer(name, provider, version string) {
	eventually(s.t, func(c *assert.CollectT) {
		listed, err := client.Collect(s.a.Resources(s.t.Context(), client.ResourceFilter{Contains: name}))
		require.NoError(c, err)
		require.Equal(c, version, listed[0].NewerProviders[provider])
	})
}

func TestMainPathAProviderIsUpgradedAndTakenBackAsTheManualSays(t *testing.T) {
	mirror, bringIn := olderMirror(t, "random", "2.3.0", "3.9.0")
	s := newStack(t, usingMirror(mirror))
	s.publishKeys(">= 2")
	canary, other := s.submit(s.a, from("keys", "api-key", nil)), s.submit(s.a, from("keys", "other-key", nil))
	s.await(canary, client.RunSucceeded)
	s.await(other, client.RunSucceeded)

	bringIn()
	s.awaitNewer("api-key", randomProvider, "3.9.0")
	again := s.do(action("api-key", client.Apply))
	require.Equal(t, "2.3.0", again.Providers[randomProvider])
	require.Contains(t, s.log(again), "hashicorp/random 2.3.0")
	s.requireHeld("api-key", randomProvider, "2.3.0")

	term, followed := s.terminal(s.a), 0
	for _, block := range shellBlocks(t, upgradesPage) {
		if !ofProviders(block) {
			continue
		}
		for _, command := range commandsOf(t, block) {
			var keys map[string]any
			if strings.HasPrefix(command, "rigger rollback") {
				// What is made and replaced under the newer provider must outlast the way back.
				s.do(client.Request{
					Action: client.Apply, Name: "api-key", Inputs: map[string]any{"keys": 2, "generation": "second"}, AllowReplace: true,
				})
				keys = s.secretsOf("api-key")
			}
			out := term.run(command)
			followed++
			switch {
			case strings.HasPrefix(command, "rigger get"):
				require.Contains(t, out, "hashicorp/random 2.3.0")
			case strings.HasPrefix(command, "rigger upgrade"):
				require.Contains(t, out, "Moves hashicorp/random from 2.3.0 to 3.9.0.")
				s.requireHeld("api-key", randomProvider, "3.9.0")
				s.requireHeld("other-key", randomProvider, "2.3.0")
				// No object changes, and yet a plan of a single object or action needs every layout to be the provider's.
				state, err := s.admin.State(t.Context(), "api-key", 0)
				require.NoError(t, err)
				require.Regexp(t, `"schema_version": ?3`, string(state))
			case strings.HasPrefix(command, "rigger blueprint rollout"):
				s.requireHeld("other-key", randomProvider, "3.9.0")
			case strings.HasPrefix(command, "rigger rollback"):
				require.Contains(t, out, "No object changes.")
				require.Equal(t, keys, s.secretsOf("api-key"))
			}
		}
	}
	require.Equal(t, 4, followed)
	s.requireHeld("api-key", randomProvider, "2.3.0")
	require.Nil(t, s.get("api-key").Previous)
	require.True(t, s.do(action("api-key", client.PlanOnly)).Plan.Empty())

	require.NoError(t, os.RemoveAll(sandboxtest.Release(mirror, "random", "2.3.0")))
	lacking := s.await(s.submit(s.a, action("api-key", client.Destroy)), client.RunFailed)
	require.Equal(t, "provider_missing", lacking.Error.Code)
	require.Contains(t, lacking.Error.Message, "hashicorp/random 2.3.0")
	require.Nil(t, lacking.AppliedAt)
}

func TestAResourceStaysOnItsAWSProviderUntilItIsUpgradedAndCanGoBack(t *testing.T) {
	const older, newer = "5.100.0", "6.46.0"
	mirror, bringIn := olderMirror(t, "aws", older, newer)
	s := newStack(t, usingMirror(mirror))
	s.publish(folder(t, "blueprint.yaml", "name: alerts", "module/main.tf", `
		variable "name" {}
		variable "topics" { default = 1 }
		variable "note" { default = "first" }
		data "aws_region" "this" {}
		resource "aws_sns_topic" "this" {
		  count = var.topics
		  name  = "${var.name}-${count.index}"
		}
		resource "aws_security_group" "this" {
		  name = var.name
		  tags = { Note = var.note }
		}
		output "arns" { value = concat(aws_sns_topic.this[*].arn, [aws_security_group.this.arn]) }`))
	s.do(from("alerts", "pinned-canary", nil))
	s.do(from("alerts", "pinned-other", nil))
	bringIn()

	s.awaitNewer("pinned-canary", awsProvider, newer)
	for _, request := range []client.Request{change("pinned-canary", "note", "second"), action("pinned-canary", client.Check)} {
		require.Equal(t, older, s.do(request).Providers[awsProvider])
	}
	require.Equal(t, client.DriftNone, s.get("pinned-canary").Drift.Status)

	move := func(request client.Request, from, to string) {
		request.Action, request.Name, request.Preview = client.Apply, "pinned-canary", true
		preview := s.await(s.submit(s.a, request), client.RunWaiting)
		require.Equal(t, []client.ProviderChange{{Source: awsProvider, Before: from, After: to}}, preview.Plan.Providers)
		require.Empty(t, preview.Plan.Addresses(client.Create, client.Replace, client.Delete))
		s.requireHeld("pinned-canary", awsProvider, from)
		_, err := s.a.Approve(t.Context(), preview.ID, client.Decision{PlanDigest: preview.Plan.Digest})
		require.NoError(t, err)
		require.NotContains(t, s.log(s.await(preview, client.RunSucceeded)), "without the fast path")
		s.requireHeld("pinned-canary", awsProvider, to)
	}
	move(client.Request{Upgrade: true}, older, newer)
	s.requireHeld("pinned-other", awsProvider, older)
	s.do(client.Request{Action: client.Apply, Name: "pinned-canary", Inputs: map[string]any{"topics": 2, "note": "third"}})
	arns := s.get("pinned-canary").Outputs["arns"]
	require.Len(t, arns, 3)

	move(client.Request{Rollback: true}, newer, older)
	require.Equal(t, arns, s.get("pinned-canary").Outputs["arns"])
	require.True(t, s.do(action("pinned-canary", client.PlanOnly)).Plan.Empty())
	require.Equal(t, 3, s.do(action("pinned-canary", client.Destroy)).Plan.Destroy)

	s.do(action("pinned-other", client.Release))
	eventually(t, func(c *assert.CollectT) { require.Contains(c, repoFile(c, "pinned-other", "README.md"), "Taking over") })
	s.requireHeld("pinned-other", awsProvider, older)
	// Plain Terraform keeps to the repository's version, though its mirror has the newer one.
	term := s.terminal(s.a)
	term.run("git clone " + strings.Replace(servers.GitURL, "//", "//"+servers.GitUser+":"+servers.GitToken+"@", 1) +
		"/" + servers.GitOrg + "/pinned-other")
	require.Contains(t, term.run("terraform -chdir=pinned-other init -no-color -plugin-dir="+mirror), "hashicorp/aws v"+older)
}

func TestWorkersPinWhatExistsAndShareTheRunsByTheirMirrors(t *testing.T) {
	mirror, bringIn := olderMirror(t, "random", "2.3.0", "3.9.0")
	s := newStack(t, usingMirror(mirror), func(c *config.Config) { c.Engine.DisableFastPath = true })
	s.publishKeys(">= 2")
	s.do(from("keys", "early-key", nil))
	keys := s.secretsOf("early-key")

	// As an earlier release would have left it.
	s.worker.Stop(syscall.SIGTERM, time.Minute)
	_, err := s.db.Exec(t.Context(), `UPDATE resources SET providers = NULL`)
	require.NoError(t, err)
	s.worker = s.startWorker()
	s.awaitLog(s.worker, "the worker is ready")
	bringIn()
	require.Equal(t, "2.3.0", s.get("early-key").Providers[randomProvider])

	out, _ := s.terminal(s.admin).try("rigger doctor")
	require.Contains(t, out, "hashicorp/random 2.3.0 (1 resource)")

	// A version that excludes the provider moves it, and the way back has both again.
	s.publishKeys("~> 3")
	s.do(client.Request{Action: client.Apply, Name: "early-key", Upgrade: true})
	s.requireHeld("early-key", randomProvider, "3.9.0")

	// The only worker that takes runs lacks the older version, and leaves the run to one that has it.
	s.worker.Stop(syscall.SIGTERM, time.Minute)
	lacking := s.startWorker(usingMirror(sandboxtest.Mirror(t)))
	back := s.submit(s.a, client.Request{Action: client.Apply, Name: "early-key", Rollback: true, AllowReplace: true})
	s.awaitLog(lacking, "The provider mirror lacks hashicorp/random 2.3.0")
	lacking.Stop(syscall.SIGTERM, time.Minute)
	s.startWorker()
	require.Greater(t, s.await(back, client.RunSucceeded).Attempt, 1)
	s.requireHeld("early-key", randomProvider, "2.3.0")
	require.Equal(t, keys, s.secretsOf("early-key"))
}

// Before version 6, the provider looks for an object in its own region, where another may have the same name.
func TestARollbackMistakesNoObjectForItsNamesake(t *testing.T) {
	mirror, bringIn := olderMirror(t, "aws", "5.100.0", "6.46.0")
	s := newStack(t, usingMirror(mirror))
	const home = `
		provider "aws" {
		  alias  = "west"
		  region = "us-west-2"
		}
		resource "aws_cloudwatch_log_group" "home" { name = "namesake" }
		resource "aws_cloudwatch_log_group" "aliased" {
		  provider = aws.west
		  name     = "aliased"
		}`
	s.publish(folder(t, "blueprint.yaml", "name: logs", "module/main.tf", home))
	s.do(from("logs", "namesakes", nil))
	bringIn()
	s.publish(folder(t, "blueprint.yaml", "name: logs", "module/main.tf", home+`
		resource "aws_cloudwatch_log_group" "west" {
		  name   = "namesake"
		  region = "us-west-2"
		}`))
	s.do(client.Request{Action: client.Apply, Name: "namesakes", Upgrade: true})
	before, err := s.admin.State(t.Context(), "namesakes", 0)
	require.NoError(t, err)

	back := client.Request{Action: client.Apply, Name: "namesakes", Rollback: true, AllowReplace: true}
	refused := s.await(s.submit(s.a, back), client.RunFailed)
	require.Equal(t, "beyond_provider", refused.Error.Code, refused.Error.Message)
	require.Contains(t, refused.Error.Message, "aws_cloudwatch_log_group.west")
	require.NotContains(t, refused.Error.Message, "aliased", "the older version reaches that through its alias")
	after, err := s.admin.State(t.Context(), "namesakes", 0)
	require.NoError(t, err)
	require.Equal(t, before, after)
	s.requireHeld("namesakes", awsProvider, "6.46.0")
}

func TestARollbackThatIsKilledOrCancelledKeepsEveryValue(t *testing.T) {
	mirror, bringIn := olderMirror(t, "random", "2.3.0", "3.9.0")
	s := newStack(t, usingMirror(mirror))
	publish := func(title string) {
		s.publish(folder(t, "blueprint.yaml", "name: signed", "module/main.tf", `
			variable "name" {}
			resource "random_password" "this" { length = 20 }
			resource "aws_sns_topic" "this" {
			  name         = var.name
			  display_name = "`+title+`"
			}
			output "key" {
			  value     = random_password.this.result
			  sensitive = true
			}`))
	}
	publish("first")
	s.do(from("signed", "torn-back", nil))
	key := s.secretsOf("torn-back")
	bringIn()
	publish("second")

	back := client.Request{Action: client.Apply, Name: "torn-back", Rollback: true, AllowReplace: true}
	for _, fate := range []string{"killed", "cancelled"} {
		s.do(client.Request{Action: client.Apply, Name: "torn-back", Upgrade: true})
		s.requireHeld("torn-back", randomProvider, "3.9.0")
		held := s.aws.Inject(faultproxy.Action("SetTopicAttributes"), faultproxy.HoldReply(), 1)
		run := s.submit(s.a, back)
		struck(t, held)
		if fate == "killed" {
			s.quickTakeover()
			s.await(run, client.RunSucceeded)
		} else {
			s.as(s.a, "cancel", run.ID)
			s.await(run, client.RunCancelled)
			held.Remove()
			s.do(back)
		}
		s.requireHeld("torn-back", randomProvider, "2.3.0")
		require.Equal(t, key, s.secretsOf("torn-back"), fate)
		require.Nil(t, s.get("torn-back").Previous, fate)
		require.True(t, s.do(action("torn-back", client.PlanOnly)).Plan.Empty(), fate)
	}
}
