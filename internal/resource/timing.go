package resource

import "time"

// Timing is the expiry and the schedule that a request asks for. They need no plan, so they show at once unless the
// request is sure to wait. They are withdrawn if it waits after all, or ends before it changes anything.
type Timing struct {
	TTL      string    `json:"ttl,omitempty"`
	Schedule *Schedule `json:"schedule,omitempty"`
	// Deferred is set while they are not in force.
	Deferred bool `json:"deferred,omitempty"`
	// Replaced is what they took the place of, for as long as they can be withdrawn.
	Replaced *Clock `json:"replaced,omitempty"`
}

// Clock is when a resource expires, stops and starts.
type Clock struct {
	ExpiresAt   *time.Time  `json:"expires_at,omitempty"`
	Expiry      ExpiryStage `json:"expiry,omitempty"`
	Schedule    *Schedule   `json:"schedule,omitempty"`
	ScheduledAt *time.Time  `json:"scheduled_at,omitempty"`
	TTL         string      `json:"ttl,omitempty"`
}

// Clock returns the resource's.
func (r *Resource) Clock() Clock {
	return Clock{r.ExpiresAt, r.Expiry, r.Schedule, r.ScheduledAt, r.TTL}
}

// SetClock replaces the resource's.
func (r *Resource) SetClock(c Clock) {
	r.ExpiresAt, r.Expiry, r.Schedule, r.ScheduledAt, r.TTL = c.ExpiresAt, c.Expiry, c.Schedule, c.ScheduledAt, c.TTL
}

// Without gives res the clock that it would have without the request.
func (t *Timing) Without(res *Resource) {
	if t == nil || t.Replaced == nil {
		return
	}
	if t.TTL != "" {
		res.ExpiresAt, res.Expiry, res.TTL = t.Replaced.ExpiresAt, t.Replaced.Expiry, t.Replaced.TTL
	}
	if t.Schedule != nil {
		res.Schedule, res.ScheduledAt = t.Replaced.Schedule, t.Replaced.ScheduledAt
	}
}

// With gives res the clock that it would have if the request took effect at a time.
func (t *Timing) With(res *Resource, at time.Time) error {
	if t == nil || !t.Deferred {
		return nil
	}
	return res.Arrange(Settings{TTL: t.TTL, Schedule: t.Schedule}, at)
}

// Withdraw takes the timing out of force. That of a resource which does not exist replaced nothing, so it stays on
// show, and is only counted anew.
func (t *Timing) Withdraw(res *Resource) {
	if t != nil {
		t.Without(res)
		t.Deferred, t.Replaced = true, nil
	}
}

// Commit puts the timing in force for good. A lifetime that had to wait counts from now.
func (t *Timing) Commit(res *Resource, now time.Time) error {
	err := t.With(res, now)
	if t != nil {
		t.Deferred, t.Replaced = false, nil
	}
	return err
}

// Overtake drops the parts that later settings have changed.
func (t *Timing) Overtake(later Settings) {
	if t != nil && Fold(later.TTL+later.Extend) != "" {
		t.TTL = ""
	}
	if t != nil && later.Schedule != nil {
		t.Schedule = nil
	}
}
