package client

import (
	"context"
	"iter"
	"time"
)

// Selection says which objects to write a module for.
type Selection struct {
	Account  string   `json:"account,omitempty" maxLength:"200" doc:"Its name or id. Needed if there are several."`
	Region   string   `json:"region" maxLength:"200"`
	Types    []string `json:"types,omitempty" maxItems:"200" doc:"Terraform types. By default, all."`
	CloudID  string   `json:"cloud_id,omitempty" maxLength:"2048" doc:"With one type: only the object with this import id, and its parts."`
	LeaveOut []string `json:"leave_out,omitempty" maxItems:"5000" doc:"The ids or types of objects that are not to be in the module."`
}

// Export is a module that was generated for existing objects. It holds no secret, and is kept for a week.
type Export struct {
	ID         string            `json:"id"`
	Selection  Selection         `json:"selection"`
	Files      map[string]string `json:"files,omitempty" doc:"By name. Plain Terraform can plan them."`
	Objects    []ExportedObject  `json:"objects,omitempty"`
	Unlisted   []Unlisted        `json:"unlisted,omitempty"`
	Error      *Error            `json:"error,omitempty"`
	CreatedAt  time.Time         `json:"created_at"`
	FinishedAt *time.Time        `json:"finished_at,omitempty"`
}

// ExportedObject has an address in the module, or a reason why not.
type ExportedObject struct {
	Type    string `json:"type"`
	CloudID string `json:"cloud_id"`
	Address string `json:"address,omitempty"`
	PartOf  string `json:"part_of,omitempty" doc:"The id of the object that it is part of."`
	Skipped string `json:"skipped,omitempty"`
}

// Unlisted is a reason why the objects of some types could not be listed.
type Unlisted struct {
	Types  []string `json:"types"`
	Reason string   `json:"reason"`
}

// Coverage counts an account's objects, as the scans by Terraform type saw them.
type Coverage struct {
	AccountID string    `json:"account_id"`
	Managed   int       `json:"managed"`
	Unmanaged int       `json:"unmanaged" doc:"Those that can be adopted."`
	LeftOut   int       `json:"left_out" doc:"The cloud's defaults, and what something else manages."`
	SeenAt    time.Time `json:"seen_at"`
}

// Folder is a blueprint as it is published.
type Folder struct {
	Blueprint  string            `json:"blueprint"`
	Files      map[string][]byte `json:"files" doc:"blueprint.yaml and module/..., by path."`
	Executable []string          `json:"executable,omitempty" doc:"The paths of those files that may be run."`
}

// Export has a module written for some objects, and returns it once that has ended, well or not. It changes nothing.
func (c *Client) Export(ctx context.Context, selection Selection) (*Export, error) {
	started, err := post[Export](ctx, c, route("exports"), selection)
	if err != nil {
		return nil, err
	}
	return poll(ctx, c, route("exports", started.ID), func(export *Export) bool { return export.FinishedAt != nil })
}

// Coverage lists how much of each account is managed.
func (c *Client) Coverage(ctx context.Context) iter.Seq2[Coverage, error] {
	return pages[Coverage](ctx, c, route("coverage"), query())
}

// Module returns the version of its blueprint that a resource is on.
func (c *Client) Module(ctx context.Context, name string) (*Folder, error) {
	return get[Folder](ctx, c, route("resources", name, "module"), nil)
}
