package githubfront

import (
	"crypto/rand"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const (
	installationPrefix = "ghs_"
	longestJWT         = 10 * time.Minute
)

var (
	errBadCredentials = &refusal{status: http.StatusUnauthorized, message: "Bad credentials"}
	errNotPermitted   = &refusal{status: http.StatusForbidden, message: "Resource not accessible by integration"}
)

func (f *Front) appRoutes() {
	f.asApp("GET /app", http.StatusOK, func() object { return object{"id": AppID, "slug": appSlug} })
	f.asApp("GET /app/installations/{id}", http.StatusOK, func() object {
		return object{
			"id": InstallationID, "app_id": AppID, "account": object{"login": f.options.Org, "type": "Organization"},
			"repository_selection": "all", "permissions": maps.Clone(f.rules.Permissions),
		}
	})
	f.asApp("POST /app/installations/{id}/access_tokens", http.StatusCreated, func() object {
		token := installationPrefix + rand.Text()
		f.issued[token] = time.Now()
		return object{
			"token": token, "expires_at": time.Now().Add(f.rules.TokenLife).UTC().Format(time.RFC3339),
			"repository_selection": "all", "permissions": maps.Clone(f.rules.Permissions),
		}
	})
}

// asApp adds a route that takes the App's JWT. answer runs under the lock.
func (f *Front) asApp(pattern string, status int, answer func() object) {
	f.mux.HandleFunc(underAPI(pattern), func(w http.ResponseWriter, r *http.Request) {
		if !f.signedByApp(tokenOf(r)) {
			refuse(w, &refusal{status: http.StatusUnauthorized, message: "A JSON web token could not be decoded"})
			return
		}
		if id := r.PathValue("id"); id != "" && id != strconv.Itoa(InstallationID) {
			refuse(w, errNotFound)
			return
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		writeJSON(w, status, answer())
	})
}

func (f *Front) signedByApp(token string) bool {
	var claims jwt.Claims
	signed, err := jwt.ParseSigned(token, []jose.SignatureAlgorithm{jose.RS256})
	return err == nil && signed.Claims(&f.Key.PublicKey, &claims) == nil &&
		claims.ValidateWithLeeway(jwt.Expected{Issuer: strconv.Itoa(AppID)}, 0) == nil &&
		claims.IssuedAt != nil && claims.Expiry != nil && time.Until(claims.Expiry.Time()) <= longestJWT
}

func tokenOf(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return token
}

// caller is who sent a request.
type caller struct {
	// token is the one for Gitea. A person's is passed on as it came, for Gitea to judge.
	token string
	app   bool
}

// admit finds out who calls. The App also needs each permission, written as name:read or name:write.
func (f *Front) admit(r *http.Request, permissions ...string) (caller, error) {
	token := tokenOf(r)
	if !strings.HasPrefix(token, installationPrefix) {
		return caller{token: token}, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if age := time.Since(f.issued[token]); age < f.rules.TokenLag || age > f.rules.TokenLife {
		return caller{}, errBadCredentials
	}
	if owner := r.PathValue("owner"); owner != "" && !strings.EqualFold(owner, f.options.Org) {
		return caller{}, errNotFound
	}
	for _, permission := range permissions {
		name, level, _ := strings.Cut(permission, ":")
		granted := f.rules.Permissions[name]
		if org := r.PathValue("org"); granted != level && granted != "write" ||
			org != "" && !strings.EqualFold(org, f.options.Org) {
			return caller{}, errNotPermitted
		}
	}
	return caller{token: f.options.Token, app: true}, nil
}
