package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/internal/resource"
)

// actionCommands returns the commands whose arguments are the whole request.
func (a *app) actionCommands() []*cobra.Command {
	var commands []*cobra.Command
	for _, row := range []struct {
		use, short string
		request    resource.Request
	}{
		{"destroy NAME", "Destroy a resource and archive its repository", resource.Request{Action: resource.Destroy}},
		{"stop NAME", "Stop an instance, keeping its disk", resource.Request{Action: resource.Stop}},
		{"start NAME", "Start a stopped instance", resource.Request{Action: resource.Start}},
		{"check NAME", "Look for changes made outside Rigger", resource.Request{Action: resource.Check}},
		{"transfer NAME OWNER", "Give a resource to another owner", resource.Request{Action: resource.Apply}},
		{"share NAME [OWNER...]", "Set the owners who may refer to a resource and use its objects", resource.Request{Action: resource.Apply, SharedWith: []string{}}},
		{"protect NAME", "Keep a resource from being destroyed or replaced", resource.Request{Action: resource.Apply, Protected: new(true)}},
		{"unprotect NAME", "Lift a resource's protection", resource.Request{Action: resource.Apply, Protected: new(false)}},
	} {
		request, dryRun := row.request, false
		cmd := a.followFlags(a.remote(row.use, row.short, func(ctx context.Context, args []string) error {
			if request.Name = args[0]; request.SharedWith != nil {
				request.SharedWith = args[1:]
			} else if len(args) > 1 {
				request.Owner = args[1]
			}
			// An apply of a mistyped name would be read as the creation of a resource.
			if request.Action == resource.Apply {
				if _, err := a.api.Resource(ctx, request.Name); err != nil {
					return err
				}
			}
			if dryRun {
				return a.dryRun(ctx, request)
			}
			if request.Action == resource.Destroy && !request.Preview {
				if err := a.confirmByName(ctx, request); err != nil {
					return err
				}
			}
			return a.submit(ctx, request)
		}))
		if request.Action == resource.Check {
			cmd.Flags().BoolVar(&a.exitCode, "exit-code", false, "exit with 9 if there is drift")
		} else {
			dryRunFlag(cmd, &dryRun)
		}
		if request.Action == resource.Destroy || request.Action == resource.Apply {
			previewFlag(cmd, &request)
		}
		if request.Action == resource.Destroy {
			a.yesFlag(cmd)
		}
		commands = append(commands, cmd)
	}
	return commands
}

func dryRunFlag(cmd *cobra.Command, dryRun *bool) {
	cmd.Flags().BoolVar(dryRun, "dry-run", false, "only say whether the request would be accepted")
}

func previewFlag(cmd *cobra.Command, request *resource.Request) {
	cmd.Flags().BoolVar(&request.Preview, "preview", false, "show the plan and wait for confirmation")
}
