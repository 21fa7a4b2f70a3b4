package resource

// Fallback is how a run must leave the instances that it stops, should it end early. It is stored before the first
// stop, so that it binds whichever worker has the run by then.
type Fallback struct {
	RunID     string   `json:"run_id"`
	Instances []Stance `json:"instances"`
}

// Stance is an instance's type and power.
type Stance struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Running bool   `json:"running"`
	// Resized is set once Type is the new one. From then on, going back would only cost another restart.
	Resized bool `json:"resized,omitempty"`
}

// Owed returns the instances that a run may have stopped and has yet to answer for.
func (w Watch) Owed(run *Run) []Stance {
	if w.Fallback.RunID != run.ID {
		return nil
	}
	return w.Fallback.Instances
}
