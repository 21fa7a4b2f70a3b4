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
	Restore *Request   `json:"restore,omitempty" doc:"Asks for a new resource like this one, without its secrets. Add that input, and change the name unless it is free."`
	Replace string     `json:"replace,omitempty" doc:"The address to replace, with that input, to restore a live resource in place."`
}

// Snapshots asks the cloud for those of a resource, which may have been destroyed.
func (c *Client) Snapshots(ctx context.Context, name string) (*Snapshots, error) {
	return get[Snapshots](ctx, c, route("resources", name, "snapshots"), nil)
}
