package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

// PlanPlaceholder stands in a scanner's command for the path of the plan.
const PlanPlaceholder = "{plan}"

// never is the severity that no finding reaches.
const never = "never"

// Scanner is a program that reads a plan and writes SARIF.
type Scanner struct {
	// Name is the scanner's name in findings and messages.
	Name string `yaml:"name"`
	// Command is the program on the workers, and then each argument. `{plan}` stands for the path of the plan's JSON,
	// which is also on standard input. It must write SARIF to standard output, and exit with 0.
	Command []string `yaml:"command"`
	// FailsOn are texts on standard error which mean that the scan has failed, for a program that still exits with 0.
	FailsOn []string `yaml:"fails_on,omitempty"`
	// Timeout bounds one scan, by default to a minute.
	Timeout time.Duration `yaml:"timeout,omitempty"`
	// Hold is the least severity that holds a run for review: `low`, `medium`, `high`, `critical` or `never`. By default
	// it is `high`.
	Hold string `yaml:"hold,omitempty"`
	// Deny is the least severity that denies a run, in the same words. By default it is `critical`.
	Deny string `yaml:"deny,omitempty"`
	// Environments are where it scans. Left empty, it scans every resource.
	Environments []string `yaml:"environments,omitempty"`
	// Exceptions are the findings that only inform, for a time.
	Exceptions []Exception `yaml:"exceptions,omitempty"`
}

// Exception lets one of a scanner's rules pass, for the resources that match every list that it has.
type Exception struct {
	// Rule is the id of the scanner's rule, such as AWS-0132.
	Rule string `yaml:"rule"`
	// Blueprints are the names of those that it is for.
	Blueprints []string `yaml:"blueprints,omitempty"`
	// Owners are those that it is for.
	Owners []string `yaml:"owners,omitempty"`
	// Environments are those that it is for.
	Environments []string `yaml:"environments,omitempty"`
	// Resources are the names of those that it is for.
	Resources []string `yaml:"resources,omitempty"`
	// Reason is shown beside the finding.
	Reason string `yaml:"reason"`
	// Approver is the user or group that has accepted the risk.
	Approver string `yaml:"approver"`
	// Until is its last day in UTC, such as 2027-06-30.
	Until string `yaml:"until"`
}

// Key tells a scanner from any with another name, or that is run differently.
func (s Scanner) Key() string {
	return fmt.Sprintf("%s %x", s.Name, sha256.Sum256(fmt.Appendf(nil, "%q %q", s.Command, s.FailsOn)))
}

// Binds reports whether any finding could hold or deny a run.
func (s Scanner) Binds() bool {
	return s.EffectOf(resource.SeverityCritical) != resource.FindingInforms
}

// EffectOf returns what a finding of some severity does, unless it is standing or has an exception.
func (s Scanner) EffectOf(severity resource.Severity) resource.FindingEffect {
	switch {
	case s.Deny != never && severity.Rank() >= resource.Severity(s.Deny).Rank():
		return resource.FindingDenies
	case s.Hold != never && severity.Rank() >= resource.Severity(s.Hold).Rank():
		return resource.FindingHolds
	}
	return resource.FindingInforms
}

// Assess returns one of the scanner's findings with its effect on a run of a resource.
func (s Scanner) Assess(f resource.Finding, res *resource.Resource, now time.Time) resource.Finding {
	f.Scanner, f.Member, f.Effect, f.Exception = s.Name, "", s.EffectOf(f.Severity), nil
	at := slices.IndexFunc(s.Exceptions, func(e Exception) bool { return e.covers(f.Rule, res) && !e.Ended(now) })
	if at >= 0 {
		e := s.Exceptions[at]
		f.Exception = &resource.Exception{Reason: e.Reason, Approver: e.Approver, Until: e.Until}
	}
	if f.Standing || f.Exception != nil {
		f.Effect = resource.FindingInforms
	}
	return f
}

// Ended reports whether the exception's last day is over.
func (e Exception) Ended(now time.Time) bool { return now.UTC().Format(time.DateOnly) > e.Until }

func (e Exception) covers(rule string, res *resource.Resource) bool {
	return strings.EqualFold(e.Rule, rule) && admits(e.Blueprints, res.Blueprint) && admits(e.Owners, res.Owner) &&
		admits(e.Environments, res.Environment) && admits(e.Resources, res.Name)
}

// ScansIn reports whether the scanner is for the resources of an environment, or for those in none.
func (s Scanner) ScansIn(environment string) bool { return admits(s.Environments, environment) }

func admits(list []string, name string) bool { return len(list) == 0 || slices.Contains(list, name) }

func (c *Config) normalizeScanners(r *report) {
	named := map[string]bool{}
	for i := range c.Scanners {
		at, s := join("scanners", i), &c.Scanners[i]
		s.Name = resource.Fold(s.Name)
		if !loginPattern.MatchString(s.Name) {
			r.add(join(at, "name"), "Expected a name of letters, digits and hyphens, such as trivy.")
		} else if named[s.Name] {
			r.add(join(at, "name"), "Another scanner has this name.")
		}
		named[s.Name] = true
		r.command(join(at, "command"), s.Command)
		s.Timeout = cmp.Or(s.Timeout, time.Minute)
		if s.Timeout < 0 {
			r.add(join(at, "timeout"), "A scanner needs a limit, such as 5m.")
		}
		s.Hold, s.Deny = cmp.Or(s.Hold, "high"), cmp.Or(s.Deny, "critical")
		r.choice(join(at, "hold"), &s.Hold, "low", "medium", "high", "critical", never)
		r.choice(join(at, "deny"), &s.Deny, "low", "medium", "high", "critical", never)
		c.knownEnvironments(r, join(at, "environments"), s.Environments)
		for n := range s.Exceptions {
			c.normalizeException(r, join(at+".exceptions", n), &s.Exceptions[n])
		}
	}
}

func (r *report) command(at string, command []string) {
	switch {
	case len(command) == 0:
		r.require(at, "", "the program and its arguments, as a list")
	case len(command) == 1 && strings.Contains(command[0], " "):
		r.add(at, "Expected a list, with the program and each argument as an item. No shell reads it.")
	case strings.Contains(command[0], "/") && !strings.HasPrefix(command[0], "/"):
		r.add(at, "Expected the name of a program on the workers' PATH, or its absolute path.")
	}
}

func (c *Config) normalizeException(r *report, at string, e *Exception) {
	r.require(join(at, "rule"), e.Rule, "the id of the scanner's rule")
	r.require(join(at, "reason"), e.Reason, "why the finding is acceptable")
	r.require(join(at, "approver"), e.Approver, "who has accepted the risk")
	if _, err := time.Parse(time.DateOnly, e.Until); err != nil {
		r.add(join(at, "until"), "Expected the exception's last day, such as 2027-06-30.")
	}
	foldAll(e.Blueprints)
	foldAll(e.Resources)
	r.refs(join(at, "owners"), e.Owners)
	c.knownEnvironments(r, join(at, "environments"), e.Environments)
}

func (c *Config) knownEnvironments(r *report, at string, names []string) {
	foldAll(names)
	for n, name := range names {
		if _, known := c.Environments[name]; !known {
			r.add(join(at, n), "There is no environment %.80q.", name)
		}
	}
}
