package backstage

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// portal serves Backstage's key sets and userinfo. Like Backstage, it publishes a key when it first signs with it.
type portal struct {
	*httptest.Server
	verifier *Verifier

	mu       sync.Mutex
	keys     map[string]jose.JSONWebKey
	groups   []string
	failWith int
	calls    map[string]int
}

func newPortal(t *testing.T) *portal {
	t.Helper()
	p := &portal{
		keys:   map[string]jose.JSONWebKey{},
		calls:  map[string]int{},
		groups: []string{"user:default/guest", "Group:Default/Team-A", "group:default/team-a", "group:default/all"},
	}
	serve := func(name string, w http.ResponseWriter, reply func() any) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.calls[name]++; p.failWith != 0 {
			w.WriteHeader(p.failWith)
			return
		}
		_ = json.NewEncoder(w).Encode(reply())
	}
	serveKeys := func(plugin string, w http.ResponseWriter) {
		serve(plugin, w, func() any {
			set := jose.JSONWebKeySet{Keys: []jose.JSONWebKey{}}
			if key, minted := p.keys[plugin]; minted {
				set.Keys = append(set.Keys, key.Public())
			}
			return set
		})
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/{plugin}/.backstage/auth/v1/jwks.json", func(w http.ResponseWriter, r *http.Request) { serveKeys(r.PathValue("plugin"), w) })
	mux.HandleFunc("GET /api/auth/.well-known/jwks.json", func(w http.ResponseWriter, _ *http.Request) { serveKeys("auth", w) })
	mux.HandleFunc("GET /api/auth/v1/userinfo", func(w http.ResponseWriter, r *http.Request) {
		_, user, err := parse(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), limitedUserType)
		if err != nil {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		serve("userinfo", w, func() any { return fields{"claims": fields{"sub": user.Subject, "ent": p.groups}} })
	})
	p.Server = httptest.NewServer(mux)
	t.Cleanup(p.Close)
	p.verifier = NewVerifier(config.Backstage{URL: p.URL + "/", Callers: []string{"rigger", " Scaffolder "}})
	return p
}

// fields are claims. A nil value removes one.
type fields = map[string]any

func (p *portal) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
}

func (p *portal) count(name string) (n int) {
	p.change(func() { n = p.calls[name] })
	return n
}

func (p *portal) key(t *testing.T, plugin string) jose.JSONWebKey {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, minted := p.keys[plugin]; !minted {
		p.keys[plugin] = newKey(t)
	}
	return p.keys[plugin]
}

func newKey(t *testing.T) jose.JSONWebKey {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	return jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: "ES256"}
}

func sign(t *testing.T, key jose.JSONWebKey, typ string, layers ...fields) string {
	t.Helper()
	all := fields{"iat": time.Now().Unix(), "exp": time.Now().Add(time.Hour).Unix()}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	options := new(jose.SignerOptions).WithType(jose.ContentType(typ))
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(key.Algorithm), Key: key}, options)
	require.NoError(t, err)
	token, err := jwt.Signed(signer).Claims(all).Serialize()
	require.NoError(t, err)
	return token
}

var fromScaffolder = fields{"sub": "scaffolder", "aud": "rigger"}

func (p *portal) pluginToken(t *testing.T, edits fields) string {
	t.Helper()
	return sign(t, p.key(t, "scaffolder"), pluginType, fromScaffolder, edits)
}

func (p *portal) userToken(t *testing.T, edits fields) string {
	t.Helper()
	return p.pluginToken(t, fields{"obo": sign(t, p.key(t, "auth"), limitedUserType, fields{"sub": "user:default/Guest"}, edits)})
}

func TestServiceToken(t *testing.T) {
	p := newPortal(t)
	caller, err := p.verifier.Verify(t.Context(), p.pluginToken(t, nil))
	require.NoError(t, err)
	require.Equal(t, resource.Caller{Via: "scaffolder", Groups: []string{}}, caller)
}

func TestUserTokenIsVerifiedFromCacheTheSecondTime(t *testing.T) {
	p := newPortal(t)
	for range 2 {
		caller, err := p.verifier.Verify(t.Context(), p.userToken(t, nil))
		require.NoError(t, err)
		require.Equal(t, resource.Caller{
			User: "user:default/guest", Via: "scaffolder", Groups: []string{"group:default/all", "group:default/team-a"},
		}, caller)
	}
	require.Equal(t, []int{1, 1, 1}, []int{p.count("scaffolder"), p.count("auth"), p.count("userinfo")})
}

func TestGroupsAreReadAgainWhenStale(t *testing.T) {
	p := newPortal(t)
	_, err := p.verifier.Verify(t.Context(), p.userToken(t, nil))
	require.NoError(t, err)
	p.change(func() { p.groups = []string{"group:default/team-b"} })
	stale := p.verifier.users.known["user:default/guest"]
	stale.until = stale.until.Add(-groupLifetime)
	p.verifier.users.known["user:default/guest"] = stale

	caller, err := p.verifier.Verify(t.Context(), p.userToken(t, nil))
	require.NoError(t, err)
	require.Equal(t, []string{"group:default/team-b"}, caller.Groups)
}

func TestRefusals(t *testing.T) {
	p := newPortal(t)
	past, future := time.Now().Add(-time.Second).Unix(), time.Now().Add(time.Hour).Unix()
	own, auth := p.key(t, "scaffolder"), p.key(t, "auth")
	imitation := newKey(t)
	imitation.KeyID = own.KeyID
	shared := jose.JSONWebKey{Key: []byte(strings.Repeat("k", 32)), KeyID: own.KeyID, Algorithm: "HS256"}
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","typ":"vnd.backstage.plugin"}`)) +
		"." + strings.Split(p.pluginToken(t, nil), ".")[1] + "."
	guest := fields{"sub": "user:default/guest"}

	for name, tc := range map[string]struct{ token, cause string }{
		"empty":                      {"", "neither"},
		"not a token":                {"a.b.c", "neither"},
		"huge":                       {strings.Repeat("a", maxTokenBytes+1), "over 16 KiB"},
		"alg none":                   {unsigned, "neither"},
		"symmetric":                  {sign(t, shared, pluginType, fromScaffolder), "neither"},
		"no expiry":                  {p.pluginToken(t, fields{"exp": nil}), "no expiry"},
		"expired":                    {p.pluginToken(t, fields{"exp": past}), "expired"},
		"not valid yet":              {p.pluginToken(t, fields{"nbf": future}), "not valid yet"},
		"no audience":                {p.pluginToken(t, fields{"aud": nil}), "another audience"},
		"wrong audience":             {p.pluginToken(t, fields{"aud": "catalog"}), "another audience"},
		"a user's own token":         {sign(t, auth, "vnd.backstage.user", guest, fields{"aud": "rigger"}), "not of the type"},
		"the inner token alone":      {sign(t, auth, limitedUserType, guest), "not of the type"},
		"unlisted caller":            {sign(t, p.key(t, "search"), pluginType, fields{"sub": "search", "aud": "rigger"}), "may not call"},
		"another plugin's key":       {sign(t, p.key(t, "rigger"), pluginType, fromScaffolder), "not signed"},
		"known key id, other key":    {sign(t, imitation, pluginType, fromScaffolder), "not signed"},
		"user signed by the plugin":  {p.pluginToken(t, fields{"obo": sign(t, own, limitedUserType, guest)}), "not signed"},
		"user of the wrong type":     {p.pluginToken(t, fields{"obo": sign(t, auth, pluginType, guest)}), "not of the type"},
		"user that is not a token":   {p.pluginToken(t, fields{"obo": "user:default/guest"}), "neither"},
		"user that is not even text": {p.pluginToken(t, fields{"obo": guest}), "neither"},
		"user expired":               {p.userToken(t, fields{"exp": past}), "expired"},
		"user without expiry":        {p.userToken(t, fields{"exp": nil}), "no expiry"},
		"user without name":          {p.userToken(t, fields{"sub": nil}), "names no user"},
	} {
		t.Run(name, func(t *testing.T) {
			caller, err := p.verifier.Verify(t.Context(), tc.token)
			require.Equal(t, resource.CodeUnauthenticated, resource.CodeOf(err))
			require.ErrorContains(t, err, tc.cause)
			require.Zero(t, caller)
		})
	}
	require.Zero(t, p.count("search")+p.count("userinfo"))
}

func TestWithoutPortalEveryTokenIsRefused(t *testing.T) {
	_, err := NewVerifier(config.Default().Backstage).Verify(t.Context(), newPortal(t).pluginToken(t, nil))
	require.Equal(t, resource.CodeUnauthenticated, resource.CodeOf(err))
}

func TestUnknownKeysNeitherFloodBackstageNorLockOutAFirstToken(t *testing.T) {
	p := newPortal(t)
	stranger := sign(t, newKey(t), pluginType, fromScaffolder)
	began := time.Now()
	for range fetchBurst + 1 {
		var round errgroup.Group
		for range 50 {
			round.Go(func() error {
				if _, err := p.verifier.Verify(t.Context(), stranger); resource.CodeOf(err) != resource.CodeUnauthenticated {
					t.Errorf("an unknown key gave %v", err)
				}
				return nil
			})
		}
		require.NoError(t, round.Wait())
	}
	require.LessOrEqual(t, p.count("scaffolder"), fetchBurst+1+int(time.Since(began)/fetchInterval))

	_, err := p.verifier.Verify(t.Context(), p.pluginToken(t, nil))
	require.NoError(t, err)
}

func age(keys *keySet) {
	old := *keys.latest.Load()
	old.began = old.began.Add(-keyLifetime)
	keys.latest.Store(&old)
}

func TestWithdrawnKeyStopsWorking(t *testing.T) {
	p := newPortal(t)
	token := p.pluginToken(t, nil)
	_, err := p.verifier.Verify(t.Context(), token)
	require.NoError(t, err)
	p.change(func() { clear(p.keys) })
	age(p.verifier.plugins["scaffolder"])

	_, err = p.verifier.Verify(t.Context(), token)
	require.Equal(t, resource.CodeUnauthenticated, resource.CodeOf(err))
}

func TestOutage(t *testing.T) {
	p := newPortal(t)
	requireUnavailable := func(token string) {
		t.Helper()
		_, err := p.verifier.Verify(t.Context(), token)
		require.Equal(t, resource.CodeUnavailable, resource.CodeOf(err))
		require.False(t, resource.IsFinal(err))
	}
	p.change(func() { p.failWith = http.StatusServiceUnavailable })
	requireUnavailable(p.userToken(t, nil))

	p.change(func() { p.failWith = 0 })
	_, err := p.verifier.Verify(t.Context(), p.userToken(t, nil))
	require.NoError(t, err)

	p.Close()
	age(p.verifier.plugins["scaffolder"])
	_, err = p.verifier.Verify(t.Context(), p.pluginToken(t, nil))
	require.NoError(t, err, "a key that was seen outlasts the outage")
	requireUnavailable(p.userToken(t, fields{"sub": "user:default/other"}))
}

func TestUserWhomBackstageDoesNotKnow(t *testing.T) {
	p := newPortal(t)
	_, err := p.verifier.Verify(t.Context(), p.userToken(t, nil))
	require.NoError(t, err)
	p.change(func() { p.failWith = http.StatusNotFound })

	_, err = p.verifier.Verify(t.Context(), p.userToken(t, fields{"sub": "user:default/left"}))
	require.Equal(t, resource.CodeUnauthenticated, resource.CodeOf(err))
}
