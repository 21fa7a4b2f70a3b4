package githubfront

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

func (f *Front) organizationRoutes() {
	const teamRepository = "/orgs/{org}/teams/{team}/repos/{owner}/{repo}"
	f.route("GET /user", http.StatusOK, func(c *call) (any, error) {
		if c.app {
			return nil, errNotPermitted
		}
		return forward(c)
	})
	f.route("GET /orgs/{org}", http.StatusOK, organization)
	f.route("GET /orgs/{org}/teams/{team}", http.StatusOK, func(c *call) (any, error) { return team(c) }, "members:read")
	f.route("GET "+teamRepository, http.StatusOK, teamAccess, "members:read", "administration:read")
	f.route("PUT "+teamRepository, http.StatusNoContent, setTeamAccess, "members:read", "administration:write")
	f.route("DELETE "+teamRepository, http.StatusNoContent, setTeamAccess, "members:read", "administration:write")
}

// organization answers even an App that is installed elsewhere, since an organization's profile is public.
func organization(c *call) (any, error) {
	found, err := forwardAs[object](c)
	reply := object{"id": found["id"], "login": found["username"], "type": "Organization"}
	// Its settings take a permission that the App does not ask for.
	if !c.app {
		reply["default_repository_permission"], reply["members_can_fork_private_repositories"] = "read", false
	}
	return reply, err
}

func team(c *call) (object, error) {
	teams, err := get[[]object](c, "/orgs/"+c.r.PathValue("org")+"/teams?limit=50")
	if err != nil {
		return nil, err
	}
	for _, found := range teams {
		if slug := strings.ToLower(field[string](found, "name")); slug == strings.ToLower(c.r.PathValue("team")) {
			return object{"id": found["id"], "name": found["name"], "slug": slug}, nil
		}
	}
	return nil, errNotFound
}

func teamRoute(c *call) (string, error) {
	found, err := team(c)
	return fmt.Sprintf("/teams/%v%s", found["id"], c.repository()), err
}

// A team of Gitea's has one level for all its repositories, which in the sandbox is write.
func teamAccess(c *call) (any, error) {
	route, err := teamRoute(c)
	if err != nil {
		return nil, err
	}
	found, err := get[object](c, route)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(c.r.Header.Get("Accept"), "repository+json") {
		c.status = http.StatusNoContent
	}
	found["permissions"] = object{"pull": true, "push": true, "admin": false}
	return found, nil
}

// setTeamAccess leaves a team that is to read with the base permission, which gives that already.
func setTeamAccess(c *call) (any, error) {
	route, err := teamRoute(c)
	if err != nil {
		return nil, err
	}
	method := http.MethodDelete
	if slices.Contains([]string{"push", "maintain", "admin"}, field[string](c.body, "permission")) {
		method = c.r.Method
	}
	return ask[any](c, method, route, nil)
}
