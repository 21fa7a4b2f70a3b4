package resource

// Member is what a stack knows of one of its members.
type Member struct {
	// Member is its key in the stack's blueprint.
	Member    string `json:"member"`
	ID        string `json:"id,omitempty"`
	Name      string `json:"name"`
	Blueprint string `json:"blueprint"`
	Status    Status `json:"status,omitempty"`
	// After has the keys of the members that it follows.
	After []string    `json:"after,omitempty"`
	Cost  *Cost       `json:"cost,omitempty"`
	Drift DriftStatus `json:"drift,omitempty"`
	Power Power       `json:"power,omitempty"`
	Error *Error      `json:"error,omitempty"`
}

// IsStack reports whether the resource is made of members, and so has no state of its own.
func (r *Resource) IsStack() bool { return r.Members != nil }

// IsMember reports whether the resource is a part of a stack.
func (r *Resource) IsMember() bool { return r.Stack != "" }
