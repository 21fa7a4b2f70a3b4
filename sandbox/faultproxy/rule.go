package faultproxy

import (
	"context"
	"sync/atomic"
)

// Always is the number of times that keeps a rule until it is removed.
const Always = -1

// Rule is an injected fault.
type Rule struct {
	match Matcher
	fault Fault
	// left is guarded by the proxy's lock.
	left int

	active context.Context
	remove context.CancelFunc
	hits   atomic.Int64
	hit    chan struct{}
}

// Hit is closed when the fault first strikes. A fault on a reply strikes after the target has answered.
func (r *Rule) Hit() <-chan struct{} { return r.hit }

// Hits is how often the fault has struck.
func (r *Rule) Hits() int { return int(r.hits.Load()) }

// Remove ends the rule and lets the calls it holds go on.
func (r *Rule) Remove() { r.remove() }

func (r *Rule) count() {
	if r.hits.Add(1) == 1 {
		close(r.hit)
	}
}
