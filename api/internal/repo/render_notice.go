package repo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// These bounds keep a comment within maxBody, so that it is never cut inside a block.
const (
	maxDiffLines = 100 // Limit: lines of a plan in a comment; the run has them all.
	maxValue     = 100
	maxReasons   = 6
	maxReason    = 600
	maxFindings  = 10 // Limit: findings in a comment; the run has them all.
)

// Notice is what Rigger has to say on a pull request. Headline and Advice are Rigger's own words; the rest may hold
// anybody's.
type Notice struct {
	State    State
	Headline string
	Reasons  []string
	Plan     *resource.Plan
	Advice   string
	RunURL   string
}

// Description is the notice in one line, for a commit status.
func (n Notice) Description() string {
	parts := []string{n.Headline + "."}
	if n.Plan != nil && n.State != Failure {
		parts = append(parts, n.Plan.Totals())
	}
	return strings.Join(append(parts, n.Reasons...), " ")
}

// Markdown is the notice as a comment.
func (n Notice) Markdown() string {
	blocks := []string{"### " + n.Headline}
	for _, reason := range n.Reasons[:min(len(n.Reasons), maxReasons)] {
		blocks = append(blocks, quotation(reason))
	}
	if n.Plan != nil {
		blocks = append(blocks, "**Plan:** "+n.Plan.Totals()+"\n**Cost:** "+costChange(n.Plan))
		if len(n.Plan.Changes)+len(n.Plan.Actions)+len(n.Plan.Inputs)+len(n.Plan.Outputs) > 0 {
			blocks = append(blocks, diff(n.Plan))
		}
		for _, warning := range n.Plan.Warnings {
			blocks = append(blocks, quotation(warning.Error()))
		}
		if len(n.Plan.Findings) > 0 {
			blocks = append(blocks, "**Findings:**", findings(n.Plan.Findings))
		}
	}
	if n.Advice != "" {
		blocks = append(blocks, n.Advice)
	}
	if n.RunURL != "" {
		blocks = append(blocks, "[The run and its log](<"+n.RunURL+">)")
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

// linkable matches the words that a forge turns into a mention or a link even inside HTML.
var linkable = regexp.MustCompile(`(?i)[@#!]\w|://|www\.`)

// quotation writes text as one line of HTML, inside which Markdown gives no character a meaning.
func quotation(text string) string {
	words := strings.Fields(shorten(oneLine(text), maxReason))
	for i, word := range words {
		words[i] = html.EscapeString(word)
		if linkable.MatchString(word) {
			words[i] = "<code>" + words[i] + "</code>"
		}
	}
	return "<blockquote>" + strings.Join(words, " ") + "</blockquote>"
}

// findings writes a fenced block. Every line starts with Rigger's words and holds no line end, so none can close it.
func findings(found []resource.Finding) string {
	var lines []string
	for _, finding := range found[:min(len(found), maxFindings)] {
		lines = append(lines, shorten(oneLine(finding.Consequence()+": "+finding.String()), maxReason))
	}
	if len(found) > maxFindings {
		lines = append(lines, fmt.Sprintf("and %d more, which the run shows", len(found)-maxFindings))
	}
	return "```text\n" + strings.Join(lines, "\n") + "\n```"
}

func costChange(plan *resource.Plan) string {
	before, after := plan.CostBefore, plan.CostAfter
	if after == nil {
		return "not priced."
	}
	text := fmt.Sprintf("%.2f USD a month", after.MonthlyUSD)
	switch {
	case before == nil:
	case before.MonthlyUSD == after.MonthlyUSD:
		text += ", unchanged"
	default:
		text = fmt.Sprintf("%.2f → %s (%+.2f)", before.MonthlyUSD, text, after.MonthlyUSD-before.MonthlyUSD)
	}
	if plan.CostWhileRunning {
		text += " while it runs"
	}
	if after.Approximate {
		text += ", at another region's prices"
	}
	return text + "."
}

var signs = map[resource.ChangeAction]string{
	resource.Create: "+", resource.Update: "!", resource.Replace: "-", resource.Delete: "-", resource.Import: "+",
}

// diff writes a plan as a fenced block. Every line starts with a sign and holds no line end, so none can close it.
func diff(plan *resource.Plan) string {
	var lines []string
	add := func(sign, text string) { lines = append(lines, sign+" "+text) }
	for _, input := range plan.Inputs {
		add(signs[resource.Update], "input "+attributeChange(input))
	}
	for _, change := range plan.Changes {
		add(signs[change.Action], fmt.Sprintf("%s: %s", shorten(oneLine(change.Address), maxValue), change.Action))
		rules, attributes := change.Rules()
		for _, rule := range rules {
			sign := signs[resource.Delete]
			if rule.Added {
				sign = signs[resource.Create]
			}
			add(sign, "    "+rule.Path+": "+shorten(oneLine(rule.Text), maxValue))
		}
		for _, attribute := range attributes {
			add(signs[change.Action], "    "+attributeChange(attribute))
		}
	}
	for _, action := range plan.Actions {
		add(signs[resource.Update], shorten(oneLine(action.Address), maxValue)+": invoke")
		for _, argument := range action.Arguments() {
			add(signs[resource.Update], "    "+attributeChange(argument))
		}
	}
	for _, output := range plan.Outputs {
		add(signs[resource.Update], "output "+attributeChange(output))
	}
	if more := len(lines) - maxDiffLines; more > 0 {
		lines = append(lines[:maxDiffLines], fmt.Sprintf("# and %d more lines, which the run shows", more))
	}
	return "```diff\n" + strings.Join(lines, "\n") + "\n```"
}

func attributeChange(a resource.AttributeChange) string {
	text := literal(a.After)
	if a.Unknown {
		text = "(known after apply)"
	}
	if a.Sensitive {
		text = "(sensitive)"
	} else if a.Before != nil {
		text = literal(a.Before) + " → " + text
	}
	if a.ForcesReplacement {
		text += " # forces replacement"
	}
	return shorten(oneLine(a.Path), maxValue) + " = " + text
}

func literal(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // A plan's values came from JSON.
	return shorten(strings.TrimSpace(text.String()), maxValue)
}
