package recovery

import (
	"context"
	"errors"
	"time"

	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// maxRepeatAttempts bounds how often a run is excused for a refusal that no object accounts for.
const maxRepeatAttempts = 5

// Excuse makes a passing fault of a refusal that the attempt caused itself. When the reply to a call without an
// idempotency token is lost, the provider repeats the call, and the cloud refuses to do what is done. The next attempt
// recovers what that left and plans anew, so a true duplicate then fails for good.
func (r Recovery) Excuse(ctx context.Context, cause error) error {
	refusal, classified := errors.AsType[*resource.Error](cause)
	_, byGuard := errors.AsType[*terraform.Refusal](cause)
	if !classified || byGuard {
		return cause
	}
	// A change within an object, such as to a group's rules, leaves nothing to be found.
	done := r.Dialect.AlreadyDone != nil && r.Dialect.AlreadyDone.MatchString(refusal.Message)
	if !done && !terraform.IsDuplicate(refusal) {
		return cause
	}
	left, err := r.leftHalfMade(ctx)
	if err != nil {
		return err
	}
	if !left && (!done || r.Run.Attempt >= maxRepeatAttempts) {
		return cause
	}
	passing := *refusal
	passing.Temporary = true
	passing.Message += " A lost reply may have made the provider repeat its call."
	return &passing
}

// leftHalfMade reports whether an object of the resource is tainted, or outside its state. Its errors are passing ones.
func (r Recovery) leftHalfMade(ctx context.Context) (bool, error) {
	if !r.provisions() && r.holds(func(held statefile.Object) bool { return held.Tainted && !held.Deposed }) {
		return true, nil
	}
	deadline := time.Now().Add(r.Lag)
	for {
		found, err := r.list(ctx, r.Sessions, "")
		if err != nil && !resource.IsFinal(err) {
			return false, err
		}
		lacking, namesakes := found.lacking(r.Blueprint.ResourceTypes())
		if len(lacking)+len(namesakes) > 0 {
			return true, nil
		}
		if err != nil || !time.Now().Before(deadline) || periodic.Sleep(ctx, time.Second) != nil {
			break
		}
	}
	before := r.State.Parsed()
	_ = r.replay(ctx) // The next attempt meets whatever stops it.
	return r.State.Parsed() != before, nil
}
