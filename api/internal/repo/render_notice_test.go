package repo

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/resource"
)

func TestNoticeKeepsTextAsText(t *testing.T) {
	piece := rapid.OneOf(rapid.SampledFrom([]string{"\n", "\r", "```", "\n```\n", "</blockquote>", "<img>", "@all", " "}), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "text"), "")
		plan := &resource.Plan{Changes: []resource.Change{{
			Address: text, Action: resource.Update, Attributes: []resource.AttributeChange{{Path: text, Before: text, After: []any{text}}},
		}}}
		lines := strings.Split(strings.ReplaceAll(Notice{Headline: "Plan", Reasons: []string{text}, Plan: plan}.Markdown(), "\r", "\n"), "\n")
		require.Len(t, lines, 12)
		require.Regexp(t, `^<blockquote>([^<>]|<code>[^<>]*</code>)*</blockquote>$`, lines[2])
		require.NotRegexp(t, `(^<blockquote>|</code>)[^<]*@\w`, lines[2])
		require.Equal(t, []string{"```diff", "! ", "! ", "```"}, []string{lines[7], lines[8][:2], lines[9][:2], lines[10]})
	})
}

func TestNoticeHidesSecretsAndFitsAComment(t *testing.T) {
	long := strings.Repeat("<", 5000)
	change := resource.Change{Address: long, Action: resource.Replace, Attributes: []resource.AttributeChange{
		{Path: "password", After: "hunter2", Sensitive: true, ForcesReplacement: true},
	}}
	notice := Notice{Plan: &resource.Plan{}}
	for range 1000 {
		change.Attributes = append(change.Attributes, resource.AttributeChange{Path: long, Before: long, After: long, ForcesReplacement: true})
		notice.Reasons = append(notice.Reasons, strings.Repeat("@a ", 1000))
		notice.Plan.Findings = append(notice.Plan.Findings, resource.Finding{Message: long})
	}
	notice.Plan.Changes = []resource.Change{change}
	text := notice.Markdown()
	require.Contains(t, text, "password = (sensitive) # forces replacement")
	require.NotContains(t, text, "hunter2")
	require.Less(t, utf8.RuneCountInString(text), maxBody)
}

func TestNoticeListsInputsAndOutputsBesideObjects(t *testing.T) {
	changed := []resource.AttributeChange{{Path: "note", Before: "a", After: "b"}}
	objects := []resource.Change{{Address: "aws_vpc.this", Action: resource.Update}}
	text := Notice{Plan: &resource.Plan{Inputs: changed, Changes: objects, Outputs: changed}}.Markdown()
	require.Regexp(t, `! input note = "a" → "b"\n! aws_vpc.this: update\n! output note = "a" → "b"`, text)
}

func TestAFindingStaysTextInANotice(t *testing.T) {
	finding := resource.Finding{
		Scanner: "trivy", Rule: "R1", Severity: "high", Effect: resource.FindingHolds, Message: "a\n```\n@all <b>",
	}
	text := Notice{Plan: &resource.Plan{Findings: []resource.Finding{finding}}}.Markdown()
	require.Regexp(t, "```text\nNeeds a review: trivy R1 \\(high\\): a.+@all <b>\n```\n$", text)
}
