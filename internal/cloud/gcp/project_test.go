package gcp

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/gcpfront"
)

type fields = map[string]any

// project is a Google project on loopback, with a session that may do anything there.
type project struct {
	*gcpfront.Front
	t     *testing.T
	owner *session
	// fault, if set, sees each request first. It reports whether it has answered.
	fault atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func newProject(t *testing.T) *project {
	t.Helper()
	// Only a bucket called full has anything in it.
	contents := serve(t, func(w http.ResponseWriter, r *http.Request) {
		page := fields{}
		if strings.HasSuffix(r.URL.Path, "/b/full/o") {
			page["items"] = []fields{{"name": "report.csv"}}
		}
		_ = json.NewEncoder(w).Encode(page)
	})
	front, err := gcpfront.New(func() (*url.URL, error) { return url.Parse(contents) })
	require.NoError(t, err)
	p := &project{Front: front, t: t}
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fault := p.fault.Load()
		if fault == nil || !(*fault)(w, r) {
			front.ServeHTTP(w, r)
		}
	})
	google := New(config.GCP{Endpoint: endpoint, IgnoreLabels: []string{"billing-*"}}, nil)
	p.owner = &session{Cloud: google, project: gcpfront.Project, region: "us-central1", Keeper: holding(t, front.OwnerToken)}
	return p
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// refuse answers the next few requests whose path holds a text with one of Google's errors.
func (p *project) refuse(times int32, path string, status int, reason string) {
	var seen atomic.Int32
	p.fault.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, path) || seen.Add(1) > times {
			return false
		}
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(fields{"error": fields{"message": "No", "errors": []fields{{"reason": reason}}}})
		return true
	}))
}

// as returns a session with the rights of a service account.
func (p *project) as(account string) *session {
	token, err := p.owner.fromKey(p.t.Context(), fields{"data": p.Key(account, "")})
	require.NoError(p.t, err)
	other := *p.owner
	other.Keeper = holding(p.t, token.AccessToken)
	return &other
}

// instance launches an e2-small, and returns its id.
func (p *project) instance(zone, name string, labels fields) string {
	route := "projects/" + gcpfront.Project + "/zones/" + zone + "/instances"
	image := fields{"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}
	require.NoError(p.t, p.owner.call(p.t.Context(), http.MethodPost, compute, route, fields{
		"name": name, "machineType": "e2-small", "labels": labels,
		"disks": []fields{{"initializeParams": image}}, "networkInterfaces": []fields{{}},
	}, nil))
	return route + "/" + name
}

func (p *project) bucket(location, name string, labels fields) {
	body := fields{"name": name, "location": location, "labels": labels}
	require.NoError(p.t, p.owner.call(p.t.Context(), http.MethodPost, storage, "b?project="+gcpfront.Project, body, nil))
}

func requireCode(t *testing.T, code string, err error) {
	t.Helper()
	require.Equal(t, code, resource.CodeOf(err), "%v", err)
}

// holding returns a keeper of one token.
func holding(t *testing.T, token string) *cloud.Keeper {
	keeper, err := cloud.Keep(t.Context(), nil, func(context.Context) (cloud.Grant, error) {
		return cloud.Grant{Keys: cloud.Keys{tokenVariable: token}}, nil
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, keeper.Close(t.Context())) })
	return keeper
}
