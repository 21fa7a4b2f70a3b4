package sandboxtest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/require"
)

// Issuer signs OIDC tokens as GitHub Actions does, for the branch main of acme/orders.
type Issuer struct {
	*httptest.Server
	// Fetches counts the requests for its keys.
	Fetches atomic.Int64
	// Reader, once set, is the token without which it answers nobody, as a Kubernetes API server does.
	Reader atomic.Pointer[string]

	t   testing.TB
	key atomic.Pointer[jose.JSONWebKey]
}

// NewIssuer starts one that ends with the test.
func NewIssuer(t testing.TB) *Issuer {
	i, routes := &Issuer{t: t}, http.NewServeMux()
	i.Rotate()
	routes.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{
			"issuer": i.URL, "jwks_uri": i.URL + "/keys", "id_token_signing_alg_values_supported": []string{"RS256"},
		})
	})
	routes.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		i.Fetches.Add(1)
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{i.key.Load().Public()}})
	})
	routes.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer job" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_ = json.NewEncoder(w).Encode(map[string]string{"value": i.Token(map[string]any{"aud": r.FormValue("audience")})})
	})
	i.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reader := i.Reader.Load()
		if reader != nil && r.Header.Get("Authorization") != "Bearer "+*reader {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(i.Close)
	return i
}

// Rotate replaces the key.
func (i *Issuer) Rotate() {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(i.t, err)
	i.key.Store(&jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: "RS256", Use: "sig"})
}

// JobEnvironment has the variables with which a job asks for its token.
func (i *Issuer) JobEnvironment() []string {
	return []string{
		"ACTIONS_ID_TOKEN_REQUEST_URL=" + i.URL + "/token?api-version=2.0", "ACTIONS_ID_TOKEN_REQUEST_TOKEN=job",
	}
}

// Token returns one for the audience rigger, with some claims changed. A nil removes one.
func (i *Issuer) Token(changed map[string]any) string {
	claims := map[string]any{
		"iss": i.URL, "aud": "rigger", "sub": "repo:acme/orders:ref:refs/heads/main",
		"repository": "acme/orders", "ref": "refs/heads/main",
		"iat": time.Now().Unix(), "exp": time.Now().Add(5 * time.Minute).Unix(),
	}
	maps.Copy(claims, changed)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: i.key.Load()}, new(jose.SignerOptions).
		WithType("JWT"))
	require.NoError(i.t, err)
	token, err := jwt.Signed(signer).Claims(claims).Serialize()
	require.NoError(i.t, err)
	return token
}
