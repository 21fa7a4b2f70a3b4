package workload

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

const (
	// refetchAfter bounds how often tokens with unknown keys, which anyone can send, make Rigger call an issuer.
	refetchAfter = 5 * time.Second
	// keyLifetime bounds how long a key that the issuer has withdrawn is still believed.
	keyLifetime  = 15 * time.Minute
	fetchTimeout = 10 * time.Second
	maxDocument  = 1 << 20
)

type issuer struct {
	url, configuredKeys string
	documents           *documents

	mu       sync.Mutex
	keysURL  string
	verifier *oidc.IDTokenVerifier
	made     time.Time
}

func newIssuer(mapping config.Workload) (*issuer, error) {
	mapping = inOwnCluster(mapping, serviceAccountDir)
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if mapping.CACert != "" {
		text, err := os.ReadFile(mapping.CACert)
		roots := x509.NewCertPool()
		if err != nil || !roots.AppendCertsFromPEM(text) {
			return nil, errors.Join(errors.New("ca_cert holds no certificate"), err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	fetcher := &http.Client{Transport: transport, Timeout: fetchTimeout}
	fetched := &documents{client: fetcher, tokenFile: mapping.TokenFile, known: map[string]document{}}
	return &issuer{url: mapping.Issuer, configuredKeys: mapping.JWKSURL, documents: fetched}, nil
}

// keys returns a verifier of signature, issuer and time, and where it gets the keys.
func (i *issuer) keys(ctx context.Context) (*oidc.IDTokenVerifier, string, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if time.Since(i.made) < keyLifetime {
		return i.verifier, i.keysURL, nil
	}
	ctx = oidc.ClientContext(context.WithoutCancel(ctx), &http.Client{Transport: i.documents})
	found := struct {
		Keys string `json:"jwks_uri"`
	}{i.configuredKeys}
	if found.Keys == "" {
		provider, err := oidc.NewProvider(ctx, i.url)
		if err == nil {
			err = provider.Claims(&found)
		}
		if err != nil {
			return nil, "", i.unavailable(err)
		}
	}
	settings := &oidc.Config{SkipClientIDCheck: true} // Each mapping has its own audience.
	for _, algorithm := range algorithms {
		settings.SupportedSigningAlgs = append(settings.SupportedSigningAlgs, string(algorithm))
	}
	i.verifier, i.keysURL, i.made = oidc.NewVerifier(i.url,
		oidc.NewRemoteKeySet(ctx, found.Keys), settings), found.Keys, time.Now()
	return i.verifier, i.keysURL, nil
}

func (i *issuer) verify(ctx context.Context, token string) (*oidc.IDToken, error) {
	verifier, keysURL, err := i.keys(ctx)
	if err != nil {
		return nil, err
	}
	verified, err := verifier.Verify(ctx, token)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); err != nil && !expired {
		// Without the keys, a good token cannot be told from a bad one.
		if failure := i.documents.get(keysURL).err; failure != nil {
			return nil, i.unavailable(failure)
		}
	}
	return verified, err
}

func (i *issuer) check(ctx context.Context) error {
	_, keysURL, err := i.keys(ctx)
	if err != nil {
		return err
	}
	if err := i.documents.get(keysURL).err; err != nil {
		return i.unavailable(err)
	}
	return nil
}

func (i *issuer) unavailable(cause error) error {
	err := resource.Errorf(resource.CodeUnavailable, "The keys of %s cannot be fetched: %.300v.", i.url, cause).
		WithHint("If this lasts, an administrator should check that entry under oidc.")
	err.Temporary = true
	return err
}

// documents is a transport that fetches each address at most once in refetchAfter.
type documents struct {
	client    *http.Client
	tokenFile string

	mu    sync.Mutex
	known map[string]document
}

type document struct {
	body    []byte
	err     error
	fetched time.Time
}

func (d *documents) RoundTrip(r *http.Request) (*http.Response, error) {
	found := d.get(r.URL.String())
	if found.err != nil {
		return nil, found.err
	}
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(found.body)),
	}, nil
}

func (d *documents) get(address string) document {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.known[address].fetched) >= refetchAfter {
		body, err := d.fetch(address)
		d.known[address] = document{body, err, time.Now()}
	}
	return d.known[address]
}

func (d *documents) fetch(address string) ([]byte, error) {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if d.tokenFile != "" {
		// Kubernetes replaces the token while the pod runs.
		token, err := os.ReadFile(d.tokenFile)
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+string(bytes.TrimSpace(token)))
	}
	reply, err := d.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden {
		return nil, fmt.Errorf("%s answered %s, so it needs a token_file that it accepts", address, reply.Status)
	}
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", address, reply.Status)
	}
	return io.ReadAll(io.LimitReader(reply.Body, maxDocument))
}
