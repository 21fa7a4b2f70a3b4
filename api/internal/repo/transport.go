package repo

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"time"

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
	token func(context.Context) (string, error)
}

func (a *authenticator) RoundTrip(req *http.Request) (*http.Response, error) {
	if !slices.Contains(a.hosts, req.URL.Host) {
		return nil, resource.Errorf(CodeRefused, "The forge redirected Rigger to another host, %s.", req.URL.Host).
			WithHint("Set forge.url to the address that the forge calls its own.")
	}
	token, err := a.token(req.Context())
	if err != nil {
		return nil, err
	}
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
		return nil, nil, resource.Errorf(CodeTooLarge, "The forge's reply to %s is over %d MiB.", req.URL.Path, maxReplyBytes>>20).
			WithHint("Move what is not configuration out of the repository.")
	}
	resp.Request = req
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, body, nil
}
