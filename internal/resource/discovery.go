package resource

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The blueprints that an existing object can be adopted into.
const (
	InstanceBlueprint = "aws-ec2"
	BucketBlueprint   = "aws-s3-bucket"
)

// DefaultBlueprint is that of a new resource whose request names none.
const DefaultBlueprint = InstanceBlueprint

// CodeNotAdoptable means that the object is not free, or its import would change more than tags.
// Next step: mend what the error names, and adopt it again.
const CodeNotAdoptable = "not_adoptable"

// Discovery is an object that a scan saw, with one way to adopt it: under a Blueprint, or else by its Type.
type Discovery struct {
	AccountID, Region, CloudID string
	Name                       string
	Tags                       map[string]string
	// Skipped says why it cannot be adopted, and RunID names the run that is adopting it.
	Skipped, RunID string
	Managed        bool
	SeenAt         time.Time
	// Key is its id in a state. Site is its region, or empty if it is in none.
	Key, Site string

	// Blueprint is the shipped one that fits it, with these Inputs.
	Blueprint string
	Inputs    map[string]any
	Stopped   bool

	// Type is its Terraform type, for a generated module.
	Type string
	// PartOf is the id of the object that brings this one along, and Parts counts what this one brings.
	PartOf string
	Parts  int
}

// Stock is what a scan found at one site.
type Stock struct {
	AccountID, Region string
	Found             []*Discovery
	// Unread are the types that could not be listed, whose earlier objects are kept.
	Unread []string
}

// ScanStatus is where a scan stands.
type ScanStatus string

// The statuses of a scan. One that fails in some places still stores what it found in the others.
const (
	ScanQueued    ScanStatus = "queued"
	ScanRunning   ScanStatus = "running"
	ScanSucceeded ScanStatus = "succeeded"
	ScanFailed    ScanStatus = "failed"
)

// Scan is one search for discoveries, in every account.
type Scan struct {
	ID         string        `json:"id"`
	Status     ScanStatus    `json:"status"`
	Regions    []string      `json:"regions"`
	Types      []string      `json:"types,omitempty"`
	Unlisted   []Unlisted    `json:"unlisted,omitempty"`
	Found      int           `json:"found"`
	Failures   []ScanFailure `json:"failures"`
	Requester  string        `json:"requester"`
	CreatedAt  time.Time     `json:"created_at"`
	StartedAt  *time.Time    `json:"started_at,omitempty"`
	FinishedAt *time.Time    `json:"finished_at,omitempty"`
}

// ScanFailure is a place that a scan could not read. Without a region it is a whole account, and without either, all.
type ScanFailure struct {
	AccountID string `json:"account_id,omitempty"`
	Region    string `json:"region,omitempty"`
	Error     *Error `json:"error"`
}

var cloudIDPatterns = map[string]*regexp.Regexp{
	InstanceBlueprint: regexp.MustCompile(`^i-[0-9a-f]{8,17}$`),
	BucketBlueprint:   regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`),
}

// AdoptionBlueprint returns the blueprint that adopts an object: the one asked for, or else the one that its id fits.
func AdoptionBlueprint(asked, cloudID string) (string, error) {
	switch {
	case asked == "" && strings.HasPrefix(cloudID, "i-"):
		asked = InstanceBlueprint
	case asked == "":
		asked = BucketBlueprint
	case cloudIDPatterns[asked] == nil:
		return "", Invalid("blueprint", "Objects can be adopted into %s and %s, not %.80q.",
			InstanceBlueprint, BucketBlueprint, asked).
			WithHint("For any other blueprint, give imports or a state in place of the cloud_id.")
	}
	if !cloudIDPatterns[asked].MatchString(cloudID) {
		return "", Invalid("cloud_id", "The blueprint %s cannot adopt %.80q.", asked, cloudID).
			WithHint("Give an instance id, such as i-0123456789abcdef0, or the name of a bucket. " +
				"For any other object, give its type too.")
	}
	return asked, nil
}

// NameDiscoveries gives each discovery a valid name that is neither taken nor another's. Those found by type that can
// be adopted whole have the first choice.
func NameDiscoveries(found []*Discovery, taken []string) {
	var first, rest []*Discovery
	for _, d := range found {
		if d.Type != "" && d.PartOf == "" && d.Skipped == "" {
			first = append(first, d)
		} else {
			rest = append(rest, d)
		}
	}
	nameTogether(first, taken)
	taken = slices.Clone(taken)
	for _, d := range first {
		taken = append(taken, d.Name)
	}
	nameTogether(rest, taken)
}

// nameTogether gives a name that several would have to none of them, so that the result does not depend on their order.
func nameTogether(found []*Discovery, taken []string) {
	const suffixLength = 6
	uses := map[string]int{}
	for _, name := range taken {
		uses[name]++
	}
	for _, d := range found {
		text := cmp.Or(d.Name, d.CloudID)
		// SuggestName invents a name for text that has nothing usable in it.
		tag := d.Tags["Name"]
		if d.Blueprint == InstanceBlueprint && SuggestName("x-"+tag) != "x" {
			text = tag
		}
		d.Name = SuggestName(text)
		uses[d.Name]++
	}
	// Objects of different types often have the name of what they serve.
	shared := maps.Clone(uses)
	for _, d := range found {
		if d.Type != "" && shared[d.Name] > 1 {
			d.Name = SuggestName(d.Name + "-" + d.Type[strings.LastIndex(d.Type, "_")+1:])
			uses[d.Name]++
		}
	}
	for _, d := range found {
		if uses[d.Name] == 1 {
			continue
		}
		stem := strings.TrimRight(d.Name[:min(len(d.Name), MaxName-suffixLength-1)], "-")
		for try := 0; uses[d.Name] > 0; try++ {
			d.Name = fmt.Sprintf("%s-%.*x", stem, suffixLength/2, sha256.Sum256(fmt.Append(nil, d.Type+d.CloudID, try)))
		}
		uses[d.Name]++
	}
}
