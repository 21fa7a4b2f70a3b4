package repo

import (
	"bytes"
	"context"
	"net/http"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/periodic"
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
	writeCost     = time.Hour / writesPerHour
	// statusReserve is the part of the bucket that commit statuses leave to new repositories, which people wait for.
	statusReserve = 20

	// Beside a pause for each kind of write, there is one for them all.
	allWrites = "all"
	statuses  = "statuses"
)

// Budget counts the writes of every process that acts as the same App or user. The store is one.
type Budget interface {
	SpendWrite(ctx context.Context, cost, depth time.Duration, pauses []string) (wait time.Duration, err error)
	PauseWrites(ctx context.Context, name string, wait time.Duration) error
}

// pacer keeps requests within the forge's rate limits, and turns every other failing reply into a *statusError.
type pacer struct {
	network http.RoundTripper
	// budget is nil for a forge that does not limit writes.
	budget Budget

	mu sync.Mutex
	// quietUntil holds back every request after one was limited: GitHub bans clients that keep calling.
	quietUntil time.Time
}

func (p *pacer) RoundTrip(req *http.Request) (*http.Response, error) {
	giveUp := time.Now().Add(patience)
	// A status leaves its waiting to the caller, who has better things to do meanwhile.
	if kindOf(req) == statuses {
		giveUp = time.Now()
	}
	for {
		wait, err := p.admit(req)
		if err != nil {
			return nil, err
		}
		if wait > 0 {
			if wait > time.Until(giveUp) {
				return nil, &RateLimitError{Wait: wait}
			}
			if err := periodic.Sleep(req.Context(), wait); err != nil {
				return nil, err
			}
			continue
		}
		resp, body, err := exchange(p.network, req)
		if err != nil {
			return nil, err
		}
		if wait, limited := askedToWait(resp, body); limited {
			p.holdBack(req.Context(), min(max(wait, time.Second), longestWait))
			continue
		}
		if resp.StatusCode < http.StatusBadRequest {
			// Given this header, go-github would refuse later calls by itself, with an error of its own.
			resp.Header.Del("X-RateLimit-Reset")
			return resp, nil
		}
		failure := newStatusError(resp.StatusCode, body)
		// GitHub throttles each kind of creation apart, and words that as a validation error:
		// https://github.com/cli/cli/issues/4801
		if failure.mentions("too quickly") {
			p.pause(req.Context(), kindOf(req), unstatedWait)
			return nil, &RateLimitError{Wait: unstatedWait}
		}
		return nil, failure
	}
}

// kindOf names what a request writes. It is empty for one that GitHub's limits on writes do not count.
func kindOf(req *http.Request) string {
	route := req.URL.Path
	switch last := path.Base(route); {
	case req.Method == http.MethodGet || gitEndpoint.MatchString(route) || last == "access_tokens":
		return ""
	case req.Method != http.MethodPost:
		return "edits"
	case path.Base(path.Dir(route)) == statuses && last != "repos" && last != "pulls":
		return statuses
	default:
		return last
	}
}

// admit returns how long the request must wait or, if it need not, counts it.
func (p *pacer) admit(req *http.Request) (time.Duration, error) {
	p.mu.Lock()
	wait := time.Until(p.quietUntil)
	p.mu.Unlock()
	kind := kindOf(req)
	if wait > 0 || p.budget == nil || kind == "" {
		return max(wait, 0), nil
	}
	depth := writeBurst * writeCost
	if kind == statuses {
		depth -= statusReserve * writeCost
	}
	return p.budget.SpendWrite(req.Context(), writeCost, depth, []string{allWrites, kind})
}

func (p *pacer) holdBack(ctx context.Context, wait time.Duration) {
	p.mu.Lock()
	if until := time.Now().Add(wait); until.After(p.quietUntil) {
		p.quietUntil = until
	}
	p.mu.Unlock()
	p.pause(ctx, allWrites, wait)
}

// pause tells the other processes. Should that fail, they hear it from the forge.
func (p *pacer) pause(ctx context.Context, name string, wait time.Duration) {
	if p.budget != nil {
		_ = p.budget.PauseWrites(ctx, name, wait)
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
	return unstatedWait, resp.StatusCode == http.StatusTooManyRequests ||
		bytes.Contains(bytes.ToLower(body), []byte("rate limit"))
}
