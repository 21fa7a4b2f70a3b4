package repo

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
)

const (
	requestTimeout = 30 * time.Second
	maxReplyBytes  = 16 << 20
)

var gitEndpoint = regexp.MustCompile(`\.git/(info/refs|git-receive-pack)$`)

// authenticator adds the token to requests for the forge's own hosts, and so not to a redirect that leaves them.
type authenticator struct {
	next  http.RoundTripper
	hosts []string
	// Either token or installation is set.
	token        string
	installation *installation
}

func (a *authenticator) RoundTrip(req *http.Request) (*http.Response, error) {
	if !slices.Contains(a.hosts, req.URL.Host) {
		return nil, resource.Errorf(CodeRefused, "The forge redirected Rigger to another host, %s.", req.URL.Host).
			WithHint("Set forge.url to the address that the forge calls its own.")
	}
	if a.installation == nil {
		return a.send(req, a.token)
	}
	return a.sendAsApp(req)
}

// sendAsApp waits for a new token to take effect, and replaces one that GitHub has ended early.
func (a *authenticator) sendAsApp(req *http.Request) (*http.Response, error) {
	began := time.Now()
	for tries := 1; ; tries++ {
		used, err := a.installation.credential(req.Context())
		if err != nil {
			return nil, err
		}
		young := time.Since(used.issued) < tokenLag
		resp, err := a.send(req, used.token)
		switch {
		case young && unheardOf(req, err):
			if err := periodic.Eager.Sleep(req.Context(), tries); err != nil {
				return nil, err
			}
		case hasStatus(err, http.StatusUnauthorized) && used.issued.Before(began):
			a.installation.discard(used)
		default:
			return resp, err
		}
	}
}

func (a *authenticator) send(req *http.Request, token string) (*http.Response, error) {
	req = req.Clone(req.Context())
	if gitEndpoint.MatchString(req.URL.Path) {
		req.SetBasicAuth("x-access-token", token)
	} else {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	return a.next.RoundTrip(req)
}

// exchange sends a request once and reads the whole reply, within fixed bounds of time and size.
func exchange(network http.RoundTripper, req *http.Request) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(req.Context(), requestTimeout)
	defer cancel()
	sent := req.Clone(ctx)
	if req.GetBody != nil {
		body, err := req.GetBody()
		if err != nil {
			return nil, nil, err
		}
		sent.Body = body
	}
	resp, err := network.RoundTrip(sent)
	if err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	_ = resp.Body.Close()
	if err != nil {
		return nil, nil, err
	}
	if len(body) > maxReplyBytes {
		return nil, nil, resource.Errorf(CodeTooLarge,
			"The forge's reply to %s is over %d MiB.", req.URL.Path, maxReplyBytes>>20).
			WithHint("Move what is not configuration out of the repository.")
	}
	resp.Request = req
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, body, nil
}
