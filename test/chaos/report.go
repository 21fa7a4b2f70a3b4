package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
)

// rule names a kind of violation.
type rule string

const (
	unfinished      rule = "requests that never ended"
	failed          rule = "requests that failed"
	untrue          rule = "successes that AWS does not bear out"
	duplicated      rule = "duplicate instances"
	leaked          rule = "leaked objects"
	lostState       rule = "states that differ from AWS"
	extraRepository rule = "duplicate repositories"
	staleRepository rule = "repositories missing, empty or wrongly archived"
	crashed         rule = "processes that ended by themselves"
	unjudged        rule = "checks that could not be made"
)

var rules = []rule{
	unfinished, failed, untrue, duplicated, leaked, lostState, extraRepository, staleRepository, crashed, unjudged,
}

type violation struct {
	rule   rule
	detail string
}

// remedies maps a phrase in a run's log to what it shows Rigger doing. They explain a verdict and play no part in it.
var remedies = map[string]string{
	"fell silent":                "take-overs",
	"an earlier attempt left in": "objects imported",
	"it is alive, so it is kept": "tainted objects kept",
	"Terraform could not upload": "states rescued",
	"Trying again in":            "retries after a passing fault",
}

// report gathers the counts and the verdict.
type report struct {
	seed                              uint64
	took                              time.Duration
	resources, launches, repositories int

	mu                sync.Mutex
	total, attempts   int
	faults, moments   map[string]int
	endings, remedies map[string]int
	violations        []violation
}

func newReport(seed uint64) *report {
	return &report{
		seed: seed, faults: map[string]int{}, moments: map[string]int{},
		endings: map[string]int{}, remedies: map[string]int{},
	}
}

// strike counts a fault and returns its number.
func (r *report) strike(kind, moment string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults[kind]++
	r.moments[moment]++
	r.total++
	return r.total
}

func (r *report) struck() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.total
}

func (r *report) end(ending string, attempts int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endings[ending]++
	r.attempts += attempts
}

func (r *report) notice(logLine string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for phrase, remedy := range remedies {
		if strings.Contains(logLine, phrase) {
			r.remedies[remedy]++
		}
	}
}

func (r *report) violate(broken rule, format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if v := (violation{broken, fmt.Sprintf(format, args...)}); !slices.Contains(r.violations, v) {
		r.violations = append(r.violations, v)
	}
}

func (r *report) broken() map[rule]int {
	counts := map[rule]int{}
	for _, v := range r.violations {
		counts[v.rule]++
	}
	return counts
}

func (r *report) print(out io.Writer) {
	var text strings.Builder
	for _, v := range r.violations {
		fmt.Fprintf(&text, "Violation: %s\n", v.detail)
	}
	fmt.Fprintf(&text,
		"\nSeed %d: %d faults in %s. %d resources, %d instances ever launched, %d repositories, %d attempts.\n",
		r.seed, r.total, r.took.Round(time.Second), r.resources, r.launches, r.repositories, r.attempts)
	section := func(title string, counts map[string]int) {
		fmt.Fprintf(&text, "\n%s\n", title)
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			fmt.Fprintf(&text, "  %s\t%4d\n", name, counts[name])
		}
	}
	section("Faults that struck", r.faults)
	section("Where they struck", r.moments)
	section("Requests", r.endings)
	section("What the runs' logs tell of", r.remedies)
	text.WriteString("\nViolations\n")
	for _, name := range rules {
		fmt.Fprintf(&text, "  %s\t%4d\n", name, r.broken()[name])
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = io.WriteString(table, text.String())
	_ = table.Flush()
}
