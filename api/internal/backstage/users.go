package backstage

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

const (
	// groupLifetime is how long a change of membership, once Backstage reports it, can go unnoticed.
	groupLifetime  = 30 * time.Second
	maxCachedUsers = 10_000
)

// directory asks Backstage for users' groups, and remembers them briefly.
type directory struct {
	url string

	mu    sync.Mutex
	known map[string]membership
}

type membership struct {
	groups []string
	until  time.Time
}

func newDirectory(url string) *directory {
	return &directory{url: url, known: map[string]membership{}}
}

// groups returns the groups of the user whose verified token is given, sorted and in lower case.
func (d *directory) groups(ctx context.Context, user, token string) ([]string, error) {
	d.mu.Lock()
	member := d.known[user]
	d.mu.Unlock()
	if time.Now().Before(member.until) {
		return slices.Clone(member.groups), nil
	}

	var info struct {
		Claims struct {
			Subject   string   `json:"sub"`
			Ownership []string `json:"ent"`
		} `json:"claims"`
	}
	status, err := getJSON(ctx, d.url, token, &info)
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound:
		return nil, refuse("names a user for whom Backstage has no sign-in").WithHint("Sign in to Backstage again.")
	case err != nil:
		return nil, unavailable(err)
	case resource.Fold(info.Claims.Subject) != user:
		return nil, unavailable(errors.New("its userinfo describes another user"))
	}
	groups := []string{}
	for _, ref := range info.Claims.Ownership {
		ref = resource.Fold(ref)
		if strings.HasPrefix(ref, "group:") {
			groups = append(groups, ref)
		}
	}
	slices.Sort(groups)
	groups = slices.Compact(groups)

	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.known) >= maxCachedUsers {
		clear(d.known)
	}
	d.known[user] = membership{groups: groups, until: time.Now().Add(groupLifetime)}
	return slices.Clone(groups), nil
}
