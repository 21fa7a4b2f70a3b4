package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
)

// offerPair publishes the stack pair, in which app takes the password of keys.
func (s *stack) offerPair() {
	s.offer("pair-keys", `
		variable "length" { default = 16 }
		resource "random_password" "this" {
		  length  = var.length
		  special = false
		}
		output "password" {
		  value     = random_password.this.result
		  sensitive = true
		}`, "type: keys", "operations: {rotate: {title: Rotate, replace: [random_password.this]}}")
	s.offer("pair-app", `
		variable "note" { default = "" }
		variable "password" {
		  type      = string
		  sensitive = true
		}
		resource "terraform_data" "this" { input = [var.note, var.password] }
		resource "random_id" "later" {
		  count       = var.note == "first" ? 0 : 1
		  byte_length = 4
		}
		output "note" { value = var.note }
		output "proof" { value = nonsensitive(sha256(var.password)) }`)
	s.publish(folder(s.t, "blueprint.yaml", `name: pair
inputs:
  note: {default: first}
members:
  keys: {blueprint: pair-keys}
  app:
    blueprint: pair-app
    inputs: {note: "${inputs.note}"}
    references: {password: keys.password}
outputs: {password: keys.password, note: app.note}
deliver: true
`))
}

func (s *stack) dump() string {
	dump, err := exec.CommandContext(s.t.Context(), servers.Tools.Bin("pg_dump"), s.config.Database.URL).Output()
	require.NoError(s.t, err)
	return string(dump)
}

func delivered(t *testing.T, team, path string) map[string]any {
	secret, err := vaultAs(t, team).KVv2("secret").Get(t.Context(), "rigger/apps/"+team+"/"+path)
	require.NoError(t, err)
	return secret.Data
}

func TestASecretPassesBetweenMembersAndShowsNowhere(t *testing.T) {
	s := newStack(t)
	const name = "paired"
	ctx := t.Context()
	proof := func(password string) any { return fmt.Sprintf("%x", sha256.Sum256([]byte(password))) }
	s.offerPair()
	created := s.do(from("pair", name, nil))
	first := s.password(name)
	require.Equal(t, proof(first), s.get(name + "-app").Outputs["proof"])
	require.Equal(t, map[string]any{"password": first, "note": "first"}, delivered(t, "team-a", name))
	require.Equal(t, map[string]any{"note": "first"}, s.get(name).Outputs)
	require.Contains(t, s.audited(client.AuditFilter{Resource: name}), "resource.secrets by team-a-member")
	_, err := s.b.Secrets(ctx, name)
	refused(t, err, http.StatusForbidden, client.CodeForbidden)

	outsider := from("pair-app", "paired-not", nil)
	outsider.References = map[string]string{"password": name + "-keys.password"}
	_, err = s.a.Submit(ctx, outsider)
	require.Contains(t, refused(t, err, http.StatusUnprocessableEntity, client.CodeInvalid).Hint, "within its stack")

	s.do(client.Request{Action: client.Apply, Name: name + "-keys", Operation: "rotate"})
	second := s.password(name)
	require.NotEqual(t, first, second)
	require.Equal(t, map[string]any{"password": second, "note": "first"}, delivered(t, "team-a", name))
	eventually(t, func(c *assert.CollectT) {
		require.Equal(c, []string{"password"}, s.get(name+"-app").StaleReferences)
	})
	// The members' orders are stored only while their batch lasts.
	preview := action(name, client.Apply)
	preview.Preview = true
	waiting := s.await(s.submit(s.a, preview), client.RunWaiting)
	batch, err := s.a.Batch(ctx, waiting.LeadsBatchID)
	require.NoError(t, err)
	dumpMidway := s.dump()
	_, err = s.a.Approve(ctx, waiting.ID, client.Decision{})
	require.NoError(t, err)
	s.await(waiting, client.RunSucceeded)
	require.Equal(t, proof(second), s.get(name + "-app").Outputs["proof"])
	require.Empty(t, s.get(name+"-app").StaleReferences)

	runs, err := client.Collect(s.a.RunsOf(ctx, name+"-app"))
	require.NoError(t, err)
	shown, err := json.Marshal([]any{s.get(name), s.get(name + "-app"), created, waiting, batch, runs})
	require.NoError(t, err)
	places := map[string]string{"the API": string(shown), "the database midway": dumpMidway, "the database": s.dump()}
	for _, log := range []string{s.worker.Log, s.api.Log} {
		text, err := os.ReadFile(log)
		require.NoError(t, err)
		places[log] = string(text)
	}
	type tree struct{ Tree []struct{ Path, Type string } }
	for _, entry := range gitea[tree](t, name, "/git/trees/main?recursive=true").Tree {
		if entry.Type == "blob" {
			places[entry.Path] = repoFile(t, name, entry.Path)
		}
	}
	require.Contains(t, places["members/app/member.json"], `"password": "keys.password"`)
	for place, text := range places {
		// A dump has bytes in hexadecimal.
		for _, secret := range []string{first, second, fmt.Sprintf("%x", first), fmt.Sprintf("%x", second)} {
			require.False(t, strings.Contains(text, secret), "%s has the password", place)
		}
	}

	s.do(action(name, client.Destroy))
	require.False(t, inVault(t, "team-a/"+name))
}

func TestAStacksSecretIsItsOwnOrTheRunFails(t *testing.T) {
	s := newStack(t, servers.AddEnvironments)
	const name = "handed"
	ctx := t.Context()
	s.offerPair()
	byHand := func(path string) {
		data := map[string]any{"data": map[string]any{"key": "kept"}}
		require.NoError(t, servers.Vault.Call(ctx, http.MethodPost, "secret/data/rigger/apps/team-a/"+path, data, nil))
	}
	to := func(path string) client.Request {
		request := from("pair", name, nil)
		request.Environment, request.Deliver = "dev", &client.Deliver{VaultPath: path}
		return request
	}

	byHand("dev/handed-taken")
	failed := s.await(s.submit(s.a, to("dev/handed-taken")), client.RunFailed)
	require.Contains(t, failed.Error.Message, "Rigger did not write")
	require.Nil(t, failed.AppliedAt, "it is found before any member is made")
	_, err := s.a.Submit(ctx, to("prod/handed"))
	refused(t, err, http.StatusUnprocessableEntity, client.CodeInvalid)

	s.do(to("dev/handed-first"))
	password := s.password(name)
	require.Equal(t, password, delivered(t, "team-a", "dev/handed-first")["password"])
	require.False(t, inVault(t, "team-a/dev/handed"))

	failed = s.await(s.submit(s.a, to("dev/handed-taken")), client.RunFailed)
	require.Contains(t, failed.Error.Message, "Rigger did not write")
	require.Equal(t, map[string]any{"key": "kept"}, delivered(t, "team-a", "dev/handed-taken"))
	require.Equal(t, "rigger/apps/team-a/dev/handed-first", s.get(name).Delivered.Path)

	s.do(to(""))
	require.Equal(t, password, delivered(t, "team-a", "dev/handed")["password"])
	require.False(t, inVault(t, "team-a/dev/handed-first"))

	s.approved(s.submit(s.a, client.Request{Action: client.Promote, Name: "handed-live", From: name, Environment: "prod"}))
	require.Equal(t, s.password("handed-live"), delivered(t, "team-a", "prod/handed-live")["password"])
	require.NotEqual(t, password, s.password("handed-live"))

	_, err = s.a.Configure(ctx, name, client.Settings{AutoFollow: new(true)})
	require.NoError(t, err)
	before := s.get(name + "-app").Outputs["proof"]
	s.do(client.Request{Action: client.Apply, Name: name + "-keys", Operation: "rotate"})
	eventually(t, func(c *assert.CollectT) {
		app := s.get(name + "-app")
		require.NotEqual(c, before, app.Outputs["proof"])
		require.Empty(c, app.ActiveRunID)
	})

	s.transfer(name)
	require.NotEmpty(t, delivered(t, "team-b", "dev/handed")["password"])
	require.False(t, inVault(t, "team-a/dev/handed"))
}

func TestAStackHasOneRepository(t *testing.T) {
	s := newStack(t, pollEvery(time.Second), func(c *config.Config) {
		c.Owners = map[string]config.Guardrails{teamA: {ReviewOnly: new(true)}}
	})
	const name = "recorded"
	ctx, repo := t.Context(), forgeRepo{t, name}
	recorded := func(commits int) {
		t.Helper()
		eventually(t, func(c *assert.CollectT) {
			require.Len(c, gitea[[]any](c, name, "/commits"), commits)
			require.Equal(c, "success", gitea[struct{ State string }](c, name, "/commits/main/status").State)
		})
	}
	s.offerPair()
	s.do(from("pair", name, nil))
	recorded(1)
	require.Equal(t, s.get(name).RepoURL, s.get(name+"-app").RepoURL)
	require.Contains(t, repoFile(t, name, "README.md"), "| [app](members/app) | `recorded-app` | `pair-app` | `keys` |")
	require.Contains(t, repoFile(t, name, "members/keys/module/main.tf"), "random_password")
	require.Contains(t, repoFile(t, name, "catalog-info.yaml"), "keys=keys")

	code := repo.open(map[string]string{"members/app/member.json": "{}"})
	require.Contains(t, code.says("Nothing was executed"), "members/app/member.json")
	pull := repo.open(map[string]string{valuesFile: "note = \"second\"\n"})
	require.Contains(t, pull.says("Ready to merge"), "app/random_id.later[0]")
	pull.shows("success")
	pull.merge(servers.GitUser, "squash")
	pull.says("### Applied")
	require.Equal(t, "second", s.get(name).Outputs["note"])
	require.Contains(t, repoFile(t, name, "members/app/member.json"), `"note": "second"`)
	recorded(3)

	proposal, err := s.a.Submit(ctx, change(name, "note", "third"))
	require.NoError(t, err)
	require.Equal(t, s.get(name).RepoURL+"/pulls/3", proposal.PullRequestURL)
	forgePull{forgeRepo: repo, number: 3}.says("Ready to merge")
	require.Equal(t, "second", s.get(name + "-app").Inputs["note"])
	forgePull{forgeRepo: repo, number: 3}.merge(servers.GitUser, "squash")
	forgePull{forgeRepo: repo, number: 3}.says("### Applied")
	require.Equal(t, "third", s.get(name).Outputs["note"])
	recorded(5)

	repo.push(map[string]string{"members/keys/module/main.tf": "# Gone."})
	s.differs(name, "members/keys/module/main.tf")
	_, err = s.a.RestoreRepository(ctx, name+"-keys")
	require.NoError(t, err)
	require.Empty(t, s.get(name).RepoDiffers)

	s.approved(s.submit(s.a, client.Request{Action: client.Apply, Name: name + "-keys", Operation: "rotate"}))
	require.Len(t, gitea[[]any](t, name, "/commits"), 7, "a member's run commits nothing")
	require.False(t, gitea[repository](t, name, "").Archived)

	s.transfer(name)
	eventually(t, func(c *assert.CollectT) {
		var granted []string
		require.NoError(c, s.db.QueryRow(ctx, `SELECT granted FROM records`).Scan(&granted))
		require.Equal(c, []string{"team:team-b"}, granted)
	})
	s.await(s.submit(s.b, action(name, client.Destroy)), client.RunSucceeded)
	eventually(t, func(c *assert.CollectT) { require.True(c, gitea[repository](c, name, "").Archived) })
	for _, member := range []string{"keys", "app"} {
		require.Error(t, servers.Gitea.Call(ctx, http.MethodGet, "/repos/"+servers.GitOrg+"/"+name+"-"+member, nil, nil))
	}
}
