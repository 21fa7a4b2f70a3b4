package repo

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const descriptionFile = "../../../backstage-module/node_modules/@octokit/openapi/generated/api.github.com.json"

// Every operation of GitHub's REST API that Rigger calls.
const (
	opCreateInOrg   = "POST /orgs/{org}/repos"
	opCreateOwn     = "POST /user/repos"
	opGetRepo       = "GET /repos/{owner}/{repo}"
	opEditRepo      = "PATCH /repos/{owner}/{repo}"
	opGetTree       = "GET /repos/{owner}/{repo}/git/trees/{tree_sha}"
	opGetBlob       = "GET /repos/{owner}/{repo}/git/blobs/{file_sha}"
	opCreateStatus  = "POST /repos/{owner}/{repo}/statuses/{sha}"
	opListPulls     = "GET /repos/{owner}/{repo}/pulls"
	opCreatePull    = "POST /repos/{owner}/{repo}/pulls"
	opGetPull       = "GET /repos/{owner}/{repo}/pulls/{pull_number}"
	opListFiles     = "GET /repos/{owner}/{repo}/pulls/{pull_number}/files"
	opCompare       = "GET /repos/{owner}/{repo}/compare/{basehead}"
	opListComments  = "GET /repos/{owner}/{repo}/issues/{issue_number}/comments"
	opCreateComment = "POST /repos/{owner}/{repo}/issues/{issue_number}/comments"
	opEditComment   = "PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}"
	opGetOrg        = "GET /orgs/{org}"
	opGetTeam       = "GET /orgs/{org}/teams/{team_slug}"
	opGetTeamRepo   = "GET /orgs/{org}/teams/{team_slug}/repos/{owner}/{repo}"
	opAddTeamRepo   = "PUT /orgs/{org}/teams/{team_slug}/repos/{owner}/{repo}"
	opDropTeamRepo  = "DELETE /orgs/{org}/teams/{team_slug}/repos/{owner}/{repo}"
	opGetLevel      = "GET /repos/{owner}/{repo}/collaborators/{username}/permission"
	opAddUser       = "PUT /repos/{owner}/{repo}/collaborators/{username}"
	opDropUser      = "DELETE /repos/{owner}/{repo}/collaborators/{username}"
	opGetUser       = "GET /user"
	opGetApp        = "GET /app"
	opGetInstalled  = "GET /app/installations/{installation_id}"
	opIssueToken    = "POST /app/installations/{installation_id}/access_tokens"
)

var (
	operations = []string{
		opCreateInOrg, opCreateOwn, opGetRepo, opEditRepo, opGetTree, opGetBlob, opCreateStatus, opListPulls, opCreatePull,
		opGetPull, opListFiles, opCompare, opListComments, opCreateComment, opEditComment, opGetOrg, opGetUser, opGetApp, opIssueToken,
		opGetInstalled, opGetTeam, opGetTeamRepo, opAddTeamRepo, opDropTeamRepo, opGetLevel, opAddUser, opDropUser,
	}
	componentRef = regexp.MustCompile(`"#/components/([^/"]+)/([^/"]+)"`)
)

// githubDescription loads only those operations, and what they refer to, out of 13 MB.
var githubDescription = sync.OnceValues(func() (*openapi3.T, error) {
	text, err := os.ReadFile(descriptionFile)
	if err != nil {
		return nil, err
	}
	type section = map[string]map[string]json.RawMessage
	var whole struct{ Paths, Components section }
	if err := json.Unmarshal(text, &whole); err != nil {
		return nil, err
	}
	paths, components := section{}, section{}
	var keep func(from, to section, group, name string)
	keep = func(from, to section, group, name string) {
		if to[group] == nil {
			to[group] = map[string]json.RawMessage{}
		}
		if _, kept := to[group][name]; kept {
			return
		}
		to[group][name] = from[group][name]
		for _, ref := range componentRef.FindAllSubmatch(from[group][name], -1) {
			keep(whole.Components, components, string(ref[1]), string(ref[2]))
		}
	}
	for _, op := range operations {
		method, path, _ := strings.Cut(op, " ")
		keep(whole.Paths, paths, path, strings.ToLower(method))
	}
	if text, err = json.Marshal(fields{"openapi": "3.0.3", "paths": paths, "components": components}); err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(text)
})

func describedRoute(t *testing.T, op string) *routers.Route {
	t.Helper()
	doc, err := githubDescription()
	require.NoError(t, err, "run yarn install in backstage-module")
	method, path, _ := strings.Cut(op, " ")
	item := doc.Paths.Value(path)
	return &routers.Route{Spec: doc, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)}
}

// checkRequest is stricter than the description, which lets unknown parameters and fields pass. It returns the body.
func checkRequest(t assert.TestingT, route *routers.Route, r *http.Request) fields {
	text, err := io.ReadAll(r.Body)
	assert.NoError(t, err)
	var body fields
	if len(text) > 0 {
		assert.NoError(t, json.Unmarshal(text, &body))
	}
	r.Body = io.NopCloser(bytes.NewReader(text))
	input := &openapi3filter.RequestValidationInput{Request: r, Route: route, PathParams: map[string]string{}}
	for _, parameter := range route.Operation.Parameters {
		input.PathParams[parameter.Value.Name] = r.PathValue(parameter.Value.Name)
	}
	assert.NoError(t, openapi3filter.ValidateRequest(r.Context(), input), route.Path)
	for name := range r.URL.Query() {
		assert.NotNil(t, route.Operation.Parameters.GetByInAndName("query", name), "%s has no parameter %s", route.Path, name)
	}
	for name := range body {
		assert.Contains(t, route.Operation.RequestBody.Value.Content.Get("application/json").Schema.Value.Properties, name)
	}
	return body
}

// describedReply completes the fields that a test cares for into a reply that the description allows. It fails the test
// for a status or a field that the description lacks, or for a value that it forbids.
func describedReply(t *testing.T, route *routers.Route, status int, given any) []byte {
	t.Helper()
	response := route.Operation.Responses.Status(status)
	require.NotNil(t, response, "%s is not described to answer %d", route.Path, status)
	schema := response.Value.Content.Get("application/json").Schema.Value
	text, err := json.Marshal(complete(t, schema, given))
	require.NoError(t, err)
	var decoded any
	require.NoError(t, json.Unmarshal(text, &decoded))
	require.NoError(t, schema.VisitJSON(decoded, openapi3.VisitAsResponse()), route.Path)
	return text
}

// complete adds the least that schema requires to a value, which may be nil.
func complete(t *testing.T, schema *openapi3.Schema, given any) any {
	t.Helper()
	if choices := append(append(openapi3.SchemaRefs{}, schema.OneOf...), schema.AnyOf...); len(choices) > 0 {
		return complete(t, choices[0].Value, given)
	}
	switch object, isObject := given.(fields); {
	case given == nil && schema.Nullable:
		return nil
	case schema.Type.Is("array"):
		items, _ := given.([]fields)
		list := []any{}
		for _, item := range items {
			list = append(list, complete(t, schema.Items.Value, item))
		}
		return list
	case schema.Type.Is("object") || isObject:
		whole := fields{}
		for _, name := range schema.Required {
			whole[name] = complete(t, schema.Properties[name].Value, nil)
		}
		for name, value := range object {
			require.Contains(t, schema.Properties, name)
			whole[name] = complete(t, schema.Properties[name].Value, value)
		}
		return whole
	case given != nil:
		return given
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Type.Is("string"):
		return "2026-01-01T00:00:00Z" // Not every time is described as one.
	case schema.Type.Is("boolean"):
		return false
	}
	return 1
}
