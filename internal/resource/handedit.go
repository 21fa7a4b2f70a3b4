package resource

import (
	"slices"
	"strings"
)

// HandEdit is a change to Rigger's own records, which asks nothing of the cloud. It has one field set. It is made at
// once unless the gate calls for a review, and then its run waits for that, never for a worker.
type HandEdit struct {
	// Forget is an address that the state is to lose.
	Forget string `json:"forget,omitempty"`
	// Restore is the version of the state that is to be current.
	Restore int `json:"restore,omitempty"`
	// Cut names the resource that this one is to refer to no longer.
	Cut string `json:"cut,omitempty"`
}

// Lack makes the resource show that its state has lost some objects, which the next apply would make anew.
func (r *Resource) Lack(objects []Object) {
	if !r.Applied || len(objects) == 0 {
		return
	}
	var changes []Change
	for _, object := range objects {
		changes = append(changes, Change{Address: object.Address, Type: object.Type, Action: Delete})
		if object.Type == r.Vendor().Machine.Type && len(r.Instances) < 2 {
			r.Instances = []Instance{}
		}
		r.Watch.Forgotten = append(r.Watch.Forgotten, object.Address)
	}
	for _, known := range r.Drift.Changes {
		if !slices.ContainsFunc(objects, func(object Object) bool { return object.Address == known.Address }) {
			changes = append(changes, known)
		}
	}
	r.Drift = NewDrift(changes, r.Drift.CheckedAt)
}

// Regain takes back what Lack said of some objects. Whether they are as Rigger left them is then unknown.
func (r *Resource) Regain(objects []Object) {
	regained := func(address string) bool {
		held := slices.ContainsFunc(objects, func(object Object) bool { return object.Address == address })
		return held && slices.Contains(r.Watch.Forgotten, address)
	}
	for _, object := range objects {
		if regained(object.Address) && object.Type == r.Vendor().Machine.Type {
			r.Instances = nil
		}
	}
	left := slices.DeleteFunc(slices.Clone(r.Drift.Changes), func(c Change) bool { return regained(c.Address) })
	r.Watch.Forgotten = slices.DeleteFunc(slices.Clone(r.Watch.Forgotten), regained)
	r.Drift = NewDrift(left, r.Drift.CheckedAt)
	if r.Drift.Status == DriftNone {
		r.Drift.Status = DriftUnknown
	}
}

// Forgotten lists what is missing because a person took it out of the state.
func (r *Resource) Forgotten() []string {
	gone := (&Plan{Changes: r.Drift.Changes}).Addresses(Delete)
	return slices.DeleteFunc(gone, func(address string) bool { return !slices.Contains(r.Watch.Forgotten, address) })
}

// missing is the failure of a resource whose drift has whole objects gone.
func (r *Resource) missing() *Error {
	listed := strings.Join((&Plan{Changes: r.Drift.Changes}).Addresses(Delete), ", ")
	if len(r.Forgotten()) > 0 {
		return Errorf(CodeMissing, "Rigger no longer looks after %.300s, which may still be in %s.", listed, r.Cloud()).
			WithHint("Apply %s to make it anew, or ask an administrator to restore the state.", r.Name)
	}
	return Errorf(CodeMissing, "This is gone from %s: %.300s.", r.Cloud(), listed).
		WithHint("Apply %s to create it again, or destroy it.", r.Name)
}
