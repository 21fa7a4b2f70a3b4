package client

import "context"

// Comparison says what a move from one version of a blueprint to another means for its resources.
type Comparison struct {
	From      string          `json:"from,omitempty" doc:"The digest of the version compared with. Absent for a first one."`
	FromLabel string          `json:"from_label,omitempty"`
	Changes   []VersionChange `json:"changes,omitempty"`
	Warnings  []string        `json:"warnings,omitempty" doc:"What would lose a value or an object."`
	Resources int             `json:"resources" doc:"How many live resources would make the move."`
	Private   int             `json:"private,omitempty" doc:"How many of those the caller may not read. No change counts them."`
}

// VersionChange is one difference between two versions.
type VersionChange struct {
	Subject    string `json:"subject" enum:"input,output,address,member"`
	Name       string `json:"name" doc:"As the version has it or, if it is removed, as the other did."`
	Was        string `json:"was,omitempty" doc:"Its name in the version compared with, if that is another."`
	Difference string `json:"difference" enum:"added,removed,renamed,moved,type,default,required,sensitive"`
	Text       string `json:"text" doc:"The difference in words, to follow the name."`
	Resources  int    `json:"resources" doc:"How many resources it touches."`
	Referrers  int    `json:"referrers,omitempty" doc:"How many resources refer to the output."`
}

// CompareVersions says how a version of a blueprint differs from another or, given "", from the one before it.
func (c *Client) CompareVersions(ctx context.Context, blueprint, version, from string) (*Comparison, error) {
	return get[Comparison](ctx, c, route("blueprints", blueprint, "versions", version, "changes"), query("from", from))
}

// Renames returns what a version of a blueprint calls the inputs of another, where that differs.
func (c *Client) Renames(ctx context.Context, blueprint, version, from string) (map[string]string, error) {
	info, err := get[BlueprintInfo](ctx, c, route("blueprints", blueprint, "versions", version), query("from", from))
	if err != nil {
		return nil, err
	}
	return info.Renames, nil
}
