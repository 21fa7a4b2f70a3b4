package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/client"
)

// fileManager is what a file's resources are managed by, unless it says.
const fileManager = "file"

// fileFlags are the flags that say how to go about a file. Any other would say what is wanted, as the file does.
var fileFlags = []string{
	"file", "dry-run", "allow-replace", "preview", "force", "yes", "json", "quiet", "no-wait", "wait-approval",
}

// orFromFile lets a command take the resources of a file, in place of a name and flags. do gets the flags as a request.
func (a *app) orFromFile(
	cmd *cobra.Command, help string, do func(ctx context.Context, path string, request client.BatchRequest) error,
) {
	file := cmd.Flags().StringP("file", "f", "", help+"; - is standard input")
	named, run := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) (err error) {
		if !cmd.Flags().Changed("file") {
			return named(cmd, args)
		}
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			if !slices.Contains(fileFlags, flag.Name) {
				err = fmt.Errorf("--file says the whole of what is wanted, so it takes no --%s", flag.Name)
			}
		})
		return cmp.Or(err, cobra.NoArgs(cmd, args))
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("file") {
			return run(cmd, args)
		}
		on := func(name string) bool {
			value, _ := cmd.Flags().GetBool(name) // It is off if the command lacks it.
			return value
		}
		return do(cmd.Context(), *file, client.BatchRequest{
			DryRun: on("dry-run"), Preview: on("preview"), AllowReplace: on("allow-replace"), Force: on("force"),
		})
	}
}

func (a *app) applyFile(ctx context.Context, path string, request client.BatchRequest) (err error) {
	request.Resources, err = a.desiredIn(ctx, path)
	if err != nil {
		return err
	}
	if request.DryRun {
		return a.compareFile(ctx, request)
	}
	w, err := a.startFile(ctx, request)
	if err != nil {
		return err
	}
	if err := w.settle(ctx); err != nil {
		return err
	}
	results, err := a.declared(ctx, w.batch)
	if err != nil {
		return err
	}
	return w.outcome(results, func() {
		for i, result := range results {
			a.out.declared(w.batch.Items[i], result.Declared)
		}
	})
}

// desiredIn returns the resources of a file, with the secrets that it takes from the environment.
func (a *app) desiredIn(ctx context.Context, path string) (desired []client.Declaration, _ error) {
	all, err := a.readDeclarations(ctx, path)
	if err != nil {
		return nil, err
	}
	for _, one := range all {
		if err := one.readEnvironment(); err != nil {
			return nil, badFile(path, err)
		}
	}
	if err := a.connect(); err != nil {
		return nil, err
	}
	for _, one := range all {
		if err := a.keepSpelling(ctx, one); err != nil {
			return nil, err
		}
		one.ManagedBy = cmp.Or(one.ManagedBy, fileManager)
		desired = append(desired, client.Declaration{Name: one.Name, Desired: one.Desired})
	}
	return desired, nil
}

func (a *app) compareFile(ctx context.Context, request client.BatchRequest) error {
	request.DryRun = false
	forecast, err := a.api.ForecastBatch(ctx, request)
	if err != nil {
		return err
	}
	if forecast.Problem != nil {
		return forecast.Problem
	}
	return a.result(forecast.Resources, func() { a.differences(forecast.Resources) })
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

// declared is what has become of one resource of a file.
type declared struct {
	client.Declared
	BatchID string            `json:"batch_id"`
	Status  client.ItemStatus `json:"status"`
	Error   *client.Error     `json:"error,omitempty"`
}

// declared reads the resource and the run of each item.
func (a *app) declared(ctx context.Context, batch *client.Batch) ([]*declared, error) {
	var results []*declared
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(readsAtOnce)
	for _, item := range batch.Items {
		result := &declared{BatchID: batch.ID, Status: item.Status, Error: item.Error}
		result.PullRequestURL, result.Warnings = item.PullRequestURL, item.Warnings
		results = append(results, result)
		if !a.json && (a.noWait || item.Status != client.ItemSucceeded) {
			continue
		}
		reads.Go(func() (err error) {
			result.Resource, err = a.api.Resource(ctx, item.Name)
			// A name that the batch never began to create is free again.
			if err != nil && client.StatusOf(err) != http.StatusNotFound {
				return err
			}
			if item.RunID == "" {
				return nil
			}
			result.Run, err = a.api.Run(ctx, item.RunID)
			return err
		})
	}
	return results, reads.Wait()
}

func (s *screen) declared(item client.BatchItem, result client.Declared) {
	res, run := result.Resource, result.Run
	switch {
	case item.PullRequestURL != "":
		s.say(yellow, "Changes to %s need review. Merge this pull request to apply: %s", item.Name, item.PullRequestURL)
	case res != nil && run != nil:
		s.say(green, "%s is %s (%s).", res.Name, res.Status, took(run.CreatedAt, run.FinishedAt))
		s.table(outputs(res))
	}
}
