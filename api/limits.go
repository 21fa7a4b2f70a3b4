package api

import (
	"cmp"
	"maps"
	"sync"

	"golang.org/x/time/rate"

	"github.com/rigger/rigger/internal/resource"
)

// Limits on one API process. A plugin that acts for nobody serves a whole portal, so it gets several users' share.
const (
	burstSeconds      = 5
	maxStreams        = 2000 // Limit: log streams on one API process.
	maxStreamsPerUser = 100  // Limit: log streams of one caller there.
	pluginShare       = 10   // Limit: callers that a plugin without a user counts as.
	maxTrackedCallers = 10_000
)

// limiter bounds each caller's request rate and open log streams.
type limiter struct {
	perSecond int

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	streams map[string]int
	open    int
}

func newLimiter(perSecond int) *limiter {
	return &limiter{perSecond: perSecond, buckets: map[string]*rate.Limiter{}, streams: map[string]int{}}
}

func allowance(caller resource.Caller) (key string, share int) {
	share = 1
	if caller.User == "" {
		share = pluginShare
	}
	return cmp.Or(caller.User, caller.Via), share
}

func (l *limiter) admit(caller resource.Caller) error {
	key, share := allowance(caller)
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket := l.buckets[key]
	if bucket == nil {
		if len(l.buckets) >= maxTrackedCallers {
			maps.DeleteFunc(l.buckets, func(_ string, idle *rate.Limiter) bool { return idle.Tokens() >= float64(idle.Burst()) })
		}
		bucket = rate.NewLimiter(rate.Limit(l.perSecond*share), l.perSecond*share*burstSeconds)
		l.buckets[key] = bucket
	}
	if bucket.Allow() {
		return nil
	}
	return resource.Errorf(resource.CodeRateLimited, "You are over the limit of %d requests a second.", l.perSecond*share).
		WithHint("Wait a second.")
}

// openStream counts a stream until the returned function is called.
func (l *limiter) openStream(caller resource.Caller) (func(), error) {
	key, share := allowance(caller)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open >= maxStreams || l.streams[key] >= maxStreamsPerUser*share {
		return nil, resource.Errorf(resource.CodeRateLimited, "Too many log streams are open.").
			WithHint("Close some, or read the log without streaming.")
	}
	l.open++
	l.streams[key]++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.open--
		l.streams[key]--
		if l.streams[key] == 0 {
			delete(l.streams, key)
		}
	}, nil
}
