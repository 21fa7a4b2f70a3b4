package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// codeDeclined means that the command line's question was answered with no. Next step: none, since nothing was changed.
const codeDeclined = "declined"

// ask returns the answer to a question, folded. The end of the input is an empty answer.
func (a *app) ask(ctx context.Context, question string) (string, error) {
	answer, err := a.askAsTyped(ctx, question)
	return resource.Fold(answer), err
}

func (a *app) askAsTyped(ctx context.Context, question string) (string, error) {
	a.log.write(a.log.paint(bold, question) + " ")
	line, err := interruptible(ctx, func() (string, error) { return a.in.ReadString('\n') })
	if err != nil {
		a.log.write("\n")
	}
	return strings.TrimRight(line, "\r\n"), ctx.Err()
}

// interruptible gives up on a read of standard input, which cannot itself be cancelled, when ctx ends.
func interruptible(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		return text, err
	}
}

func (a *app) agrees(ctx context.Context, question string) (bool, error) {
	answer, err := a.ask(ctx, question+" [y/N]")
	return slices.Contains([]string{"y", "yes"}, answer), err
}

func declined(reason string) error {
	return &exit{exitCancelled, resource.Errorf(codeDeclined, "%s", reason+" Nothing was changed.")}
}

func (a *app) yesFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVarP(&a.yes, "yes", "y", false, "do not ask first; without a terminal nothing is asked")
	return cmd
}

// confirm asks a person, if there is one, whether to go on.
func (a *app) confirm(ctx context.Context, question string) error {
	if !a.interactive || a.yes {
		return nil
	}
	if agreed, err := a.agrees(ctx, question); err != nil || agreed {
		return err
	}
	return declined("Not confirmed.")
}

// confirmByName has a person, if there is one, type the name of the resource that the request would end.
func (a *app) confirmByName(ctx context.Context, request client.Request) error {
	if !a.interactive || a.yes {
		return nil
	}
	// Nobody should type a name only to hear that the request is refused.
	res, err := a.api.Validate(ctx, request)
	if err != nil {
		return err
	}
	a.log.say(yellow, "This will %s %s (%s in %s, owned by %s).",
		request.Action, res.Name, res.Blueprint, res.Region, who(res.Owner))
	a.log.members(res.Members)
	if request.Force != nil && *request.Force {
		a.log.say(yellow, "All that it holds is deleted with it.")
	}
	if answer, err := a.ask(ctx, "Type its name to go on:"); err != nil || answer == res.Name {
		return err
	}
	return declined(fmt.Sprintf("That is not %s.", res.Name))
}
