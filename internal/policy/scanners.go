package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// Scanners returns those for the resources of an environment, or for those in none.
func (p *Policy) Scanners(environment string) []config.Scanner {
	return slices.DeleteFunc(slices.Clone(p.Config().Scanners), func(s config.Scanner) bool {
		return !s.ScansIn(environment)
	})
}

// AssessScans gives a run's plan the findings of its scans, each with its effect. It returns an error if a scanner
// that could have held or denied the run has given no whole answer.
func (p *Policy) AssessScans(run *resource.Run, wanted *resource.Resource, plan *resource.Plan, now time.Time) error {
	plan.Findings = nil
	if !run.Scanned(plan) {
		return nil
	}
	var findings []resource.Finding
	var refusal error
	for _, scanner := range p.Scanners(wanted.Environment) {
		scan, lack := answerOf(scanner, plan.Scans)
		for _, finding := range scan.Findings {
			findings = append(findings, scanner.Assess(finding, wanted, now))
		}
		if len(scan.Obscured) > 0 {
			findings = append(findings, obscured(scanner, scan.Obscured, wanted, now))
		}
		switch {
		case lack == nil:
		case !scanner.Binds() || scan.Omitted != "" && scanner.EffectOf(scan.Omitted) == resource.FindingInforms:
			plan.Warnings = append(plan.Warnings, resource.Errorf(lack.Code, "%s", lack.Message))
		case refusal == nil:
			refusal = lack
		}
	}
	plan.BindFindings(findings)
	return refusal
}

// obscured is Rigger's own finding on texts that a scanner was not shown. It holds the run, or else anybody could keep
// a policy from the scanner by making a part of it their password.
func obscured(scanner config.Scanner, addresses []string, wanted *resource.Resource, now time.Time) resource.Finding {
	finding := scanner.Assess(resource.Finding{
		Rule: "hidden-text", Severity: resource.SeverityHigh, Count: len(addresses),
		Message: fmt.Sprintf("A text in %.200s holds a secret, so it was not scanned.", resource.Few(addresses)),
	}, wanted, now)
	if scanner.Binds() && finding.Exception == nil {
		finding.Effect = resource.FindingHolds
	}
	return finding
}

// answerOf returns a scanner's scan, and what it lacks of a whole answer.
func answerOf(scanner config.Scanner, scans []resource.ScanResult) (resource.ScanResult, *resource.Error) {
	at := slices.IndexFunc(scans, func(scan resource.ScanResult) bool { return scan.Scanner == scanner.Key() })
	if at < 0 {
		// It was added or changed since the run was claimed, so the next attempt is given it.
		lack := resource.Errorf(resource.CodeScanFailed, "The scanner %s has not seen this plan.", scanner.Name)
		lack.Temporary = true
		return resource.ScanResult{}, lack
	}
	switch scan := scans[at]; {
	case scan.Failure != "" || len(scan.Findings) > resource.MaxFindings:
		return resource.ScanResult{}, resource.Errorf(resource.CodeScanFailed, "The scanner %s gave no answer: %.500s.",
			scanner.Name, scan.Failure).
			WithHint("Retry the run. If it fails again, ask an administrator to run rigger doctor on the workers.")
	case scan.Omitted != "":
		return scan, resource.Errorf(resource.CodeScanFailed, "The scanner %s has more than the %d findings shown.",
			scanner.Name, resource.MaxFindings).WithHint("Mend some of them, or split the resource.")
	default:
		return scan, nil
	}
}

// JudgeFindings returns the reasons for a review that a plan's findings give, or their denial.
func JudgeFindings(plan *resource.Plan) (reasons []string, _ error) {
	at := slices.IndexFunc(plan.Findings, func(f resource.Finding) bool { return f.Effect == resource.FindingDenies })
	if at >= 0 {
		return nil, denied("", "A scanner denies the run. %s", plan.Findings[at]).By(plan.Findings[at].Scanner).
			WithHint("The plan lists every finding. Mend them, or ask an administrator for an exception.")
	}
	for _, finding := range plan.Found(resource.FindingHolds) {
		reasons = append(reasons, "A scanner has found "+strings.TrimSuffix(finding, ".")+".")
	}
	return reasons, nil
}
