package client

// Member is one of the resources that a stack is made of.
type Member struct {
	Member    string      `json:"member" doc:"Its key in the stack's blueprint."`
	ID        string      `json:"id,omitempty" doc:"Absent while there is no such resource."`
	Name      string      `json:"name"`
	Blueprint string      `json:"blueprint"`
	Status    Status      `json:"status,omitempty" enum:"pending,ready,stopped,failed,destroyed,released,creating,updating,stopping,starting,destroying,adopting,releasing,awaiting_approval" doc:"Absent in a forecast."`
	After     []string    `json:"after,omitempty" doc:"The keys of the members that it follows."`
	Cost      *Cost       `json:"cost,omitempty" doc:"Absent when the price is unknown."`
	Drift     DriftStatus `json:"drift,omitempty" doc:"The status of its drift."`
	Stale     bool        `json:"stale,omitempty" doc:"It has stale_references. An apply of the stack gives it the new values."`
	Power     Power       `json:"power,omitempty" enum:"running,stopped,absent"`
	Error     *Error      `json:"error,omitempty"`
}

// IsStack reports whether the resource is made of members.
func (r *Resource) IsStack() bool { return r.Members != nil }
