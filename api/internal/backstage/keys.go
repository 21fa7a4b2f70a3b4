package backstage

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

const (
	// keyLifetime is how long a withdrawn key may still be accepted while Backstage is up.
	keyLifetime = 5 * time.Minute
	// fetchInterval and fetchBurst bound how often unknown keys make Rigger fetch one key set.
	fetchInterval = 250 * time.Millisecond
	fetchBurst    = 4
)

// keySet caches the public keys at one address.
//
// A plugin publishes a key only when it mints its first token, so an unknown key id is refused only on the evidence of
// a fetch that began after the token arrived. The rate limit delays that fetch, which all waiting tokens share, and
// never skips it: tokens with made-up key ids can neither flood Backstage nor lock a plugin out.
type keySet struct {
	url     string
	limiter *rate.Limiter
	flight  singleflight.Group
	latest  atomic.Pointer[fetched]
}

// fetched is the outcome of one fetch. After a failure, keys are those of the last success.
type fetched struct {
	began time.Time
	keys  jose.JSONWebKeySet
	err   error
}

func newKeySet(url string) *keySet {
	s := &keySet{url: url, limiter: rate.NewLimiter(rate.Every(fetchInterval), fetchBurst)}
	s.latest.Store(&fetched{})
	return s
}

func (s *keySet) verify(ctx context.Context, signed *jose.JSONWebSignature) error {
	keys, err := s.find(ctx, signed.Signatures[0].Protected.KeyID)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if _, err := signed.Verify(key); err == nil {
			return nil
		}
	}
	return refuse("is not signed by a key of the configured portal").
		WithHint("Check that backstage.url is the portal that issued it.")
}

func (s *keySet) find(ctx context.Context, id string) ([]jose.JSONWebKey, error) {
	arrived := time.Now()
	for {
		latest := s.latest.Load()
		keys := latest.keys.Key(id)
		switch fresh := !latest.began.Before(arrived); {
		case len(keys) > 0 && (fresh || arrived.Sub(latest.began) < keyLifetime):
			return keys, nil
		case fresh:
			return nil, latest.err
		}
		select {
		case <-s.flight.DoChan("", s.fetch):
		case <-ctx.Done():
			return nil, unavailable(ctx.Err())
		}
	}
}

// fetch serves every waiting request, so it does not end with any one of them.
func (s *keySet) fetch() (any, error) {
	time.Sleep(s.limiter.Reserve().Delay())
	next := &fetched{began: time.Now()}
	if _, err := getJSON(context.Background(), s.url, "", &next.keys); err != nil {
		next.keys, next.err = s.latest.Load().keys, unavailable(err)
	}
	s.latest.Store(next)
	return next, nil
}
