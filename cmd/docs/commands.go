package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/cmd/cli"
	"github.com/rigger/rigger/cmd/daemon"
)

func commands(p *page) {
	root := cli.Tree(daemon.Commands()...)
	p.say("# Commands")
	p.command(root)
	p.say("Every command also takes `--help`. `rigger completion SHELL` prints a script that completes commands, " +
		"resources, regions and blueprints.")
	exitCodes(p)
	p.subcommands(root)
}

func (p *page) subcommands(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		if !cmd.HasSubCommands() {
			p.say("## `%s %s`", parent.CommandPath(), cmd.Use)
			p.command(cmd)
		}
		p.subcommands(cmd)
	}
}

func (p *page) command(cmd *cobra.Command) {
	p.say("%s.", strings.TrimSuffix(cmp.Or(cmd.Long, cmd.Short), "."))
	for _, block := range []string{cmd.Example, cmd.LocalFlags().FlagUsages()} {
		if block != "" {
			p.say("```text\n%s\n```", strings.TrimRight(block, "\n"))
		}
	}
}
