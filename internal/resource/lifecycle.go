package resource

import "time"

// Actions lists everything that a request can ask for.
var Actions = []Action{Apply, Destroy, Stop, Start, Check, PlanOnly, Adopt, Release}

// ReadOnly reports whether the action changes nothing, so that its run stays in the background.
func (a Action) ReadOnly() bool {
	return a == Check || a == PlanOnly
}

// CarriesSpec reports whether a request with this action may change inputs, description, owner and the like.
func (a Action) CarriesSpec() bool {
	return a == Apply || a == Adopt || a == PlanOnly
}

// Allows says why the resource cannot take the action now, or returns nil.
func (r *Resource) Allows(action Action) error {
	switch {
	case r.Retired():
		return Errorf(CodeConflict, "%s is %s.", r.Name, r.Settled)
	case r.ActiveRunID != "":
		err := Errorf(CodeRunActive, "%s is busy with run %s.", r.Name, r.ActiveRunID).WithHint("Wait for that run, or cancel it.")
		err.RunID = r.ActiveRunID
		return err
	}
	switch action {
	case Destroy:
		if r.Protected {
			return Errorf(CodeProtected, "%s is protected.", r.Name).WithHint("Lift the protection first.")
		}
	case Adopt:
		if r.Applied {
			return Errorf(CodeConflict, "Rigger already manages %s.", r.Name).WithHint("Adopt under another name.")
		}
	case Stop, Start, Check, Release:
		if (action == Stop || action == Start) && r.InstanceType == "" {
			return Errorf(CodeConflict, "%s is not an instance, so it cannot be stopped or started.", r.Name)
		}
		if !r.Applied {
			return Errorf(CodeConflict, "%s has not been created yet.", r.Name).WithHint("Apply it first.")
		}
		if (action == Check || action == Release) && r.UnsettledAt != nil {
			return Errorf(CodeConflict, "The last change to %s did not finish, so its state may lack objects.", r.Name).WithHint("Apply it first.")
		}
	case Apply, PlanOnly:
	}
	return nil
}

// Track brings the resource's status in line with its latest run. Call it after each transition of that run.
func (r *Resource) Track(run *Run) {
	if run.Background {
		return
	}
	r.LastRunID, r.Error = run.ID, nil
	if !run.Status.Finished() {
		r.ActiveRunID, r.Status = run.ID, r.busyWith(run)
		return
	}
	r.Settled = r.settledAfter(run)
	r.ActiveRunID, r.Status = "", r.Settled
	if run.Status == RunFailed && !r.OnlyPreviewed(run) {
		r.Error = run.Error
	}
}

// OnlyPreviewed reports whether a run was a look at a change to a sound resource, which nobody went on with. Its
// failure is the answer to whoever asked, and says nothing about the resource.
func (r *Resource) OnlyPreviewed(run *Run) bool {
	decided := run.Approval != nil && run.Approval.Decision != ""
	return run.Options.Preview && !decided && run.AppliedAt == nil && r.Settled != Failed
}

var busyStatus = map[Action]Status{
	Apply: Updating, Destroy: Destroying, Stop: Stopping, Start: Starting, Adopt: Adopting, Release: Releasing,
}

func (r *Resource) busyWith(run *Run) Status {
	switch {
	case run.Status == RunWaiting:
		return Waiting
	case run.Action == Apply && !r.Applied:
		return Creating
	}
	return busyStatus[run.Action]
}

func (r *Resource) settledAfter(run *Run) Status {
	switch {
	case run.Status != RunSucceeded && run.AppliedAt == nil && r.Applied:
		return r.Settled // The run touched nothing.
	case run.Status != RunSucceeded:
		return Failed
	case run.Action == Destroy:
		return Destroyed
	case run.Action == Release:
		return Released
	case r.UnsettledAt != nil:
		return Failed // A stop or a start does not mend a half-made apply.
	case r.Halted:
		return Stopped
	}
	return Ready
}

// ExpireAt sets or, given nil, removes the expiry. Its warning is due afresh.
func (r *Resource) ExpireAt(t *time.Time) {
	r.ExpiresAt, r.Expiry = t, ExpiryAhead
}
