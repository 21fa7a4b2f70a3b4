package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"syscall"

	"github.com/rigger/rigger/sandbox/process"
)

const giteaSettings = `APP_NAME = Rigger sandbox
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %s
ROOT_URL = %s/
PUBLIC_URL_DETECTION = auto
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
`

// giteaHurry makes Gitea take note of a push before it answers. Otherwise a queue does, which is polled up to two
// seconds apart, and until then a new repository counts as empty: /contents panics, and /raw and /pulls answer 404.
const giteaHurry = `[queue]
TYPE = channel
[queue.push_update]
TYPE = immediate
`

// everyone is the team that stands for GitHub's base permission, Read.
const everyone = "everyone"

// Gitea is a running forge with one organization, which has the teams team-a, team-b and platform.
type Gitea struct {
	server
	URL string
	Org string
	// User is a site administrator who owns Org, and Token is theirs.
	User  string
	Token string
	// Password signs any of the forge's users in.
	Password string

	berth *berth
	tools Tools
}

// StartGitea starts a forge as Options.Hurry does, with its files in dir.
func StartGitea(ctx context.Context, tools Tools, dir string) (*Gitea, error) {
	return startGitea(ctx, tools, dir, true)
}

func startGitea(ctx context.Context, tools Tools, dir string, hurry bool) (_ *Gitea, err error) {
	address, err := FreeAddress()
	if err != nil {
		return nil, err
	}
	g := &Gitea{URL: "http://" + address, Org: "infra", User: "rigger", Password: rand.Text(), tools: tools}
	g.berth, err = newBerth(tools, filepath.Join(dir, "gitea"), "bin/git*", "libexec/git-core", "lib/*.so*")
	if err != nil {
		return nil, err
	}
	defer closeOnError(&err, g.Close)

	settings := fmt.Sprintf(giteaSettings, portOf(address), g.URL)
	if hurry {
		settings += giteaHurry
	}
	if err := g.berth.writeFile("app.ini", settings); err != nil {
		return nil, err
	}
	g.spec = g.command("web")
	if hurry {
		// Each push starts the program three more times, as its hooks.
		g.spec.Env = append(g.spec.Env, "GOGC=400")
	}
	g.spec.Log = filepath.Join(dir, "gitea.log")
	g.stopSignal = syscall.SIGKILL
	g.ready = answers(g.URL + "/api/v1/version")
	if err := g.Restart(ctx); err != nil {
		return nil, err
	}
	administrator := g.command("admin", "user", "create", "--admin", "--must-change-password=false",
		"--username", g.User, "--password", g.Password, "--email", g.User+"@example.com")
	if _, err := process.Output(ctx, administrator); err != nil {
		return nil, err
	}
	g.Token, err = g.issueToken(ctx, g.User)
	if err != nil {
		return nil, err
	}
	if err := g.Call(ctx, http.MethodPost, "/orgs", map[string]any{"username": g.Org}, nil); err != nil {
		return nil, err
	}
	return g, errors.Join(g.addTeam(ctx, everyone, "read"),
		g.AddTeam(ctx, "team-a"), g.AddTeam(ctx, "team-b"), g.AddTeam(ctx, "platform"))
}

// AddTeam makes a team of Org that can write to the repositories that it is given, which at first are none.
func (g *Gitea) AddTeam(ctx context.Context, name string) error { return g.addTeam(ctx, name, "write") }

func (g *Gitea) addTeam(ctx context.Context, name, level string) error {
	return g.Call(ctx, http.MethodPost, "/orgs/"+g.Org+"/teams", map[string]any{
		"name": name, "permission": level, "includes_all_repositories": name == everyone,
		"units_map": map[string]string{"repo.code": level, "repo.pulls": level, "repo.issues": level},
	}, nil)
}

// Call calls a route under /api/v1 as User, with JSON both ways. in and out may be nil.
func (g *Gitea) Call(ctx context.Context, method, route string, in, out any) error {
	return callJSON(ctx, method, g.URL+"/api/v1"+route, "token "+g.Token, in, out)
}

// AddUser makes another owner of Org and returns their token.
func (g *Gitea) AddUser(ctx context.Context, login string) (string, error) {
	return g.AddMember(ctx, login, "Owners")
}

// AddMember makes a member of one of Org's teams, who can also read every repository, and returns their token.
func (g *Gitea) AddMember(ctx context.Context, login, team string) (string, error) {
	user := map[string]any{
		"username": login, "password": g.Password, "email": login + "@example.com", "must_change_password": false,
	}
	if err := g.Call(ctx, http.MethodPost, "/admin/users", user, nil); err != nil {
		return "", err
	}
	var teams []struct {
		ID   int
		Name string
	}
	if err := g.Call(ctx, http.MethodGet, "/orgs/"+g.Org+"/teams?limit=50", nil, &teams); err != nil {
		return "", err
	}
	for _, found := range teams {
		if found.Name != team && found.Name != everyone {
			continue
		}
		if err := g.Call(ctx, http.MethodPut, fmt.Sprintf("/teams/%d/members/%s", found.ID, login), nil, nil); err != nil {
			return "", err
		}
	}
	return g.issueToken(ctx, login)
}

// AddWebhook delivers the pushes and pull requests of every repository in Org to url, signed with secret.
func (g *Gitea) AddWebhook(ctx context.Context, url, secret string) error {
	return g.Call(ctx, http.MethodPost, "/orgs/"+g.Org+"/hooks", map[string]any{
		"type": "gitea", "active": true, "events": []string{"push", "pull_request", "repository"},
		"config": map[string]string{"url": url, "content_type": "json", "secret": secret},
	}, nil)
}

// Lag puts a repository back as it is after its first push until Gitea's queue has run: it counts as empty.
func (g *Gitea) Lag(ctx context.Context, repository string) error {
	const script = `import sqlite3, sys
with sqlite3.connect("data/gitea.db", timeout=30) as db:
    db.execute("UPDATE repository SET is_empty = 1 WHERE name = ?", sys.argv[1:])`
	_, err := process.Output(ctx, process.Spec{
		Path: g.tools.Bin("python"), Args: []string{"-c", script, repository}, Dir: g.berth.home,
	})
	return err
}

// Close ends the server for good.
func (g *Gitea) Close() {
	g.Stop()
	g.berth.release()
}

func (g *Gitea) command(args ...string) process.Spec {
	return g.berth.spec("gitea",
		append([]string{"--work-path", g.berth.home, "--config", filepath.Join(g.berth.home, "app.ini")}, args...)...)
}

func (g *Gitea) issueToken(ctx context.Context, login string) (string, error) {
	var token struct{ SHA1 string }
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(login+":"+g.Password))
	err := callJSON(ctx, http.MethodPost, g.URL+"/api/v1/users/"+login+"/tokens", basic,
		map[string]any{"name": "sandbox", "scopes": []string{"all"}}, &token)
	return token.SHA1, err
}
