package client

import (
	"context"
	"time"
)

// Snapshot is a copy of a resource's data, from which a resource can be made.
type Snapshot struct {
	Name      string     `json:"name" doc:"The value for the input that takes a snapshot."`
	FullName  string     `json:"full_name" doc:"Its name among all that the cloud has."`
	CreatedAt *time.Time `json:"created_at,omitempty"`
	Automated bool       `json:"automated" doc:"The cloud took it, and deletes it in time."`
	Ready     bool       `json:"ready" doc:"It can be restored now."`
	Status    string     `json:"status" doc:"As the cloud says it."`
	SizeGB    int        `json:"size_gb" doc:"The storage that a restore needs at least, in GiB."`
	Version   string     `json:"version,omitempty" doc:"That of the engine."`
}

// Snapshots are those of one resource.
type Snapshots struct {
	Items   []Snapshot `json:"items" nullable:"false" doc:"Newest first."`
	Input   string     `json:"input,omitempty" doc:"The input that takes a snapshot. Absent if the blueprint has none."`
	Restore *Likeness  `json:"restore,omitempty" doc:"Asks for a new resource like this one, without its secrets. Add that input, and change the name unless it is free."`
	Replace string     `json:"replace,omitempty" doc:"The address to replace, with that input, to restore a live resource in place."`
}

// Likeness has those fields of a Request that ask for a new resource like another.
type Likeness struct {
	Action      Action            `json:"action"`
	Name        string            `json:"name"`
	IfRevision  *int              `json:"if_revision,omitempty" doc:"0, so that it is refused if the name is taken."`
	Blueprint   string            `json:"blueprint"`
	Owner       string            `json:"owner"`
	Region      string            `json:"region"`
	Environment string            `json:"environment,omitempty"`
	Inputs      map[string]any    `json:"inputs,omitempty"`
	References  map[string]string `json:"references,omitempty"`
	Description *string           `json:"description,omitempty"`
	Tags        []string          `json:"tags,omitempty"`
	Component   *string           `json:"component,omitempty"`
	System      *string           `json:"system,omitempty"`
	Deliver     *Deliver          `json:"deliver,omitempty" doc:"Given only for a resource that was destroyed."`
}

// Request returns it as one.
func (l Likeness) Request() Request {
	return Request{
		Action: l.Action, Name: l.Name, IfRevision: l.IfRevision, Blueprint: l.Blueprint, Owner: l.Owner,
		Region: l.Region, Environment: l.Environment, Inputs: l.Inputs, References: l.References,
		Description: l.Description, Tags: l.Tags, Component: l.Component, System: l.System, Deliver: l.Deliver,
	}
}

// Snapshots asks the cloud for those of a resource, which may have been destroyed.
func (c *Client) Snapshots(ctx context.Context, name string) (*Snapshots, error) {
	return get[Snapshots](ctx, c, route("resources", name, "snapshots"), nil)
}
