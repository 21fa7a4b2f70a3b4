package api

import (
	"crypto/sha256"
	"io"
	"net"
	"net/http"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/rigger/rigger/internal/resource"
)

const (
	// strangersPerSecond is far more than people mistype tokens.
	strangersPerSecond = 10 // Limit: requests a second from one address without a valid token.
	// maxDoubtful is the number of database connections that a flood of made-up tokens can take.
	maxDoubtful = 2
	// A delivery must be read whole before its signature tells who sent it. Only a few may be large at once.
	smallDeliveryBytes = 256 << 10
	maxLargeDeliveries = 8 // Limit: webhooks of over 256 KiB at once; a poll finds the others.
)

// strangers limits the requests that bring no valid token or signature. Behind a proxy everybody has one address, so
// a request is refused only for its own failure, and never for the address that it comes from.
type strangers struct {
	buckets *lru.Cache[string, *rate.Limiter]
	// valid holds the hashes of the tokens that were last seen to be good. Each is still checked every time.
	valid           *lru.Cache[[sha256.Size]byte, struct{}]
	doubtful, large *semaphore.Weighted
}

func newStrangers() *strangers {
	// Only a size below one is an error.
	buckets, _ := lru.New[string, *rate.Limiter](maxTrackedCallers)
	valid, _ := lru.New[[sha256.Size]byte, struct{}](maxTrackedCallers)
	return &strangers{buckets, valid, semaphore.NewWeighted(maxDoubtful), semaphore.NewWeighted(maxLargeDeliveries)}
}

func (s *strangers) bucket(r *http.Request) *rate.Limiter {
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	bucket, known := s.buckets.Get(address)
	if !known {
		bucket = rate.NewLimiter(strangersPerSecond, strangersPerSecond*burstSeconds)
		s.buckets.Add(address, bucket)
	}
	return bucket
}

// count returns err, or a rate limit if it is one failure to sign in too many.
func (s *strangers) count(r *http.Request, err error) error {
	if resource.CodeOf(err) != resource.CodeUnauthenticated || s.bucket(r).Allow() {
		return err
	}
	return resource.Errorf(resource.CodeRateLimited, "%v Too many requests like this one come from your address.", err).
		WithHint("A request with a valid token is not held up.")
}

// lookUp checks a token in the database. While its address is over the limit, a token that has not been seen to be
// good waits its turn, which leaves the database to everyone else.
func (s *strangers) lookUp(r *http.Request, token string, check func() error) error {
	hash := sha256.Sum256([]byte(token))
	if !s.valid.Contains(hash) && s.bucket(r).Tokens() < strangersPerSecond {
		if err := s.doubtful.Acquire(r.Context(), 1); err != nil {
			return err
		}
		defer s.doubtful.Release(1)
	}
	err := check()
	if err == nil {
		s.valid.Add(hash, struct{}{})
	} else if resource.CodeOf(err) == resource.CodeUnauthenticated {
		s.valid.Remove(hash)
	}
	return err
}

// unverifiedBody is the body of a webhook, which takes one of the places for large ones when it proves to be one.
type unverifiedBody struct {
	io.ReadCloser
	places *semaphore.Weighted
	read   int
	// placed says that it holds a place, and crowded that it found none.
	placed, crowded bool
}

func (d *unverifiedBody) Read(into []byte) (int, error) {
	if d.read > smallDeliveryBytes && !d.placed {
		d.placed = d.places.TryAcquire(1)
		d.crowded = !d.placed
	}
	if d.crowded {
		return 0, io.ErrUnexpectedEOF
	}
	n, err := d.ReadCloser.Read(into)
	d.read += n
	return n, err
}

func (d *unverifiedBody) release() {
	if d.placed {
		d.places.Release(1)
	}
}
