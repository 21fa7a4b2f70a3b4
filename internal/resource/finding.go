package resource

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	SeverityLow      Severity = "low"
	SeverityMedium   Severity = "medium"
	SeverityHigh     Severity = "high"
	SeverityCritical Severity = "critical"
)

var severities = []Severity{SeverityLow, SeverityMedium, SeverityHigh, SeverityCritical}

// Rank orders the severities. Any other word is above them all.
func (s Severity) Rank() int {
	at := slices.Index(severities, s)
	if at < 0 {
		return len(severities)
	}
	return at
}

// FindingEffect is what a finding does to its run.
type FindingEffect string

// The effects of a finding.
const (
	FindingInforms FindingEffect = "inform"
	FindingHolds   FindingEffect = "hold"
	FindingDenies  FindingEffect = "deny"
)

var findingEffects = []FindingEffect{FindingDenies, FindingHolds, FindingInforms}

// MaxFindings bounds those of one scanner.
const MaxFindings = 200 // Limit: different findings of one scanner on a plan; the least severe are left out.

// ScanResult is one scanner's answer to a plan.
type ScanResult struct {
	// Scanner is the Key of the scanner that was run.
	Scanner  string
	Findings []Finding
	// Omitted is the highest severity among the findings beyond MaxFindings.
	Omitted Severity
	// Obscured are the objects that the run gives a text which was hidden from the scanner, though nothing marks it.
	Obscured []string
	// Failure says why there is no answer.
	Failure string
}

// Finding is something that a scanner objects to. Its texts are the scanner's, and may quote anybody's.
type Finding struct {
	Scanner  string   `json:"scanner"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Address is the object's, if the scanner names one. Member is set in the plan of a stack.
	Address string `json:"address,omitempty"`
	Member  string `json:"member,omitempty"`
	// Count is how often the scanner has said just this.
	Count int `json:"count"`
	// Standing is set if the run does not bring it about, and it is about objects that the run leaves or deletes.
	Standing bool `json:"standing,omitempty"`
	// Effect and Exception are the gate's to fill in.
	Effect    FindingEffect `json:"effect"`
	Exception *Exception    `json:"exception,omitempty"`
}

// Exception is why a finding only informs.
type Exception struct {
	Reason   string `json:"reason"`
	Approver string `json:"approver"`
	// Until is its last day, in UTC.
	Until string `json:"until"`
}

// String is the finding in a line.
func (f Finding) String() string {
	text := fmt.Sprintf("%s %s (%s)", f.Scanner, f.Rule, f.Severity)
	if f.Member != "" {
		text += " in " + f.Member
	}
	if f.Address != "" {
		text += " at " + f.Address
	}
	if f.Count > 1 {
		text += fmt.Sprintf(", %d times", f.Count)
	}
	return text + ": " + f.Message
}

// Consequence says in words what the finding does to its run.
func (f Finding) Consequence() string {
	switch {
	case f.Effect == FindingDenies:
		return "Denies the run"
	case f.Effect == FindingHolds:
		return "Needs a review"
	case f.Exception != nil:
		return fmt.Sprintf("Excepted by %s until %s (%s)", f.Exception.Approver, f.Exception.Until, f.Exception.Reason)
	case f.Standing:
		return "Not from this change"
	}
	return "For information"
}

// SortFindings puts first those that matter most.
func SortFindings(findings []Finding) {
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			slices.Index(findingEffects, a.Effect)-slices.Index(findingEffects, b.Effect),
			b.Severity.Rank()-a.Severity.Rank(),
			cmp.Compare(a.String(), b.String()),
		)
	})
}

// Scanned reports whether the scanners are asked about a run's plan.
func (r *Run) Scanned(plan *Plan) bool {
	action := r.AsJudged().Action
	return (action.Converges() || action == Adopt) && plan.Add+plan.Change+plan.Destroy+plan.Import > 0
}

// BindFindings gives a plan its findings. Those that hold it count in its digest, so that an approval is bound to them.
func (p *Plan) BindFindings(findings []Finding) {
	SortFindings(findings)
	p.Findings = findings
	held := p.Found(FindingHolds)
	if len(held) > 0 {
		p.Digest = digest([]any{p.Digest, held})
	}
}

// Found returns, in words, the findings that have an effect.
func (p *Plan) Found(effect FindingEffect) (lines []string) {
	for _, finding := range p.Findings {
		if finding.Effect == effect {
			lines = append(lines, finding.String())
		}
	}
	return lines
}

// showsFindingsOf reports whether the plan has each finding that holds another, at least as often.
func (p *Plan) showsFindingsOf(rest *Plan) bool {
	return !slices.ContainsFunc(rest.Findings, func(due Finding) bool {
		return due.Effect == FindingHolds && !slices.ContainsFunc(p.Findings, func(shown Finding) bool {
			due := due
			due.Count = max(due.Count, shown.Count)
			return shown == due
		})
	})
}
