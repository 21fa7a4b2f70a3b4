// Package cli is the rigger command line. Results go to standard output; progress, questions and errors go to standard
// error.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
)

// app is the state of one invocation.
type app struct {
	in       *bufio.Reader
	out, log *screen
	// interactive is set when a person can be asked a question.
	interactive bool
	api         *client.Client

	json, noWait, waitApproval, quiet, yes, exitCode bool

	// started tells a command's own failure from a mistake in the command line.
	started bool
	// answered is set once standard output holds the JSON result.
	answered bool
}

// Main runs the command that the process's arguments name, and returns the exit code. The command's context ends at the
// first SIGINT or SIGTERM, and a second kills the process. An extra command with the name of a built-in one, such as
// token, only lends it its subcommands.
func Main(version string, extra ...*cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return newApp(os.Stdin, os.Stdout, os.Stderr).execute(ctx, version, os.Args[1:], extra)
}

// Tree returns the commands that Main would run, for their reference.
func Tree(extra ...*cobra.Command) *cobra.Command {
	return newApp(os.Stdin, os.Stdout, os.Stderr).root("", extra)
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{
		in: bufio.NewReader(stdin), out: newScreen(stdout), log: newScreen(stderr),
		interactive: isTerminal(stdin) && isTerminal(stderr),
	}
}

func (a *app) execute(ctx context.Context, version string, args []string, extra []*cobra.Command) int {
	root := a.root(version, extra)
	root.SetArgs(args)
	root.SetOut(a.out.w)
	root.SetErr(a.log.w)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		err = usage("%s", strings.TrimSpace(err.Error())).WithHint("See %s --help.", cmd.CommandPath())
	}
	if err == nil && a.out.err != nil {
		err = fmt.Errorf("writing the result: %w", a.out.err)
	}
	return a.report(ctx, err)
}

func (a *app) root(version string, extra []*cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:   "rigger",
		Short: "Self-service cloud resources for Backstage",
		Long: "Rigger creates cloud resources from blueprints and looks after them until they are destroyed.\n\n" +
			"Sign in with rigger login URL, or set RIGGER_URL to the address of the API and RIGGER_TOKEN to a token.",
		Example:       "  rigger apply web-1 --region us-east-1 --type t3.micro --owner team-a",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false,
		"write the result as JSON, and nothing else, to standard output")
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	section("Change a resource:",
		slices.Concat(a.specCommands(), a.actionCommands(), a.operationCommands(), a.settingCommands(),
			[]*cobra.Command{a.restoreCommand(), a.releaseCommand()})...)
	section("Look at resources:", a.listCommand(), a.getCommand(), a.objectsCommand(), a.siblingsCommand(),
		a.snapshotsCommand(), a.secretsCommand(), a.deliveryCommand(), a.revisionsCommand(),
		a.costsCommand(), a.driftCommand(), a.complianceCommand())
	section("Runs:", a.runsCommand(), a.showCommand(), a.logsCommand(),
		a.approveCommand(), a.rejectCommand(), a.cancelCommand(), a.retryCommand(), a.batchCommand())
	section("Administer:", a.blueprintCommand(), a.upgradeCommand(), a.rollbackCommand(), a.retagCommand(),
		a.discoverCommand(), a.adoptCommand(), a.exportCommand(),
		a.stateCommand(), a.repoCommand(), a.cutCommand(), a.straysCommand(), a.auditCommand(), a.pricesCommand(),
		a.poolCommand(), a.guardrailsCommand(), a.webhookCommand())
	root.AddCommand(a.loginCommand(), a.logoutCommand(), a.tokenCommand(), a.whoamiCommand(),
		a.local("version", "Print the version", func(context.Context, []string) error {
			return a.result(map[string]string{"version": version}, func() { a.out.say(plain, "rigger version %s", version) })
		}))

	var servers []*cobra.Command
	for _, cmd := range extra {
		if builtin, _, err := root.Find([]string{cmd.Name()}); err == nil && builtin != root {
			builtin.AddCommand(cmd.Commands()...)
		} else {
			servers = append(servers, cmd)
		}
	}
	if servers != nil {
		section("Run Rigger:", servers...)
	}
	a.noteStart(root)
	return root
}

func (a *app) noteStart(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			a.started = true
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		a.noteStart(sub)
	}
}

// local returns a command that needs no API. The placeholders in use say which arguments it takes and how they
// complete: NAME is required, [NAME] optional and [NAME...] repeatable.
func (a *app) local(use, short string, run func(ctx context.Context, args []string) error) *cobra.Command {
	places := strings.Fields(use)[1:]
	return &cobra.Command{
		Use: use, Short: short, ValidArgsFunction: a.completeArgs(places),
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) < len(places) && !strings.HasPrefix(places[len(args)], "["):
				return fmt.Errorf("missing %s", places[len(args)])
			case len(args) > len(places) && !strings.Contains(use, "..."):
				return fmt.Errorf("unexpected argument %q", args[len(places)])
			case slices.ContainsFunc(args, func(arg string) bool { return strings.TrimSpace(arg) == "" }):
				return errors.New("an argument is empty")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
	}
}

// remote is local for a command that calls the API.
func (a *app) remote(use, short string, run func(ctx context.Context, args []string) error) *cobra.Command {
	return a.local(use, short, func(ctx context.Context, args []string) error {
		if err := a.connect(); err != nil {
			return err
		}
		return run(ctx, args)
	})
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return cmd.Help()
	}}
	cmd.AddCommand(commands...)
	return cmd
}
