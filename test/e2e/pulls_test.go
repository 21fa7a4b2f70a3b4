package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// secondAPI starts another API process on the stack's database, and returns its address.
func (s *stack) secondAPI() string {
	address, err := sandbox.FreeAddress()
	require.NoError(s.t, err)
	s.startAPI(func(c *config.Config) { c.API.Listen = address })
	return "http://" + address
}

// deliver sends a webhook about a repository, signed with secret unless that is empty, and returns the status.
func deliver(t *testing.T, api, repo, secret string) int {
	body := fmt.Sprintf(`{"action": "closed", "repository": {"id": %d}}`, gitea[struct{ ID int }](t, repo, "").ID)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, api+"/webhooks/forge", strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Event", "pull_request")
	if secret != "" {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(body))
		request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	}
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	return reply.StatusCode
}

func TestMainPathMergedPullRequestResizesTheInstance(t *testing.T) {
	s := newStack(t, pollEvery(time.Hour))
	other, repo := s.secondAPI(), forgeRepo{t, "pull-resize"}
	created := s.do(instance(repo.name))
	repo.hook(s)
	sized := func(literal string) map[string]string {
		return map[string]string{valuesFile: "# Sized for the launch.\r\n\r\ninstance_type=" + literal + "\r\n"}
	}

	pull := repo.open(sized(`file("/etc/hostname")`))
	pull.says("terraform.tfvars, line 3: Only plain values")
	pull.shows("failure")
	pull.push(sized(`"t3.mirco"`))
	require.Contains(t, pull.says("Did you mean &#34;t3.micro&#34;?"), "line 3")
	require.Empty(t, s.pullRuns(pull, client.PlanOnly))
	pull.push(sized(`"m5.4xlarge"`))
	require.Contains(t, pull.says("Will need a review"), "more than 200.00 needs approval")
	pull.push(sized(`"t3.small"`))
	comment := pull.says("Ready to merge")
	require.Contains(t, comment, "0 to add, 1 to change, 0 to destroy")
	require.Contains(t, comment, `instance_type = "t3.micro" → "t3.small"`)
	require.Contains(t, comment, "12.84 → 20.43 USD a month")
	pull.shows("success")
	require.Equal(t, types.InstanceTypeT3Micro, onlyInstance(t, created.ResourceID, types.InstanceStateNameRunning).InstanceType)

	code := repo.open(map[string]string{"extra.tf": `data "external" "x" {}`})
	require.Contains(t, code.says("Nothing was executed"), "extra.tf")
	code.shows("failure")
	notes := repo.open(map[string]string{"notes.md": "Ours."})
	notes.shows("success")
	require.Empty(t, notes.comments(t))

	pull.merge(servers.GitUser, "merge")
	for _, api := range []string{s.url, other, s.url, other} {
		require.Equal(t, http.StatusAccepted, deliver(t, api, repo.name, s.config.Forge.WebhookSecret))
	}
	require.Equal(t, http.StatusUnauthorized, deliver(t, s.url, repo.name, ""))
	require.Equal(t, http.StatusUnauthorized, deliver(t, s.url, repo.name, "another secret"))
	pull.says("### Applied")
	require.Equal(t, types.InstanceTypeT3Small, onlyInstance(t, created.ResourceID, types.InstanceStateNameRunning).InstanceType)
	require.Empty(t, s.get(repo.name).RepoDiffers)

	code.merge(servers.GitUser, "squash")
	code.says("Merged, but nothing was run")
	s.differs(repo.name, "extra.tf")
	require.Empty(t, append(s.pullRuns(code, client.PlanOnly), s.pullRuns(code, client.Apply)...))
	applies := s.pullRuns(pull, client.Apply)
	require.Len(t, applies, 1)
	require.Equal(t, []string{"user:default/" + servers.GitUser, "pull_request"}, []string{applies[0].Requester, applies[0].Via})

	_, err := s.b.RestoreRepository(t.Context(), repo.name)
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	restored, err := s.a.RestoreRepository(t.Context(), repo.name)
	require.NoError(t, err)
	require.Empty(t, restored.RepoDiffers)
	require.NotContains(t, gitea[[]struct{ Name string }](t, repo.name, "/contents"), struct{ Name string }{"extra.tf"})
	require.Equal(t, sized(`"t3.small"`)[valuesFile], repo.values())
	require.Equal(t, []string{
		"repository.restore by team-a-member", "pull_request.refuse by maintainer", "request.apply by maintainer", "request.apply by team-a-member",
	}, slices.DeleteFunc(s.audited(client.AuditFilter{Resource: repo.name}), func(entry string) bool {
		return strings.HasPrefix(entry, "run.") || strings.HasPrefix(entry, "denied.")
	}))
}

func TestPollingAloneAppliesOnlyAnOwnersMerge(t *testing.T) {
	s := newStack(t, pollEvery(time.Second), func(c *config.Config) {
		c.ForgeUsers = map[string][]string{"poll-owner": {"user:default/ada", teamA}, "poll-neighbour": {"user:default/bob", teamB}}
		c.Rules = []config.Rule{{Name: "described", When: "before.description != resource.description", Effect: config.EffectReview, Message: "It is described anew."}}
	})
	repo, request := forgeRepo{t, "pull-poll"}, bucket("pull-poll")
	request.Inputs = map[string]any{"force_destroy": true, "tags": map[string]any{"Team": "a"}}
	s.do(request)
	written := repo.values()

	for _, login := range []string{"poll-stranger", "poll-neighbour"} {
		pull := repo.open(map[string]string{valuesFile: written + "versioning = true\n"})
		pull.merge(forgeLogin(t, login), "squash")
		require.Contains(t, pull.says("Merged, but nothing was run"), login)
		s.differs(repo.name, valuesFile)
		require.Empty(t, s.pullRuns(pull, client.Apply))
		_, err := s.a.RestoreRepository(t.Context(), repo.name)
		require.NoError(t, err)
		require.Equal(t, written, repo.values())
	}
	require.Equal(t, []string{"pull_request.refuse by bob", "pull_request.refuse by user:forge/poll-stranger"}, s.audited(client.AuditFilter{Action: "pull_request"}))

	repo.push(map[string]string{valuesFile: written + "harden = false\n", "main.tf": "# Gone."})
	s.differs(repo.name, "main.tf", valuesFile)
	require.Equal(t, 1, s.get(repo.name).Revision)

	// The merge removes one line, from a file that still holds the pushed one, while another change is under way.
	held := change(repo.name, "tags", map[string]any{"Team": "b"})
	held.Description = new("Held")
	ahead := s.await(s.submit(s.a, held), client.RunWaiting)
	pull := repo.open(map[string]string{valuesFile: "tags = { Team = \"a\" }\nharden = false\n"})
	pull.merge(forgeLogin(t, "poll-owner"), "rebase")
	pull.says("waiting for its turn")
	s.differs(repo.name, "main.tf")
	// What the branch gets after the merge is no part of it.
	pull.push(map[string]string{valuesFile: "versioning = true\n"})

	_, err := s.admin.Approve(t.Context(), ahead.ID, client.Decision{})
	require.NoError(t, err)
	pull.says("### Applied")
	require.Equal(t, map[string]any{"tags": map[string]any{"Team": "b"}}, s.get(repo.name).Inputs)
	require.Equal(t, "user:default/ada", s.pullRuns(pull, client.Apply)[0].Requester)
	eventually(t, func(c *assert.CollectT) {
		require.Equal(c, strings.NewReplacer(`"a"`, `"b"`, "force_destroy = true\n", "").Replace(written), repoFile(c, repo.name, valuesFile))
	})
	s.differs(repo.name)
	for _, commit := range gitea[[]struct{ SHA string }](t, repo.name, "/commits")[:2] {
		require.NotContains(t, repoFile(t, repo.name, valuesFile+"?ref="+commit.SHA), "force_destroy", "a commit undid the merge")
	}
}

func TestReviewOnlyOwnerChangesInputsByPullRequest(t *testing.T) {
	s := newStack(t, pollEvery(time.Second), func(c *config.Config) {
		c.Owners = map[string]config.Guardrails{teamA: {ReviewOnly: new(true)}}
	})
	ctx, repo := t.Context(), forgeRepo{t, "pull-review"}
	s.do(bucket(repo.name))
	proposed := func(accepted *client.Submission, err error) forgePull {
		t.Helper()
		require.NoError(t, err)
		number := accepted.Run.Options.PullRequest
		require.Equal(t, client.PlanOnly, accepted.Run.Action)
		require.Equal(t, fmt.Sprintf("%s/pulls/%d", accepted.Resource.RepoURL, number), accepted.PullRequestURL)
		return forgePull{forgeRepo: repo, number: number}
	}
	tagged := change(repo.name, "tags", map[string]any{"Team": "@everyone"})

	mixed := tagged
	mixed.Description = new("And this.")
	_, err := s.a.Submit(ctx, mixed)
	refused(t, err, http.StatusConflict, "review_required")

	// The forge fails the first try, and the client repeats it under the same key.
	outage := s.forge.Inject(faultproxy.Route(http.MethodPost, "/api/v1/repos/*/*/pulls"), faultproxy.Answer(http.StatusBadGateway, nil, ""), 3)
	pull := proposed(s.a.SubmitWithKey(ctx, "first", tagged))
	require.Equal(t, 3, outage.Hits())
	require.Equal(t, pull, proposed(s.a.SubmitWithKey(ctx, "first", tagged)))
	require.Contains(t, pull.says("Ready to merge"), "@everyone")
	require.Len(t, s.pullRuns(pull, client.PlanOnly), 1)
	require.Equal(t, pull, proposed(s.admin.Submit(ctx, tagged)))
	require.Len(t, gitea[[]any](t, repo.name, "/pulls?state=all"), 1)
	require.Empty(t, s.get(repo.name).Inputs)

	pull.merge(servers.GitUser, "merge")
	pull.says("### Applied")
	require.Equal(t, tagged.Inputs, s.get(repo.name).Inputs)

	// A change of anything else needs no pull request. Retrying one after a merge would bring old inputs back.
	described := client.Request{Action: client.Apply, Name: repo.name, Preview: true}
	waiting := s.await(s.submit(s.a, described), client.RunWaiting)
	_, err = s.a.Reject(ctx, waiting.ID, client.Decision{})
	require.NoError(t, err)
	back := proposed(s.a.Submit(ctx, client.Request{Action: client.Apply, Name: repo.name, Revision: 1}))
	back.merge(servers.GitUser, "squash")
	back.says("### Applied")
	_, err = s.a.Retry(ctx, waiting.ID)
	refused(t, err, http.StatusConflict, client.CodeConflict)
	require.Empty(t, s.get(repo.name).Inputs)

	// A file's change becomes a pull request too, the same one each time, while its new resource is made.
	const entry = "- {blueprint: aws-s3-bucket, owner: team-a, region: " + region + ", name: "
	file := filepath.Join(folder(t, "all.yaml", entry+repo.name+", inputs: {tags: {Team: file}}}\n"+entry+"pull-new}"), "all.yaml")
	for range 2 {
		require.Contains(t, s.as(s.a, "apply", "-f", file), fmt.Sprintf("/pulls/%d\n", back.number+1))
	}
	require.Empty(t, s.get(repo.name).Inputs)
	require.Equal(t, client.Ready, s.get("pull-new").Status)

	s.do(action(repo.name, client.Destroy))
	eventually(t, func(c *assert.CollectT) { require.True(c, gitea[repository](c, repo.name, "").Archived) })
}
