package repo

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// patience is how long one request waits in place for rate limits, in all.
	patience = 10 * time.Second
	// unstatedWait is what GitHub asks for when a reply names no time.
	unstatedWait = time.Minute
	// longestWait guards against a wrong clock: GitHub's windows last an hour.
	longestWait = time.Hour

	// GitHub allows 80 writes a minute and 500 an hour. This bucket lets through at most 68 and 480.
	writeBurst    = 60
	writesPerHour = 420
	// statusReserve is the part of the bucket that commit statuses leave to new repositories, which people wait for.
	statusReserve = 20
)

// pacer keeps requests within the forge's rate limits, and turns every other failing reply into a *statusError.
type pacer struct {
	network http.RoundTripper
	// writes is nil for a forge that does not limit them.
	writes *rate.Limiter

	mu sync.Mutex
	// quietUntil holds back every request after one was limited: GitHub bans clients that keep calling.
	quietUntil time.Time
}

func newPacer(network http.RoundTripper, limitWrites bool) *pacer {
	p := &pacer{network: network}
	if limitWrites {
		p.writes = rate.NewLimiter(rate.Every(time.Hour/writesPerHour), writeBurst)
	}
	return p
}

func (p *pacer) RoundTrip(req *http.Request) (*http.Response, error) {
	giveUp := time.Now().Add(patience)
	for {
		if wait := p.admit(req); wait > 0 {
			if wait > time.Until(giveUp) {
				return nil, &RateLimitError{Wait: wait}
			}
			if err := sleep(req.Context(), wait); err != nil {
				return nil, err
			}
			continue
		}
		resp, body, err := exchange(p.network, req)
		if err != nil {
			return nil, err
		}
		if wait, limited := askedToWait(resp, body); limited {
			p.holdBack(wait)
			continue
		}
		if resp.StatusCode >= http.StatusBadRequest {
			return nil, newStatusError(resp.StatusCode, body)
		}
		// Given this header, go-github would refuse later calls by itself, with an error of its own.
		resp.Header.Del("X-RateLimit-Reset")
		return resp, nil
	}
}

// admit returns how long the request must wait or, if it need not, counts it.
func (p *pacer) admit(req *http.Request) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if wait := time.Until(p.quietUntil); wait > 0 {
		return wait
	}
	path := req.URL.Path
	if p.writes == nil || req.Method == http.MethodGet || gitEndpoint.MatchString(path) || strings.HasSuffix(path, "/access_tokens") {
		return 0
	}
	needed := 1.0
	if strings.Contains(path, "/statuses/") {
		needed += statusReserve
	}
	if short := needed - p.writes.Tokens(); short > 0 {
		return max(time.Duration(short*float64(time.Hour/writesPerHour)), time.Millisecond)
	}
	p.writes.Allow()
	return 0
}

func (p *pacer) holdBack(wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(min(max(wait, time.Second), longestWait)); until.After(p.quietUntil) {
		p.quietUntil = until
	}
}

// askedToWait tells a rate limit from a refusal, since both may come as 403.
func askedToWait(resp *http.Response, body []byte) (time.Duration, bool) {
	if resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	// Points in time are on the forge's clock.
	now, err := http.ParseTime(resp.Header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	after := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if at, err := http.ParseTime(after); err == nil {
		return at.Sub(now), true
	}
	reset, err := strconv.ParseInt(resp.Header.Get("X-RateLimit-Reset"), 10, 64)
	if err == nil && resp.Header.Get("X-RateLimit-Remaining") == "0" {
		return time.Unix(reset, 0).Sub(now), true
	}
	return unstatedWait, resp.StatusCode == http.StatusTooManyRequests || bytes.Contains(bytes.ToLower(body), []byte("rate limit"))
}
