package gate

import (
	"reflect"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

// Pass is the gate's leave to change one resource. Its zero value allows nothing, and no other package can make
// another.
type Pass struct {
	resourceID string
	// spec is the one that may come into force, if any.
	spec *resource.Spec
	// clock allows another expiry or schedule, and state an edit of the state.
	clock, state bool
}

func passFor(c Change) Pass {
	pass := Pass{resourceID: c.Wanted.ID, clock: true}
	if !c.Unplanned {
		pass.spec, pass.state = new(c.Wanted.Spec), c.Run.Options.Edit != nil
	}
	return pass
}

// Withdraw gives a resource back the expiry and the schedule that it had before a run, which needs no judging.
func Withdraw(run *resource.Run, res *resource.Resource) Pass {
	shown := run.Timing != nil && run.Timing.Replaced != nil
	run.Timing.Withdraw(res)
	return Pass{resourceID: res.ID, clock: shown}
}

// Passes are those that one transaction has been given.
type Passes []Pass

// Cover reports whether the record of a resource may go from was to is. The Spec, the expiry and the schedule of what
// exists need a Pass, and so does coming into being. Until then a record only says what is asked for.
func (p Passes) Cover(was, is *resource.Resource) bool {
	if !is.Exists() {
		return true
	}
	specStays := was.Exists() && was.Applied == is.Applied && was.Equal(is.Spec)
	specPassed := p.any(is.ID, func(pass Pass) bool { return pass.spec != nil && pass.spec.Equal(is.Spec) })
	clockStays := reflect.DeepEqual(was.Schedule, is.Schedule) && (sameExpiry(was, is) || reprieved(was, is))
	clockPassed := p.any(is.ID, func(pass Pass) bool { return pass.clock })
	return (specStays || specPassed) && (clockStays || clockPassed)
}

// CoverState reports whether a person's edit of a resource's state may be stored.
func (p Passes) CoverState(resourceID string) bool {
	return p.any(resourceID, func(pass Pass) bool { return pass.state })
}

func (p Passes) any(resourceID string, allows func(Pass) bool) bool {
	return slices.ContainsFunc(p, func(pass Pass) bool { return pass.resourceID == resourceID && allows(pass) })
}

func sameExpiry(was, is *resource.Resource) bool {
	if was.ExpiresAt == nil || is.ExpiresAt == nil {
		return was.ExpiresAt == is.ExpiresAt
	}
	return was.ExpiresAt.Sub(*is.ExpiresAt).Abs() < time.Microsecond
}

// reprieved reports whether Rigger has put off an expiry that fell due and could not destroy. One that a person sets is
// never at that stage.
func reprieved(was, is *resource.Resource) bool {
	return was.ExpiresAt != nil && !was.ExpiresAt.After(time.Now()) && is.Expiry == resource.ExpiryWarned
}
