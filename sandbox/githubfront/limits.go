package githubfront

import (
	"net/http"
	"slices"
	"strconv"
	"time"
)

// usage is what one caller has spent of the rate limits.
type usage struct {
	requests int
	reset    time.Time
	writes   []time.Time
}

// charge counts a request against the hourly limit, and a write against the secondary limits as well.
func (f *Front) charge(c *call) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	who := c.token
	if c.app {
		who = appSlug
	}
	if f.usage[who] == nil {
		f.usage[who] = &usage{}
	}
	used, now, header := f.usage[who], time.Now(), c.w.Header()
	if now.After(used.reset) {
		used.requests, used.reset = 0, now.Add(time.Hour)
	}
	used.requests++
	header.Set("X-RateLimit-Limit", strconv.Itoa(f.rules.RequestsPerHour))
	header.Set("X-RateLimit-Remaining", strconv.Itoa(max(f.rules.RequestsPerHour-used.requests, 0)))
	header.Set("X-RateLimit-Reset", strconv.FormatInt(used.reset.Unix(), 10))
	if used.requests > f.rules.RequestsPerHour {
		return &refusal{status: http.StatusForbidden, message: "API rate limit exceeded."}
	}
	if c.r.Method == http.MethodGet {
		return nil
	}
	used.writes = slices.DeleteFunc(used.writes, func(at time.Time) bool { return now.Sub(at) > time.Hour })
	beforeThisMinute, _ := slices.BinarySearchFunc(used.writes, now.Add(-time.Minute), time.Time.Compare)
	if len(used.writes) >= f.rules.WritesPerHour || len(used.writes)-beforeThisMinute >= f.rules.WritesPerMinute {
		header.Set("Retry-After", "60")
		return &refusal{status: http.StatusForbidden, message: "You have exceeded a secondary rate limit."}
	}
	used.writes = append(used.writes, now)
	return nil
}

// throttled reports whether this attempt to create a repository comes too quickly.
func (f *Front) throttled() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.rules.ThrottledCreations == 0 {
		return false
	}
	f.rules.ThrottledCreations--
	return true
}

// roomForStatus counts a status, unless its commit and context are full.
func (f *Front) roomForStatus(key string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.statuses[key] >= f.rules.StatusesPerCommit {
		return false
	}
	f.statuses[key]++
	return true
}
