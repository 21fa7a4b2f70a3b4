package githubfront

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	repositoryRoute      = "/repos/{owner}/{repo}"
	maxName              = 100
	maxDescription       = 350
	maxStatusDescription = 140
)

var notInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

func (f *Front) repositoryRoutes() {
	f.route("POST /orgs/{org}/repos", http.StatusCreated, createRepository, "administration:write")
	f.route("GET /orgs/{org}/repos", http.StatusOK, forward, "metadata:read")
	f.route("GET "+repositoryRoute, http.StatusOK, forward, "metadata:read")
	f.route("PATCH "+repositoryRoute, http.StatusOK, editRepository, "administration:write")
	f.route("DELETE "+repositoryRoute, http.StatusNoContent, forward, "administration:write")
	f.route("GET "+repositoryRoute+"/collaborators/{login}/permission", http.StatusOK, forward, "metadata:read")
	f.route("PUT "+repositoryRoute+"/collaborators/{login}", http.StatusNoContent, addCollaborator, "administration:write")
	f.route("DELETE "+repositoryRoute+"/collaborators/{login}", http.StatusNoContent, forward, "administration:write")
	f.route("POST "+repositoryRoute+"/statuses/{sha}", http.StatusCreated, createStatus, "statuses:write")
	f.route("GET "+repositoryRoute+"/commits/{ref}/status", http.StatusOK, readStatuses, "statuses:read")
	f.route("GET "+repositoryRoute+"/commits/{ref}/statuses", http.StatusOK, readStatuses, "statuses:read")
}

func createRepository(c *call) (any, error) {
	name := strings.TrimSuffix(notInName.ReplaceAllString(field[string](c.body, "name"), "-"), ".git")
	if len(name) > maxName {
		return nil, invalid("Repository", "name", "name is too long (maximum is 100 characters)")
	}
	if err := checkDescription(c); err != nil {
		return nil, err
	}
	if c.front.throttled() {
		return nil, invalid("Repository", "", "You have created too many repositories, too quickly. Please try again later.")
	}
	c.body["name"] = name
	created, err := forward(c)
	if statusOf(err) == http.StatusConflict {
		return nil, invalid("Repository", "name", "name already exists on this account")
	}
	return created, err
}

func editRepository(c *call) (any, error) {
	if err := checkDescription(c); err != nil {
		return nil, err
	}
	return forward(c)
}

// addCollaborator treats everyone as a member of the organization, who needs no invitation.
func addCollaborator(c *call) (any, error) {
	levels := map[string]string{
		"pull": "read", "triage": "read", "": "write", "push": "write", "maintain": "write", "admin": "admin",
	}
	level, known := levels[field[string](c.body, "permission")]
	if !known {
		return nil, invalid("Repository", "permission", "permission is not included in the list")
	}
	c.body["permission"] = level
	return forward(c)
}

func checkDescription(c *call) error {
	switch description := field[string](c.body, "description"); {
	case utf8.RuneCountInString(description) > maxDescription:
		return invalid("Repository", "description", "description cannot be more than 350 characters")
	case strings.ContainsFunc(description, unicode.IsControl):
		return invalid("Repository", "description", "description control characters are not allowed")
	}
	return nil
}

// requireUnarchived lets an archived repository be read, deleted and unarchived, and nothing else.
func (c *call) requireUnarchived() error {
	itself := strings.HasSuffix(c.r.Pattern, apiRoot+repositoryRoute)
	reopens := c.body["archived"] == false && len(c.body) == 1
	if c.r.Method == http.MethodGet || c.r.PathValue("repo") == "" ||
		itself && (reopens || c.r.Method == http.MethodDelete) {
		return nil
	}
	found, err := get[object](c, c.repository())
	if field[bool](found, "archived") {
		return &refusal{status: http.StatusForbidden, message: "Repository was archived so is read-only."}
	}
	return err
}

func createStatus(c *call) (any, error) {
	description, context := field[string](c.body, "description"), cmp.Or(field[string](c.body, "context"), "default")
	switch {
	case utf8.RuneCountInString(description) > maxStatusDescription:
		return nil, invalid("Status", "description", "description is too long (maximum is 140 characters)")
	case strings.ContainsFunc(description, func(r rune) bool { return utf8.RuneLen(r) == 4 }):
		return nil, invalid("Status", "description", "description doesn't accept 4-byte Unicode")
	case !c.front.roomForStatus(strings.ToLower(c.r.URL.Path + " " + context)):
		return nil, invalid("Status", "", "This SHA and context has reached the maximum number of statuses.")
	}
	return readStatuses(c)
}

// readStatuses renames the state of each status in Gitea's reply, which is one status, a list or a combined one.
func readStatuses(c *call) (any, error) {
	reply, err := forward(c)
	for _, status := range append(append(field[[]any](reply), field[[]any](reply, "statuses")...), reply) {
		if status, ok := status.(object); ok && status["status"] != nil {
			status["state"] = status["status"]
			delete(status, "status")
		}
	}
	return reply, err
}
