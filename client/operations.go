package client

import "context"

// Operation is what a blueprint offers to do to a resource. Ask for it with Request.Operation.
type Operation struct {
	Name              string   `json:"name"`
	Title             string   `json:"title"`
	Replace           []string `json:"replace,omitempty" doc:"The addresses of the objects that it replaces."`
	Invoke            string   `json:"invoke,omitempty" doc:"The address of the Terraform action that it invokes."`
	DespiteProtection bool     `json:"despite_protection,omitempty" doc:"A protected resource may have these objects replaced."`
}

// HeldObject is one object in a resource's state.
type HeldObject struct {
	Address   string `json:"address"`
	Type      string `json:"type"`
	HoldsData bool   `json:"holds_data,omitempty" doc:"Replacing it may lose data, so that needs a confirmation or allow_replace."`
}

// Objects lists the objects of a resource by address, as Request.Replace takes them.
func (c *Client) Objects(ctx context.Context, name string) ([]HeldObject, error) {
	page, err := get[Page[HeldObject]](ctx, c, route("resources", name, "objects"), nil)
	if err != nil {
		return nil, err
	}
	return page.Items, nil
}
