package resource

// Comparison says what a move from one version of a blueprint to another means for its resources.
type Comparison struct {
	From      string
	FromLabel string
	Changes   []VersionChange
	Warnings  []string
	// Resources would make the move. Private of them are closed to whoever asked, and so count in no change.
	Resources int
	Private   int
}

// VersionChange is one difference between two versions.
type VersionChange struct {
	Subject Subject
	// Name is the newer version's, unless that lacks the subject. Was is the other's, if it differs.
	Name, Was  string
	Difference Difference
	Text       string
	Resources  int
	Referrers  int
}

// Subject is the kind of thing that differs.
type Subject string

// The subjects.
const (
	SubjectInput   Subject = "input"
	SubjectOutput  Subject = "output"
	SubjectAddress Subject = "address"
	SubjectMember  Subject = "member"
)

// Difference is the way in which it does.
type Difference string

// The differences.
const (
	DiffAdded     Difference = "added"
	DiffRemoved   Difference = "removed"
	DiffRenamed   Difference = "renamed"
	DiffMoved     Difference = "moved"
	DiffType      Difference = "type"
	DiffDefault   Difference = "default"
	DiffRequired  Difference = "required"
	DiffSensitive Difference = "sensitive"
)
