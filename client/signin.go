package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"
)

// TokenSource gives the token for one call. It must be safe for concurrent use.
type TokenSource func(context.Context) (string, error)

// TokensFromEnvironment returns the first way to sign in that the process has, or nil: the token in RIGGER_TOKEN, the
// one in the file RIGGER_TOKEN_FILE, or a GitHub Actions job's own, for the audience RIGGER_AUDIENCE or else rigger.
func TokensFromEnvironment() TokenSource {
	setting := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	switch token, file, issuer := setting("RIGGER_TOKEN"), setting(
		"RIGGER_TOKEN_FILE",
	), setting("ACTIONS_ID_TOKEN_REQUEST_URL"); {
	case token != "":
		return func(context.Context) (string, error) { return token, nil }
	case file != "":
		// Whoever wrote it replaces it before it expires.
		return func(context.Context) (string, error) {
			text, err := os.ReadFile(file)
			if err != nil {
				return "", &Error{Code: CodeUnauthenticated, Message: fmt.Sprintf("RIGGER_TOKEN_FILE cannot be read: %v.", err)}
			}
			return strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF")), nil
		}
	case issuer != "":
		job := &actionsJob{
			address: issuer, key: setting("ACTIONS_ID_TOKEN_REQUEST_TOKEN"),
			audience: cmp.Or(setting("RIGGER_AUDIENCE"), "rigger"),
		}
		return job.token
	}
	return nil
}

// actionsJob fetches a job's OIDC tokens. They last a few minutes, which a run may outlast.
type actionsJob struct {
	address, key, audience string

	mu      sync.Mutex
	latest  string
	fetched time.Time
}

func (j *actionsJob) token(ctx context.Context) (string, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if time.Since(j.fetched) < time.Minute {
		return j.latest, nil
	}
	token, err := j.fetch(ctx)
	if err != nil {
		return "", &Error{
			Code: CodeUnauthenticated, Message: fmt.Sprintf("GitHub Actions gave no OIDC token: %v.", err),
			Hint: "The job needs the permission id-token: write.",
		}
	}
	j.latest, j.fetched = token, time.Now()
	return token, nil
}

func (j *actionsJob) fetch(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, j.address+"&audience="+url.QueryEscape(j.audience), nil)
	if err != nil {
		return "", err
	}
	req.Header.Set("Authorization", "Bearer "+j.key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	var reply struct{ Value string }
	if json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&reply) != nil || reply.Value == "" {
		return "", fmt.Errorf("it answered %s", resp.Status)
	}
	return reply.Value, nil
}

// PendingLogin is a sign-in that waits for a person in the portal.
type PendingLogin struct {
	// URL is the page to open, and Code what to type there.
	URL, Code string
	// Token starts to work once that is done. It is made here, and only its hash is in the URL.
	Token string
}

// LoginCode returns the code that goes with a challenge.
func LoginCode(challenge string) string {
	const letters = "BCDFGHJKLMNPQRSTVWXZ"
	sum := sha256.Sum256([]byte(challenge))
	for i := range sum {
		sum[i] = letters[int(sum[i])%len(letters)]
	}
	return fmt.Sprintf("%s-%s", sum[:4], sum[4:8])
}

// BeginLogin needs no token.
func (c *Client) BeginLogin(ctx context.Context) (*PendingLogin, error) {
	page, err := get[struct{ URL string }](ctx, c, "/login", nil)
	if err != nil {
		return nil, err
	}
	token := "rgr_" + rand.Text()
	sum := sha256.Sum256([]byte(token))
	challenge := hex.EncodeToString(sum[:])
	return &PendingLogin{URL: page.URL + "?challenge=" + challenge, Code: LoginCode(challenge), Token: token}, nil
}
