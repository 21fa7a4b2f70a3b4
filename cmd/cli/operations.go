package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
)

// operationCommands returns operate and replace.
func (a *app) operationCommands() []*cobra.Command {
	operate := a.operationCommand("operate NAME [OPERATION]", "Run one of a blueprint's operations, or list them",
		func(request *client.Request, args []string) { request.Operation = strings.Join(args, "") })
	operate.Example = `  rigger operate db
  rigger operate db rotate --preview`
	replace := a.operationCommand("replace NAME ADDRESS [ADDRESS...]", "Delete some objects, and make them anew",
		func(request *client.Request, args []string) { request.Replace = args })
	replace.Example = `  rigger replace web-1 aws_instance.this --preview
  rigger replace jobs 'module.queues["mail"].aws_sqs_queue.this'`
	return []*cobra.Command{operate, replace}
}

// operationCommand returns a command whose arguments after the name say what to replace or to run.
func (a *app) operationCommand(use, short string, fill func(*client.Request, []string)) *cobra.Command {
	request, dryRun := client.Request{Action: client.Apply}, false
	cmd := a.followFlags(a.remote(use, short, func(ctx context.Context, args []string) error {
		// An apply of a mistyped name would be read as the creation of a resource.
		res, err := a.api.Resource(ctx, args[0])
		if err != nil {
			return err
		}
		request.Name = args[0]
		fill(&request, args[1:])
		switch {
		case request.Operation == "" && len(request.Replace) == 0:
			return a.listOperations(ctx, res)
		case dryRun:
			return a.dryRun(ctx, request)
		}
		return a.submit(ctx, request)
	}))
	cmd.Flags().BoolVar(&request.AllowReplace, "allow-replace", false,
		"confirm beforehand the loss of data, and replacements that were not asked for")
	previewFlag(cmd, &request)
	dryRunFlag(cmd, &dryRun)
	return cmd
}

func (a *app) listOperations(ctx context.Context, res *client.Resource) error {
	info, err := a.api.Blueprint(ctx, res.Blueprint, res.BlueprintDigest)
	if err != nil {
		return err
	}
	return a.result(append([]client.Operation{}, info.Operations...), func() {
		if res.IsStack() {
			a.log.say(plain, "%s is a stack. Its members have the operations, and rigger get %[1]s lists them.", res.Name)
			return
		}
		if len(info.Operations) == 0 {
			a.log.say(plain, "The version of %s that %s is on has no operations.", res.Blueprint, res.Name)
			return
		}
		rows := [][]cell{{{"OPERATION", dim}, {"TITLE", dim}, {"DOES", dim}}}
		for _, operation := range info.Operations {
			does := "replace " + strings.Join(operation.Replace, ", ")
			if operation.Invoke != "" {
				does = "invoke " + operation.Invoke
			}
			rows = append(rows, []cell{{operation.Name, plain}, {operation.Title, plain}, {does, plain}})
		}
		a.out.table(rows)
	})
}

func (a *app) objectsCommand() *cobra.Command {
	return a.remote("objects NAME", "List the addresses of a resource's objects",
		func(ctx context.Context, args []string) error {
			objects, err := a.api.Objects(ctx, args[0])
			if err != nil {
				return err
			}
			return a.result(objects, func() {
				for _, object := range objects {
					a.out.say(plain, "%s", object.Address)
				}
			})
		})
}
