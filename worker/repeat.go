package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// maxRepeatAttempts bounds how often a run is excused for a refusal that no object accounts for.
const maxRepeatAttempts = 5

// excuseRepeat makes a passing fault of a refusal that the attempt caused itself. When the reply to a call without an
// idempotency token is lost, the provider repeats the call, and the cloud refuses to do what is done. The next attempt
// recovers what that left and plans anew, so a true duplicate then fails for good.
func (j *job) excuseRepeat(ctx context.Context, err error) error {
	refusal, ok := errors.AsType[*resource.Error](err)
	if !ok || refusedByGuard(err) || j.session == nil {
		return err
	}
	// A change within an object, such as to a group's rules, leaves nothing to be found.
	done := j.dialect.AlreadyDone != nil && j.dialect.AlreadyDone.MatchString(refusal.Message)
	if !done && refusal.Code != resource.CodeExists && (refusal.Code != terraform.CodeFailed || !taken.MatchString(refusal.Message)) {
		return err
	}
	excused := done && j.run.Attempt < maxRepeatAttempts
	if left, lookErr := j.leftHalfMade(ctx); lookErr != nil {
		return lookErr
	} else if !left && !excused {
		return err
	}
	passing := *refusal
	passing.Temporary = true
	passing.Message += " A lost reply may have made the provider repeat its call."
	return &passing
}

// leftHalfMade reports whether an object of the resource is tainted, or outside its state. Its only errors are passing ones.
func (j *job) leftHalfMade(ctx context.Context) (bool, error) {
	if !j.blueprint.Manifest.Allow.Provisioners &&
		slices.ContainsFunc(j.state.parsed().Objects, func(held statefile.Object) bool { return held.Tainted && !held.Deposed }) {
		return true, nil
	}
	for deadline := time.Now().Add(j.config.Worker.Settle); ; {
		live, lookErr := j.tagged(ctx)
		lacking, namesakes, readErr := j.lacking(ctx, live)
		if lookErr = cmp.Or(lookErr, readErr); lookErr != nil && !resource.IsFinal(lookErr) {
			return false, lookErr
		}
		if len(lacking)+len(namesakes) > 0 {
			return true, nil
		}
		if lookErr != nil || !time.Now().Before(deadline) || periodic.Sleep(ctx, time.Second) != nil {
			replayed, _ := j.replay(ctx)
			return replayed, nil
		}
	}
}
