package resource

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Operation is what a blueprint offers to do to a resource: it replaces objects, or invokes a Terraform action.
type Operation struct {
	Name    string   `json:"name"`
	Title   string   `json:"title"`
	Replace []string `json:"replace,omitempty"`
	Invoke  string   `json:"invoke,omitempty"`
	// DespiteProtection lets a protected resource have these objects replaced.
	DespiteProtection bool `json:"despite_protection,omitempty"`
}

// HeldObject is one object in a resource's state.
type HeldObject struct {
	Address string
	Type    string
}

// HoldsData reports whether replacing the object may lose something, and so needs a confirmation.
func (o HeldObject) HoldsData() bool { return HoldsData(o.Type) && !Generated(o.Type) }

var generated = regexp.MustCompile(`^(random|null|time|terraform)_`)

// Generated reports whether a type's objects are values that are made up and kept in the state, as a password is.
func Generated(objectType string) bool { return generated.MatchString(objectType) }

// Progress is how far a run has come with its operation, so that no later attempt does any of it twice.
type Progress struct {
	// Doomed has the objects that are still to be replaced: by address, the mark of each one's id.
	Doomed map[string]string `json:"doomed,omitempty"`
	// Sent is set before an action is invoked, and Returned once it has succeeded.
	Sent     bool `json:"sent,omitempty"`
	Returned bool `json:"returned,omitempty"`
}

// Doom returns the progress of a run that is about to replace some objects.
func Doom(objects []Object) *Progress {
	progress := &Progress{Doomed: map[string]string{}}
	for _, object := range objects {
		progress.Doomed[object.Address] = markOf(object)
	}
	return progress
}

// markOf hides an id, which for some types is the secret itself.
func markOf(object Object) string { return digest(object.Before["id"]) }

// Dooms reports whether an object is one that the run began to replace, and not its successor.
func (p *Progress) Dooms(object Object) bool { return p.Doomed[object.Address] == markOf(object) }

// Without returns the progress once the successor of an object exists. Its id need not tell: it may be the same.
func (p *Progress) Without(address string) *Progress {
	rest := *p
	rest.Doomed = maps.Clone(p.Doomed)
	delete(rest.Doomed, address)
	return &rest
}

// Operates reports whether the run is to replace objects or invoke an action, because it was asked to.
func (o Options) Operates() bool { return len(o.Replace) > 0 || o.Invoke != "" }

// Replaces reports whether the run was asked to replace the object at an address.
func (o Options) Replaces(address string) bool {
	return slices.ContainsFunc(o.Replace, func(given string) bool { return Names(given, address) })
}

// Operated words what the run was asked to replace or invoke, for the audit record.
func (o Options) Operated() (parts []string) {
	if o.Operation != "" {
		parts = append(parts, "operation "+o.Operation)
	}
	if len(o.Replace) > 0 {
		parts = append(parts, "replace "+strings.Join(o.Replace, ", "))
	}
	if o.Invoke != "" {
		parts = append(parts, "invoke "+o.Invoke)
	}
	return parts
}

// deed words the operation for a title.
func (o Options) deed() string {
	switch {
	case o.Operation != "":
		return o.OperationTitle
	case len(o.Replace) == 1:
		return "replace " + o.Replace[0]
	}
	return "replace " + Few(o.Replace)
}

// unasked returns the plan's losses that the request does not consent to by itself. To ask for a replacement is consent
// enough, unless the object may hold data.
func (o Options) unasked(plan *Plan) []string {
	return o.lossesBut(plan, func(change Change) bool {
		return !HeldObject{Type: change.Type}.HoldsData()
	})
}

// guarded returns the plan's losses that protection forbids.
func (o Options) guarded(plan *Plan) []string {
	return o.lossesBut(plan, func(Change) bool { return o.DespiteProtection })
}

// lossesBut returns a plan's Losses without the replacements that were asked for and are excused. All that an
// interruption leaves of one may be the deletion of the old object.
func (o Options) lossesBut(plan *Plan, excused func(Change) bool) (addresses []string) {
	for _, change := range plan.Changes {
		asked := o.Replaces(change.Address) && (change.Action == Replace || o.Progress != nil)
		if (change.Action == Delete || change.Action == Replace) && (!asked || !excused(change)) {
			addresses = append(addresses, change.Address)
		}
	}
	return addresses
}

const maxReplaced = 100 // Limit: addresses that one request or operation replaces.

// ParseReplace reads the addresses to replace, and drops repeats.
func ParseReplace(typed []string) (addresses []string, _ error) {
	if len(typed) > maxReplaced {
		return nil, Invalid("replace", "There are %d addresses to replace; the limit is %d.", len(typed), maxReplaced)
	}
	for _, text := range typed {
		address, err := ParseAddress("replace", text)
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, address)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses), nil
}

// Operates reports whether the request names objects to replace, or an operation.
func (r Request) Operates() bool { return len(r.Replace) > 0 || r.Operation != "" }

func (r Request) normalizeOperation() (_ Request, err error) {
	r.Operation = Fold(r.Operation)
	switch {
	case r.Operation != "" && len(r.Replace) > 0:
		return r, Invalid("replace", "Give replace or operation, not both.")
	case r.Operation != "" && !r.Action.Converges():
		return r, Invalid("operation", "The field operation goes with the action apply or plan.")
	case len(r.Replace) > 0 && !r.Action.Converges():
		return r, Invalid("replace", "The field replace goes with the action apply or plan.")
	}
	r.Replace, err = ParseReplace(r.Replace)
	return r, err
}

// AllowsInvoking says why no action can be invoked on the resource, or returns nil. An action works on the state as it
// is, so that must have every object.
func (r *Resource) AllowsInvoking() error {
	if err := r.created(); err != nil {
		return err
	}
	return r.whole()
}
