package resource

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"
)

// DriftStatus says how the cloud compares with what Rigger applied.
type DriftStatus string

// The results of a drift check.
const (
	DriftNone    DriftStatus = "none"
	DriftFound   DriftStatus = "drifted"
	DriftMissing DriftStatus = "missing"
	DriftUnknown DriftStatus = "unknown"
)

// PowerPath is the attribute under which drift shows an instance that was stopped or started.
const PowerPath = "instance_state"

// Drift is the result of the latest check.
type Drift struct {
	Status    DriftStatus `json:"status"`
	CheckedAt *time.Time  `json:"checked_at,omitempty"`
	Changes   []Change    `json:"changes,omitempty"`
}

// DriftDecision is the owner's answer to drift.
type DriftDecision struct {
	Decision   string   `json:"decision"`
	Attributes []string `json:"attributes,omitempty"`
}

// NewDrift sums up the changes that a check found. An object that is gone has the action Delete, and one that only a
// replacement would put right has Replace.
func NewDrift(changes []Change, checkedAt *time.Time) Drift {
	drift := Drift{Status: DriftNone, CheckedAt: checkedAt, Changes: changes}
	switch {
	case drift.has(Delete):
		drift.Status = DriftMissing
	case len(changes) > 0:
		drift.Status = DriftFound
	}
	return drift
}

func (d Drift) has(action ChangeAction) bool {
	return slices.ContainsFunc(d.Changes, func(change Change) bool { return change.Action == action })
}

// InPlace reports whether there is drift that can be reverted without creating, replacing or deleting anything.
func (d Drift) InPlace() bool {
	return d.Status == DriftFound && !d.has(Replace) && !d.has(Create)
}

// Attributes returns what drifted, by ADDRESS.PATH.
func (d Drift) Attributes() map[string]AttributeChange {
	attributes := map[string]AttributeChange{}
	for _, change := range d.Changes {
		for _, attribute := range change.Attributes {
			attributes[change.Address+"."+attribute.Path] = attribute
		}
	}
	return attributes
}

// Keep returns what is left of the drift when only some attributes still differ.
func (d Drift) Keep(differs func(address, path string) bool) Drift {
	if len(d.Changes) == 0 {
		return d
	}
	var left []Change
	for _, change := range d.Changes {
		had := len(change.Attributes)
		change.Attributes = slices.DeleteFunc(slices.Clone(change.Attributes), func(a AttributeChange) bool {
			return !differs(change.Address, a.Path)
		})
		if had == 0 || len(change.Attributes) > 0 {
			left = append(left, change)
		}
	}
	return NewDrift(left, d.CheckedAt)
}

// Only returns the drift of some attributes, given as ADDRESS.PATH, and of no whole object.
func (d Drift) Only(attributes []string) Drift {
	kept := d.Keep(func(address, path string) bool { return slices.Contains(attributes, address+"."+path) })
	return NewDrift(slices.DeleteFunc(slices.Clone(kept.Changes), func(change Change) bool {
		return len(change.Attributes) == 0
	}), d.CheckedAt)
}

// Digest is equal for checks that found the same.
func (d Drift) Digest() string {
	return digest([]any{d.Status, d.Changes})
}

func digest(value any) string {
	// Every caller's value was decoded from JSON or is text, so it encodes.
	text, _ := json.Marshal(value)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// Watch is what Rigger remembers of a resource's objects beside their state.
type Watch struct {
	// Known is the fingerprint of the objects as Terraform last read them.
	Known Fingerprint `json:"known,omitempty"`
	// Seen is the one that last made the sweep ask for a check. It differs from Known where the cloud lists other
	// objects than the state holds, such as a snapshot that copied the tags.
	Seen Fingerprint `json:"seen,omitempty"`
	// PlannedAt is when a full plan was last made, or failed.
	PlannedAt *time.Time `json:"planned_at,omitempty"`
	// Reverted is the digest of the drift that an automatic revert was started for, until that drift ends.
	Reverted string `json:"reverted,omitempty"`
	Brief    Brief  `json:"brief,omitzero"`
	// Access is, by instance id, what Rigger made, adopted or was told to accept.
	Access map[string]Access `json:"access,omitempty"`
	// Lasting is the drift that an apply leaves as it is, as ADDRESS.PATH: Access that no input sets, and a grown disk.
	Lasting  []string `json:"lasting,omitempty"`
	Fallback Fallback `json:"fallback,omitzero"`
	// Left is what runs that ended early have changed. Rigger did that itself, so it is no drift.
	Left []Change `json:"left,omitempty"`
	// Doubt says why the secret outputs may not be those in force. Only an apply of every object ends it.
	Doubt string `json:"doubt,omitempty"`
	// Forgotten are the addresses that a person has taken out of the state since the last apply.
	Forgotten []string `json:"forgotten,omitempty"`
	// Reads are the permits for what its data sources last read of others. It is nil where that was never noted.
	Reads []string `json:"reads,omitzero"`
	// Followed is the digest of the referenced values that the owner was last told of.
	Followed string `json:"followed,omitempty"`
	// Broken holds, by input, the references that were last found to lead to no output.
	Broken map[string]string `json:"broken,omitempty"`
	// UnseenUSD is the share of a quota kept for a run that ended early, when nobody could look at what it left.
	UnseenUSD float64 `json:"unseen_usd,omitempty"`
	// Delivery is the latest that a stack's run has asked for.
	Delivery Errand `json:"delivery,omitzero"`
}

// Outside returns the drift that is not Left.
func (w Watch) Outside(drift Drift) Drift {
	left, found := Drift{Changes: w.Left}.Attributes(), drift.Attributes()
	others := slices.DeleteFunc(slices.Clone(drift.Changes), func(change Change) bool {
		whole := change.Action == Create || change.Action == Delete
		return whole && slices.ContainsFunc(w.Left, func(own Change) bool {
			return own.Address == change.Address && own.Action == change.Action
		})
	})
	if len(others) < len(drift.Changes) {
		drift = NewDrift(others, drift.CheckedAt)
	}
	return drift.Keep(func(address, path string) bool {
		own, changed := left[address+"."+path]
		return !changed || digest(own.After) != digest(found[address+"."+path].After)
	})
}

// Brief is what one run must know about the drift that started it.
type Brief struct {
	RunID string `json:"run_id"`
	// Seen is what the sweep saw.
	Seen Fingerprint `json:"seen,omitempty"`
	// Halted is set when a stop or a start is among what was accepted.
	Halted *bool `json:"halted,omitempty"`
	// Accepted holds, by ADDRESS.PATH, the accepted values of Access that no input set.
	Accepted map[string]any `json:"accepted,omitempty"`
	// Reverted is the lasting drift that a person has asked to have put back.
	Reverted []string `json:"reverted,omitempty"`
}

// BriefFor returns the brief of a run, which for most is empty.
func (w Watch) BriefFor(run *Run) Brief {
	if w.Brief.RunID != run.ID {
		return Brief{}
	}
	return w.Brief
}

// Suspects reports whether what a sweep saw is yet to be planned.
func (w Watch) Suspects(seen Fingerprint) bool {
	return seen != w.Known && seen != w.Seen
}

// Learn notes that a run has planned the resource and found its objects so.
func (w *Watch) Learn(run *Run, known Fingerprint, now time.Time) {
	seen := w.BriefFor(run).Seen
	if seen != "" || known != w.Known {
		w.Seen = seen
	}
	w.Known, w.PlannedAt, w.Brief, w.Fallback = known, &now, Brief{}, Fallback{}
}
