package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/internal/compliance"
	"github.com/rigger/rigger/internal/compliance/cases"
	"github.com/rigger/rigger/internal/config"
)

type caseReport struct {
	Passed int            `json:"passed"`
	Failed int            `json:"failed"`
	Cases  []cases.Result `json:"cases"`
}

func (a *app) testGuardrailsCommand() *cobra.Command {
	cmd := a.local("test FILE CASES...", "Run example cases against a file's guardrails, offline", a.testGuardrails)
	cmd.Example = "  rigger guardrails test rigger.yaml cases/*.yaml"
	return cmd
}

func (a *app) testGuardrails(_ context.Context, args []string) error {
	proposal, err := config.LoadProposal(args[0])
	if err != nil {
		return usage("%v", err)
	}
	examiner, err := compliance.New(proposal.Policy, proposal.Organization)
	if err != nil {
		return err
	}
	var report caseReport
	for _, path := range args[1:] {
		results, err := cases.Run(examiner, path)
		if err != nil {
			return usage("%s.", strings.TrimSuffix(err.Error(), "."))
		}
		report.Cases = append(report.Cases, results...)
	}
	for _, result := range report.Cases {
		if !result.Passed {
			report.Failed++
		}
	}
	report.Passed = len(report.Cases) - report.Failed
	err = a.result(report, func() { a.out.cases(report) })
	if err == nil && report.Failed > 0 {
		return &exit{code: exitFailed}
	}
	return err
}

func (s *screen) cases(report caseReport) {
	for _, result := range report.Cases {
		where := fmt.Sprintf("%s:%d", result.File, result.Line)
		title := strings.TrimSpace(where + " " + result.Name)
		if result.Passed {
			s.say(plain, "ok    %s: %s", title, effectBy(result.Got, result.By))
			continue
		}
		s.say(red, "FAIL  %s: expected %s, got %s", title, effectBy(result.Expected, result.ExpectedBy),
			effectBy(result.Got, result.By))
		if result.Message != "" {
			s.say(plain, "      %s", result.Message)
		}
	}
	s.say(plain, "%d passed, %d failed.", report.Passed, report.Failed)
}

func effectBy(effect string, by []string) string {
	return effect + when(len(by) > 0, " by "+strings.Join(by, ", "))
}
