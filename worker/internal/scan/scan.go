// Package scan shows a plan, without its secrets, to the programs that look for faults in it. What their findings do
// to the run is the gate's to say.
package scan

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/confine"
	"github.com/rigger/rigger/internal/resource"
)

// Job is the scanning of one plan.
type Job struct {
	Plan *Plan
	// Resource is as the run would leave it.
	Resource *resource.Resource
	// Rules say what a scanner may read, besides its program and the plan.
	Rules confine.Rules
}

// Run has the scanners look at the plan, beside each other.
func (j Job) Run(ctx context.Context, scanners []config.Scanner) []resource.ScanResult {
	scans := make([]resource.ScanResult, len(scanners))
	var running sync.WaitGroup
	for i, scanner := range scanners {
		running.Go(func() { scans[i] = j.scan(ctx, scanner) })
	}
	running.Wait()
	return scans
}

func (j Job) scan(ctx context.Context, scanner config.Scanner) resource.ScanResult {
	scan := resource.ScanResult{Scanner: scanner.Key(), Obscured: j.Plan.obscured}
	found, err := ask(ctx, j.Rules, scanner, j.Plan.whole())
	var standing tally
	if err == nil {
		standing, err = j.standing(ctx, scanner, found)
	}
	if err != nil {
		scan.Failure = strings.TrimRight(err.Error(), ". ")
		return scan
	}
	for finding, count := range found {
		old, fresh := finding, finding
		old.Count, old.Standing = standing[finding], true
		fresh.Count = count - old.Count
		scan.Findings = append(scan.Findings, old, fresh)
	}
	scan.Findings = slices.DeleteFunc(scan.Findings, func(f resource.Finding) bool { return f.Count == 0 })
	resource.SortFindings(scan.Findings)
	if len(scan.Findings) > resource.MaxFindings {
		scan.Findings, scan.Omitted = scan.Findings[:resource.MaxFindings], scan.Findings[resource.MaxFindings].Severity
	}
	return scan
}

// standing counts the findings that are not the run's doing. Scanners seldom name an object, and many a finding is
// about several, so it asks twice more: a finding stands if the resource has it already, and if the objects that the
// run leaves alone have it by themselves. It spares that time unless a finding would stop the run.
func (j Job) standing(ctx context.Context, scanner config.Scanner, found tally) (tally, error) {
	standing, doubted := tally{}, []resource.Finding{}
	for finding, count := range found {
		action, changed := j.Plan.changed[finding.Address]
		switch {
		case action == resource.Delete:
			standing[finding] = count
		case !changed && scanner.Assess(finding, j.Resource, resource.Now()).Effect != resource.FindingInforms:
			doubted = append(doubted, finding)
		}
	}
	if len(doubted) == 0 || !j.Plan.leavesAny() {
		return standing, nil
	}
	var before tally
	var beforeErr error
	var running sync.WaitGroup
	running.Go(func() { before, beforeErr = ask(ctx, j.Rules, scanner, j.Plan.before()) })
	untouched, err := ask(ctx, j.Rules, scanner, j.Plan.untouched())
	running.Wait()
	for _, finding := range doubted {
		// What only the untouched objects have, they have for want of something that the run changes or deletes.
		exposed := max(0, untouched[finding]-before[finding])
		standing[finding] = max(0, min(found[finding], before[finding], untouched[finding])-exposed)
	}
	return standing, cmp.Or(err, beforeErr)
}

// Try reports whether a scanner can answer at all.
func Try(ctx context.Context, rules confine.Rules, scanner config.Scanner) error {
	_, err := ask(ctx, rules, scanner, sample().whole())
	return err
}
