package resource

// Clearance is what people were shown of a batch's item, and who let it go on. The item's run carries it to the gate.
type Clearance struct {
	// Digest is that of the plan that was shown, and Empty says that this changed no object.
	Digest string `json:"digest"`
	Empty  bool   `json:"empty,omitempty"`
	// Loose is set if no plan could show all that the run will do, as when its references have taken new values. The
	// run is then held to the Losses, the Cost and the reasons of the Reviews, in place of the Digest.
	Loose   bool      `json:"loose,omitempty"`
	Losses  []string  `json:"losses,omitempty"`
	Cost    *Cost     `json:"cost,omitempty"`
	Reviews []Signoff `json:"reviews,omitempty"`
	// Confirms is set if the answer was also one to what the gate would have an owner confirm.
	Confirms bool `json:"confirms,omitempty"`
}
