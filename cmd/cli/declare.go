package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// fileManager is what a file's resources are managed by, unless it says.
const fileManager = "file"

// orFromFile lets apply take whole resources from a file, in place of a name and flags.
func (a *app) orFromFile(cmd *cobra.Command) {
	file := cmd.Flags().StringP("file", "f", "",
		"take the whole of one or more resources from this YAML file; - is standard input")
	named, run := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) (err error) {
		if !cmd.Flags().Changed("file") {
			return named(cmd, args)
		}
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			if !slices.Contains([]string{
				"file", "dry-run", "allow-replace", "preview", "json", "quiet", "no-wait", "wait-approval",
			}, flag.Name) {
				err = fmt.Errorf("--file says the whole of what is wanted, so it takes no --%s", flag.Name)
			}
		})
		return cmp.Or(err, cobra.NoArgs(cmd, args))
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("file") {
			return run(cmd, args)
		}
		on := func(name string) bool { return cmd.Flag(name).Value.String() == "true" }
		all, err := a.readDeclarations(cmd.Context(), *file)
		if err = cmp.Or(err, a.connect()); err != nil {
			return err
		}
		for _, one := range all {
			one.AllowReplace, one.Preview, one.ManagedBy = one.AllowReplace ||
				on("allow-replace"), one.Preview || on("preview"), cmp.Or(one.ManagedBy, fileManager)
		}
		if a.noWait && slices.ContainsFunc(all, func(one *declaration) bool { return len(one.after) > 0 }) {
			return usage("These resources refer to each other, so each must be waited for.").WithHint("Leave out --no-wait.")
		}
		forecasts, err := a.compareAll(cmd.Context(), all)
		switch {
		case err != nil:
			return err
		case on("dry-run"):
			return a.result(forecasts, func() { a.differences(forecasts) })
		}
		return a.declareAll(cmd.Context(), all)
	}
}

// compareAll refuses the whole file for a fault in any resource, as far as that shows before its sources are applied.
func (a *app) compareAll(ctx context.Context, all []*declaration) (forecasts []*client.Forecast, _ error) {
	for _, one := range all {
		if err := a.keepSpelling(ctx, one); err != nil {
			return nil, err
		}
		forecast, err := a.api.Compare(ctx, one.Name, one.Desired)
		if err != nil {
			return nil, err
		}
		for _, problem := range forecast.Problems {
			_, input, _ := strings.Cut(problem.Field, ".")
			early := len(one.after) > 0 && one.References[input] != ""
			if !early && problem.Code != client.CodeRunActive {
				refusal := resource.Error(*problem)
				// A forecast words a problem to stand beside its field.
				refusal.Message = one.Name + ": " + when(input != "", problem.Field+": ") + refusal.Message
				return nil, &refusal
			}
			forecast.Effect, forecast.Problems = client.EffectOther, []*client.Error{}
			forecast.Summary = []string{problem.Message}
			if early {
				forecast.Summary = []string{"It can be compared once " + strings.Join(one.after, " and ") + " is applied."}
			}
		}
		forecasts = append(forecasts, forecast)
	}
	return forecasts, nil
}

func (a *app) differences(forecasts []*client.Forecast) {
	for _, forecast := range forecasts {
		if forecast.Effect == client.EffectNone {
			a.out.say(dim, "%s: nothing differs.", forecast.Name)
			continue
		}
		a.out.say(bold, "%s: %s", forecast.Name, strings.Join(forecast.Summary, " "))
		a.warn(forecast.Warnings)
		for _, change := range forecast.Changes {
			shown := literal(change.Before) + " -> " + literal(change.After)
			if change.Sensitive {
				shown = "(sensitive)"
			}
			a.out.say(plain, "  %s: %s%s", change.Field, shown, when(change.Consequence != "", " ("+change.Consequence+")"))
		}
	}
}

// declareAll stops at the first resource that does not end well. Running it again goes on from there.
func (a *app) declareAll(ctx context.Context, all []*declaration) (err error) {
	var results []*client.Declared
	defer func() {
		if results != nil {
			_ = a.result(results, func() {})
		}
	}()
	for _, one := range all {
		declared, err := a.api.Declare(ctx, one.Name, one.Desired)
		if err != nil {
			return err
		}
		results = append(results, declared)
		if declared.Run == nil {
			a.log.say(dim, "%s: nothing differs.", declared.Resource.Name)
			continue
		}
		a.warn(declared.Warnings)
		if err := a.settle(ctx, (*client.Submission)(declared), a.watch(declared.Run)); err != nil {
			return err
		}
		if !a.json {
			err = a.outcome((*client.Submission)(declared))
		} else if !a.noWait {
			err = verdict(declared.Run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
