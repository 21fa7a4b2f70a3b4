package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
)

func (a *app) compareCommand() *cobra.Command {
	var from string
	cmd := a.remote("compare BLUEPRINT [LABEL]", "Say how a version, or the current one, differs from the one before",
		func(ctx context.Context, args []string) error {
			args = append(args, "current")
			comparison, err := a.api.CompareVersions(ctx, args[0], args[1], from)
			if err != nil {
				return err
			}
			return a.result(comparison, func() {
				if comparison.From == "" {
					a.out.say(plain, "It is the first version.")
				}
				a.showComparison(comparison)
			})
		})
	cmd.Flags().StringVar(&from, "from", "", "the label of the version to compare it with")
	return cmd
}

func (a *app) showComparison(comparison *client.Comparison) {
	if comparison == nil || comparison.From == "" {
		return
	}
	if len(comparison.Changes) == 0 {
		a.out.say(plain, "Its inputs, outputs and addresses are those of %s.", comparison.FromLabel)
		return
	}
	a.out.say(plain, "Compared with %s. Resources to upgrade: %d.", comparison.FromLabel, comparison.Resources)
	tabulate(a, comparison.Changes, "KIND NAME RESOURCES CHANGE", func(change client.VersionChange) []string {
		text := change.Text + when(change.Referrers > 0, "; resources that refer to it: "+strconv.Itoa(change.Referrers))
		return []string{change.Subject, change.Name, strconv.Itoa(change.Resources), text}
	})
	if comparison.Private > 0 {
		a.out.say(plain, "Resources that are private, and so not counted: %d.", comparison.Private)
	}
	for _, warning := range comparison.Warnings {
		a.out.say(yellow, "warning: %s", warning)
	}
}
