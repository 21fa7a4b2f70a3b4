package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

type answer struct {
	status int
	header http.Header
	body   string
}

// call sends a request as typed, past the client library.
func (s *stack) call(token, method, path, body string, header ...string) answer {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	reply, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer func() { require.NoError(s.t, reply.Body.Close()) }()
	text, err := io.ReadAll(reply.Body)
	require.NoError(s.t, err)
	return answer{reply.StatusCode, reply.Header, string(text)}
}

func TestBadRequestsAreRefusedBeforeAnythingExists(t *testing.T) {
	s := newStack(t)
	for _, name := range []string{"my vm", "-a", "a-", "x.git", "café", strings.Repeat("a", 64)} {
		_, err := s.a.Submit(t.Context(), instance(name))
		problem := refused(t, err, http.StatusUnprocessableEntity, client.CodeInvalid)
		require.Contains(t, problem.Message, "1 to 63 letters")
		var suggestion string
		_, err = fmt.Sscanf(problem.Hint, "Try %q.", &suggestion)
		require.NoError(t, err)
		_, err = s.a.Validate(t.Context(), instance(suggestion))
		require.NoError(t, err)
	}

	const valid = `{"action":"apply","name":"refused","region":"us-east-1","owner":"team-a","inputs":{"instance_type":"t3.micro"}}`
	for _, c := range []struct{ from, to, field, says string }{
		{"us-east-1", "us-east-1a", "region", `\"us-east-1\"`},
		{"us-east-1", "us-east1", "region", `\"us-east-1\"`},
		{`"region"`, `"regoin"`, "regoin", `\"region\"`},
		{`"action"`, `"acton"`, "acton", `\"action\"`},
		{`"apply"`, `"aply"`, "action", `\"apply\"`},
		{"instance_type", "instance_typ", "inputs.instance_typ", `\"instance_type\"`},
		{`"owner":"team-a",`, "", "owner", "needs an owner"},
		{`"action"`, `"ttl":"soon","action"`, "ttl", "36 hours"},
		{`"action"`, `"tags":["a b"],"action"`, "tags", `\"a-b\"`},
		{`"action"`, `"description":"\u0000","action"`, "", "NUL"},
	} {
		reply := s.call(s.tokens[s.a], http.MethodPost, "/v1/requests", strings.Replace(valid, c.from, c.to, 1))
		require.Equal(t, http.StatusUnprocessableEntity, reply.status, reply.body)
		require.Equal(t, "application/problem+json", reply.header.Get("Content-Type"))
		require.Contains(t, reply.body, c.says)
		var problem struct{ Field string }
		require.NoError(t, json.Unmarshal([]byte(reply.body), &problem))
		require.Equal(t, c.field, problem.Field)
	}
	require.Equal(t, http.StatusBadRequest, s.call(s.tokens[s.a], http.MethodPost, "/v1/requests", "{").status)
	require.Equal(t, http.StatusRequestEntityTooLarge, s.call(s.tokens[s.a], http.MethodPost, "/v1/requests", strings.Repeat(" ", 1<<20)+valid).status)
	require.Equal(t, http.StatusOK, s.call(s.tokens[s.a], http.MethodPost, "/v1/requests/validate", "\uFEFF"+valid+"\r\n").status)
	for _, path := range []string{"/v1/runs/nothing", "/v1/runs/nothing/logs", "/v1/resources/nothing", "/v1/nothing"} {
		require.Equal(t, http.StatusNotFound, s.call(s.tokens[s.a], http.MethodGet, path, "").status, path)
	}

	all, err := client.Collect(s.a.Resources(t.Context(), client.ResourceFilter{Retired: true}))
	require.NoError(t, err)
	require.Empty(t, all)
	require.Empty(t, s.forge.Calls(faultproxy.Any))
}

func TestRequestsAreReadAsPeopleTypeThem(t *testing.T) {
	s := sharedStack(t)
	wanted, err := s.a.Validate(t.Context(), client.Request{
		Action: "Apply", Name: " Typed-1 ", Region: " US-East-1 ", Owner: " Team-A", Tags: []string{"Cost-Center", ""},
		Inputs: map[string]any{"instance_type": "T3.Micro"},
	})
	require.NoError(t, err)
	require.Equal(t, []any{"typed-1", region, teamA, "t3.micro", []string{"cost-center"}},
		[]any{wanted.Name, wanted.Region, wanted.Owner, wanted.Inputs["instance_type"], wanted.Tags})

	name, text := "typed-"+strings.Repeat("x", 57), "one\ntwo: # ${file(\"x\")} ${{ y }} <b> "+strings.Repeat("z", 400)
	request := bucket(name)
	request.Description, request.Tags = &text, []string{"cost-center"}
	first := s.do(request)
	var entity struct {
		Metadata struct {
			Description string
			Tags        []string
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(repoFile(t, name, "catalog-info.yaml")), &entity))
	require.Equal(t, text, entity.Metadata.Description)
	require.Contains(t, entity.Metadata.Tags, "cost-center")

	second := s.do(action(strings.ToUpper(name), client.Apply))
	require.Equal(t, first.ResourceID, second.ResourceID)
	require.Equal(t, text, s.get(name).Description, "what is left out keeps its value")

	request.Region = "eu-west-1"
	_, err = s.a.Submit(t.Context(), request)
	require.Equal(t, "region", refused(t, err, http.StatusUnprocessableEntity, client.CodeInvalid).Field)
}

func TestOnlyOwnersChangeAResource(t *testing.T) {
	s := sharedStack(t)
	run := s.do(bucket("owned"))
	takeover := bucket("owned")
	takeover.Owner = "team-b"
	for _, request := range []client.Request{bucket("owned"), takeover, action("owned", client.Destroy), bucket("not-theirs")} {
		_, err := s.b.Submit(t.Context(), request)
		refused(t, err, http.StatusForbidden, client.CodeForbidden)
	}
	_, err := s.b.Cancel(t.Context(), run.ID)
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	_, err = s.b.Configure(t.Context(), "owned", client.Settings{TTL: "1h"})
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	seen, err := s.b.Resource(t.Context(), "owned")
	require.NoError(t, err)
	require.Contains(t, seen.Denied["destroy"], teamA)

	takeover.Inputs = map[string]any{"versioning": true}
	_, err = s.a.Submit(t.Context(), takeover)
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	s.transfer("owned")
	require.Equal(t, teamB, s.get("owned").Owner)
	_, err = s.a.Submit(t.Context(), action("owned", client.Destroy))
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
}

func TestMainPathTokens(t *testing.T) {
	s := sharedStack(t)
	status := func(token string) int { return s.call(token, http.MethodGet, "/v1/resources", "").status }
	for _, token := range []string{"", "rgr_UNKNOWN", "a.b.c"} {
		require.Equal(t, http.StatusUnauthorized, status(token))
	}
	issue := func(c *client.Client, ttl string) *client.IssuedToken {
		issued, err := c.CreateToken(t.Context(), client.TokenRequest{Name: "ci", TTL: ttl})
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, status(issued.Secret))
		return issued
	}
	expiring, revoked := issue(s.a, "1h"), issue(s.a, "")
	require.WithinDuration(t, expiring.ExpiresAt, issue(client.New(s.url, expiring.Secret), "30d").ExpiresAt, time.Millisecond,
		"a token cannot outlive the one that issued it")
	_, err := s.db.Exec(t.Context(), `UPDATE tokens SET expires_at = now() WHERE id = $1`, expiring.ID)
	require.NoError(t, err)
	require.Equal(t, http.StatusUnauthorized, status(expiring.Secret))

	refused(t, s.b.RevokeToken(t.Context(), revoked.ID), http.StatusNotFound, client.CodeNotFound)
	require.NoError(t, s.a.RevokeToken(t.Context(), revoked.ID))
	require.Equal(t, http.StatusUnauthorized, status(revoked.Secret))

	_, err = s.a.CreateToken(t.Context(), client.TokenRequest{Name: "ci", Groups: []string{"platform"}})
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
}

func TestARepeatedKeyStartsOneRun(t *testing.T) {
	s := newStack(t)
	first, err := s.a.SubmitWithKey(t.Context(), "task-1", bucket("keyed"))
	require.NoError(t, err)
	s.api.Kill()
	s.api = s.startAPI()
	again, err := s.a.SubmitWithKey(t.Context(), "task-1", bucket("Keyed"))
	require.NoError(t, err)
	require.Equal(t, first.Run.ID, again.Run.ID)
	_, err = s.a.SubmitWithKey(t.Context(), "task-1", bucket("keyed-2"))
	refused(t, err, http.StatusUnprocessableEntity, "idempotency_key_reused")
	s.await(first.Run, client.RunSucceeded)
}

func TestFiftyCreatesOfOneName(t *testing.T) {
	s := newStack(t)
	s.startWorker()
	launch := s.aws.Inject(faultproxy.Action("RunInstances"), faultproxy.HoldRequest(), 1)
	accepted, errs := make([]*client.Submission, 50), make([]error, 50)
	var callers sync.WaitGroup
	for i := range accepted {
		callers.Go(func() { accepted[i], errs[i] = s.a.Submit(t.Context(), instance("fifty")) })
	}
	callers.Wait()
	launch.Remove()

	res := s.get("fifty")
	var runs []*client.Run
	for i, err := range errs {
		if err == nil {
			runs = append(runs, accepted[i].Run)
		} else {
			require.Equal(t, res.LastRunID, refused(t, err, http.StatusConflict, client.CodeRunActive).RunID)
		}
	}
	require.Len(t, runs, 1)
	s.await(runs[0], client.RunSucceeded)
	onlyInstance(t, res.ID, types.InstanceStateNameRunning)
	require.Len(t, s.forge.Calls(faultproxy.Route(http.MethodPost, "/api/v1/orgs/*/repos")), 1)
}

func TestListsAreFilteredAndPaged(t *testing.T) {
	s := newStack(t, func(c *config.Config) { c.API.RequestsPerSecond = 5 })
	s.worker.Kill()
	s.forge.Inject(faultproxy.Any, faultproxy.HoldRequest(), faultproxy.Always)
	for _, name := range []string{"paged-c", "paged-a", "paged-b"} {
		s.submit(s.a, instance(name))
	}
	other := bucket("paged-d")
	other.Owner = "team-b"
	s.submit(s.b, other)

	list := func(query string) (names []string) {
		for cursor := ""; ; {
			reply := s.call(s.tokens[s.admin], http.MethodGet, "/v1/resources?limit=2&"+query+cursor, "")
			var page client.Page[client.Resource]
			require.NoError(t, json.Unmarshal([]byte(reply.body), &page))
			require.NotNil(t, page.Items, reply.body)
			for _, res := range page.Items {
				names = append(names, res.Name[len("paged-"):])
			}
			if cursor = "&cursor=" + page.NextCursor; page.NextCursor == "" {
				return names
			}
		}
	}
	require.Equal(t, []string{"a", "b", "c", "d"}, list("status=Creating,ready"))
	require.Equal(t, []string{"a", "b", "c"}, list("owner=Team-A"))
	require.Equal(t, []string{"d"}, list("blueprint=aws-s3-bucket"))
	require.Equal(t, []string{"b"}, list("q=D-B"))
	require.Empty(t, list("q=%25"))

	reply := answer{}
	for i := 0; i < 1000 && reply.status != http.StatusTooManyRequests; i++ {
		reply = s.call(s.tokens[s.b], http.MethodGet, "/v1/me", "")
	}
	require.Equal(t, "1", reply.header.Get("Retry-After"))
	require.Equal(t, http.StatusOK, s.call(s.tokens[s.a], http.MethodGet, "/v1/me", "").status, "the limit is each caller's own")
}
