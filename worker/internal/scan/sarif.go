package scan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rigger/rigger/internal/resource"
)

const (
	maxName    = 200
	maxMessage = 300 // Limit: characters of a finding's message.
)

// sarif is what Rigger reads of a SARIF 2.1 log.
type sarif struct {
	Runs []struct {
		Tool        struct{ Driver struct{ Rules []sarifRule } }
		Invocations []struct{ ExecutionSuccessful *bool }
		Results     []sarifResult
	}
}

type sarifRule struct {
	ID                   string
	ShortDescription     struct{ Text string }
	DefaultConfiguration struct{ Level string }
	Properties           sarifProperties
}

type sarifResult struct {
	RuleID      string
	RuleIndex   *int
	Rule        struct{ ID string }
	Kind, Level string
	Message     struct{ Text string }
	Properties  sarifProperties
	Locations   []struct {
		LogicalLocations []struct{ FullyQualifiedName string }
	}
}

type sarifProperties struct {
	Score any `json:"security-severity"`
}

// tally counts findings that are alike.
type tally map[resource.Finding]int

// readSARIF returns the findings of a log. A log that does not say that the scan was made is an error.
func readSARIF(text []byte) (tally, error) {
	var log sarif
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &log); err != nil || len(log.Runs) == 0 {
		return nil, errors.New("it wrote no SARIF to standard output")
	}
	found := tally{}
	for _, run := range log.Runs {
		for _, invocation := range run.Invocations {
			if invocation.ExecutionSuccessful != nil && !*invocation.ExecutionSuccessful {
				return nil, errors.New("its SARIF says that the scan failed")
			}
		}
		if run.Results == nil {
			return nil, errors.New("its SARIF has no list of results")
		}
		for _, result := range run.Results {
			if !slices.Contains([]string{"pass", "notApplicable"}, result.Kind) {
				found[result.finding(run.Tool.Driver.Rules)]++
			}
		}
	}
	return found, nil
}

func (r sarifResult) finding(rules []sarifRule) resource.Finding {
	id := cmp.Or(r.RuleID, r.Rule.ID)
	at := slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == id })
	if at < 0 && r.RuleIndex != nil {
		at = *r.RuleIndex
	}
	var rule sarifRule
	if at >= 0 && at < len(rules) {
		rule = rules[at]
	}
	finding := resource.Finding{
		Rule:     oneLine(cmp.Or(id, rule.ID, "unnamed"), maxName),
		Severity: r.severity(rule),
		Message:  oneLine(cmp.Or(gist(r.Message.Text), rule.ShortDescription.Text), maxMessage),
	}
	if len(r.Locations) > 0 && len(r.Locations[0].LogicalLocations) > 0 {
		finding.Address = oneLine(r.Locations[0].LogicalLocations[0].FullyQualifiedName, maxName)
	}
	return finding
}

// severity goes by the score from 0 to 10 that security tools give, and else by SARIF's own level.
func (r sarifResult) severity(rule sarifRule) resource.Severity {
	for _, given := range []any{r.Properties.Score, rule.Properties.Score} {
		switch score, err := strconv.ParseFloat(fmt.Sprint(given), 64); {
		case err != nil:
		case score < 4:
			return resource.SeverityLow
		case score < 7:
			return resource.SeverityMedium
		case score < 9:
			return resource.SeverityHigh
		default:
			return resource.SeverityCritical
		}
	}
	switch resource.Fold(cmp.Or(r.Level, rule.DefaultConfiguration.Level, "warning")) {
	case "note", "none":
		return resource.SeverityLow
	case "warning":
		return resource.SeverityMedium
	}
	return resource.SeverityHigh
}

// gist takes the message out of the form that Trivy puts around it.
func gist(text string) string {
	_, rest, framed := strings.Cut(text, "\nMessage: ")
	if !framed {
		return text
	}
	message, _, _ := strings.Cut(rest, "\nLink: ")
	return message
}

// oneLine shortens a text, and leaves out what could steer a terminal.
func oneLine(text string, most int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > most {
		return string(line[:most-1]) + "…"
	}
	return string(line)
}
