// Package githubfront makes a Gitea look and behave like a GitHub Enterprise Server with one organization and one App
// installed in it. Gitea keeps the repositories and decides what a person may do; the front adds GitHub's addresses,
// App tokens, permissions and limits, and serves only those parts of the REST API that it has been taught.
package githubfront

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"
)

// The App's identity.
const (
	AppID          = 1701
	InstallationID = 4711
	appSlug        = "rigger"
)

// Options describes a front.
type Options struct {
	// Address is the loopback host:port to listen on.
	Address string
	// Gitea is the URL of the server behind. The App acts there as User, an administrator, with Token.
	Gitea, User, Token string
	// Org is the organization in which the App is installed.
	Org string
	// Manifest is the App's, for its permissions and events.
	Manifest []byte
}

// Rules are what a test may change with Adjust. They start as GitHub's own.
type Rules struct {
	// Permissions are the installation's: read or write by name.
	Permissions map[string]string `json:"default_permissions"`
	// Events are those that the App's webhook gets.
	Events []string `json:"default_events"`
	// TokenLag is how long a new installation token is answered with 401.
	TokenLag time.Duration
	// TokenLife is how long one lasts. Shortening it also ends those already issued.
	TokenLife time.Duration
	// StatusesPerCommit bounds the statuses of one commit and context.
	StatusesPerCommit int
	// ThrottledCreations is how many of the next attempts to create a repository are refused as too quick.
	ThrottledCreations int
	// RequestsPerHour, WritesPerMinute and WritesPerHour bound each caller.
	RequestsPerHour, WritesPerMinute, WritesPerHour int
}

// Front is a running GitHub.
type Front struct {
	URL string
	// Key signs the App's JWTs.
	Key *rsa.PrivateKey

	options Options
	server  *http.Server
	client  *http.Client
	// pass hands a request on to Gitea under the front's host name, from which Gitea then builds its links.
	pass *httputil.ReverseProxy
	mux  *http.ServeMux

	mu       sync.Mutex
	rules    Rules
	issued   map[string]time.Time
	usage    map[string]*usage
	statuses map[string]int
}

// Start starts a front.
func Start(options Options) (*Front, error) {
	behind, err := url.Parse(options.Gitea)
	if err != nil {
		return nil, err
	}
	network := &http.Transport{DisableKeepAlives: true}
	f := &Front{
		URL: "http://" + options.Address, options: options, mux: http.NewServeMux(),
		client: &http.Client{Transport: network, Timeout: time.Minute},
		pass: &httputil.ReverseProxy{Transport: network, Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(behind)
			r.Out.Host = options.Address
		}},
		rules: Rules{
			TokenLag: 2 * time.Second, TokenLife: time.Hour, StatusesPerCommit: 1000,
			RequestsPerHour: 5000, WritesPerMinute: 80, WritesPerHour: 500,
		},
		issued: map[string]time.Time{}, usage: map[string]*usage{}, statuses: map[string]int{},
	}
	if err := json.Unmarshal(options.Manifest, &f.rules); err != nil {
		return nil, fmt.Errorf("reading the App's manifest: %w", err)
	}
	f.Key, err = rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", options.Address)
	if err != nil {
		return nil, err
	}
	f.appRoutes()
	f.organizationRoutes()
	f.repositoryRoutes()
	f.contentRoutes()
	f.pullRoutes()
	f.webRoutes()
	f.server = &http.Server{Handler: f.mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = f.server.Serve(listener) }()
	return f, nil
}

// Adjust changes the rules. It can also be used to read them.
func (f *Front) Adjust(change func(*Rules)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.rules)
}

// Close ends the front.
func (f *Front) Close() { _ = f.server.Close() }
