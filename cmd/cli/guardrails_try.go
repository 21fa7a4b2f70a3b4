package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) tryGuardrailsCommand() *cobra.Command {
	var all bool
	cmd := a.remote("try FILE", "Say which existing resources a file's guardrails would deny or hold",
		func(ctx context.Context, args []string) error {
			proposal, err := config.LoadProposal(args[0])
			if err != nil {
				return usage("%v", err)
			}
			trial, err := a.api.TryGuardrails(ctx, proposal.Settings)
			if err != nil {
				return err
			}
			err = a.result(trial, func() { a.out.trial(trial, all) })
			if err == nil && a.exitCode && trial.New > 0 {
				return &exit{code: exitChanges}
			}
			return err
		})
	cmd.Flags().BoolVar(&all, "all", false, "also list the breaches that today's guardrails find too")
	cmd.Flags().BoolVar(&a.exitCode, "exit-code", false, "exit with 9 if there is a new breach")
	return cmd
}

func (s *screen) trial(trial *client.Trial, all bool) {
	lines := linesOf(trial.Items)
	found := len(lines)
	lines = slices.DeleteFunc(lines, func(line breachLine) bool { return !all && line.Change == resource.BreachKept })
	if len(lines) > 0 {
		writeRows(s, lines, "CHANGE "+breachHeadings, func(line breachLine) []string {
			return append([]string{line.Change}, line.cells()...)
		})
		s.say(plain, "")
	}
	s.say(plain, "Resources: %d, of which the file would deny %d and hold %d.", trial.Resources, trial.Denied, trial.Held)
	if trial.Unknown > 0 {
		s.say(yellow, "Resources of which that cannot be told: %d.", trial.Unknown)
	}
	s.say(plain, "Breaches against version %d: %d new, %d mended, %d kept%s.", trial.GuardrailsVersion, trial.New,
		trial.Mended, found-trial.New-trial.Mended, when(len(lines) < found, " (--all lists those)"))
	s.occasional(trial.Occasional)
}
