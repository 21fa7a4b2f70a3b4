package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// rolloutOptions say what a rollout covers, and how it goes.
type rolloutOptions struct {
	filter               client.ResourceFilter
	names, skip          []string
	width                int
	dryRun, allowReplace bool
	inputs               inputFlags
	// tags has it bring only the required tags.
	tags bool
	// providers are the versions to move to in place of the newest.
	providers map[string]string
}

func (a *app) upgradeCommand() *cobra.Command {
	o := rolloutOptions{width: 1}
	cmd := a.remote("upgrade [NAME...]",
		"Plan the move to the current blueprints and newest providers, then roll it out until one fails",
		func(ctx context.Context, names []string) error {
			o.names = names
			return a.rollOut(ctx, o)
		})
	return a.upgradeFlags(a.filterFlags(cmd, &o.filter), &o)
}

func (a *app) rolloutCommand() *cobra.Command {
	o := rolloutOptions{width: 5}
	cmd := a.remote("rollout BLUEPRINT",
		"Move a blueprint's resources to its current version and providers, one environment after another",
		func(ctx context.Context, args []string) error {
			o.filter.Blueprint = args[0]
			return a.rollOut(ctx, o)
		})
	cmd.Flags().StringVar(&o.filter.Owner, "owner", "", "only this owner's")
	cmd.Flags().StringVar(&o.filter.Environment, "environment", "", "only in this environment")
	cmd.Flags().StringVar(&o.filter.Region, "region", "", "only in this region")
	return a.upgradeFlags(a.completeFlags(cmd), &o)
}

func (a *app) retagCommand() *cobra.Command {
	o := rolloutOptions{width: 5, tags: true}
	cmd := a.remote("retag [NAME...]", "Roll out the required tags to the resources that are behind, and change nothing else",
		func(ctx context.Context, names []string) error {
			o.names = names
			return a.rollOut(ctx, o)
		})
	cmd.Example = "  rigger list --tags-behind\n  rigger retag --environment dev"
	return a.rolloutFlags(a.filterFlags(cmd, &o.filter), &o)
}

func (a *app) upgradeFlags(cmd *cobra.Command, o *rolloutOptions) *cobra.Command {
	o.inputs.register(cmd)
	cmd.Flags().StringToStringVar(&o.providers, "provider", nil,
		"move a provider to a version in place of the newest, as `SOURCE=VERSION`")
	return a.rolloutFlags(cmd, o)
}

// verb says what the rollout does to a resource.
func (o rolloutOptions) verb() string {
	if o.tags {
		return "retag"
	}
	return "upgrade"
}

func (a *app) rolloutFlags(cmd *cobra.Command, o *rolloutOptions) *cobra.Command {
	cmd.Flags().IntVar(&o.width, "batch", o.width, "how many to apply at once")
	cmd.Flags().StringSliceVar(&o.skip, "skip", nil, "leave the resource of this `NAME` as it is")
	_ = cmd.RegisterFlagCompletionFunc("skip", a.offer(a.resourceNames)) // The flag exists.
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "only show the plans")
	cmd.Flags().BoolVar(&o.allowReplace, "allow-replace", false,
		"confirm beforehand the replacements and deletions that the plans show")
	return a.yesFlag(a.followFlags(cmd))
}

func (a *app) rollOut(ctx context.Context, o rolloutOptions) error {
	request, err := a.rolloutRequest(ctx, o)
	if err != nil {
		return err
	}
	forecast, err := a.forecastRollout(ctx, request)
	if err != nil {
		return err
	}
	results := upgradesOf(forecast)
	table := func() { tabulate(a, results, "NAME FROM TO CHANGES RESULT NOTE", (*upgrade).row) }
	if o.tags {
		table = func() { tabulate(a, results, "NAME TAGS CHANGES RESULT NOTE", (*upgrade).retagRow) }
	}
	switch problem := forecast.Problem; {
	case problem != nil && slices.ContainsFunc(results, (*upgrade).lacks) && problem.BatchID == "":
		_ = a.result(results, table)
		return problem
	case problem != nil:
		return problem
	case len(results) == 0:
		return a.result(results, func() { a.out.say(green, "Nothing to %s.", o.verb()) })
	case len(forecast.Stages) == 0:
		return a.result(results, table)
	}
	w, err := a.startBatch(ctx, request)
	if err != nil {
		return err
	}
	w.question, w.whenPlanned = "Roll it out?", func() { a.log.rollout(forecast, w.batch, o) }
	if a.noWait && !w.owesQuestion() {
		a.log.stages(forecast.Stages)
	}
	if err := w.settle(ctx); err != nil {
		return err
	}
	results = w.upgrades(results, cmp.Or(when(o.tags, retagged), upgraded))
	return w.outcome(results, table)
}

func (a *app) rolloutRequest(ctx context.Context, o rolloutOptions) (request client.BatchRequest, err error) {
	if o.width < 1 || o.width > resource.MaxBatchWidth {
		return request, usage("--batch is from 1 to %d.", resource.MaxBatchWidth)
	}
	rollout := &client.Rollout{
		Blueprint: o.filter.Blueprint, Owner: o.filter.Owner, Environment: o.filter.Environment, Region: o.filter.Region,
		Component: o.filter.Component, System: o.filter.System, Names: o.names, Skip: o.skip,
		SensitiveInputs: o.inputs.secrets(), Typed: true, Providers: o.providers, Tags: o.tags,
	}
	rollout.Inputs, rollout.References, err = o.inputs.read(ctx, a.in)
	return client.BatchRequest{
		Rollout: rollout, Width: o.width, DryRun: o.dryRun, AllowReplace: o.allowReplace,
		Preview: a.interactive && !a.yes && !o.dryRun,
	}, err
}

// forecastRollout has a person, if there is one, type what the upgrades still need, and adds that to the request.
func (a *app) forecastRollout(ctx context.Context, request client.BatchRequest) (*client.BatchForecast, error) {
	forecast, err := a.api.ForecastBatch(ctx, request)
	if err != nil || forecast.Problem == nil || forecast.Problem.BatchID != "" || !a.interactive || a.yes {
		return forecast, err
	}
	request.Rollout.Answers, err = a.askForInputs(ctx, forecast.Upgrades)
	if err != nil {
		return nil, err
	}
	return a.api.ForecastBatch(ctx, request)
}

// askForInputs returns the answers by blueprint, as far as the first that is blank. A secret would show as it is typed,
// so it is not asked for.
func (a *app) askForInputs(ctx context.Context, upgrades []*client.Upgrade) (map[string]map[string]any, error) {
	answers := map[string]map[string]any{}
	for _, first := range upgrades {
		if len(first.Needs) == 0 || answers[first.Blueprint] != nil {
			continue
		}
		answers[first.Blueprint] = map[string]any{}
		info, err := a.api.Blueprint(ctx, first.Blueprint, first.To)
		if err != nil {
			return nil, err
		}
		for _, variable := range info.Variables {
			lacking := lacking(upgrades, first.Blueprint, variable.Name)
			if len(lacking) == 0 || variable.Sensitive {
				continue
			}
			a.log.say(plain, "The new version needs %s for %s. %s", variable.Name, resource.Few(lacking), variable.Description)
			answer, err := a.askAsTyped(ctx, fmt.Sprintf("%s (%s):", variable.Name, variable.Type))
			if err != nil || strings.TrimSpace(answer) == "" {
				return answers, err
			}
			answers[first.Blueprint][variable.Name] = answer
		}
	}
	return answers, nil
}

func lacking(upgrades []*client.Upgrade, blueprint, input string) (names []string) {
	for _, u := range upgrades {
		if u.Blueprint == blueprint && slices.Contains(u.Needs, input) {
			names = append(names, u.Name)
		}
	}
	return names
}

// rollout says, once the plans are made, what a rollout is about to do.
func (s *screen) rollout(forecast *client.BatchForecast, b *client.Batch, o rolloutOptions) {
	due, changing := 0, 0
	var losing []string
	for _, item := range b.Items {
		if item.Status != client.ItemSkipped {
			due++
		}
		if item.Plan != nil && !item.Plan.Empty() {
			changing++
		}
		if item.Plan != nil && item.Plan.Destroy > 0 {
			losing = append(losing, item.Name)
		}
	}
	s.say(bold, "%d to %s, %d of them with changes in the cloud.", due, o.verb(), changing)
	s.stages(forecast.Stages)
	for _, u := range forecast.Upgrades {
		if u.Unfinished && u.Skipped == nil {
			s.say(yellow, "An earlier %s has left %s failed, so it goes first in its stage.", o.verb(), u.Name)
		}
		if len(u.Drops) > 0 {
			s.say(yellow, "%s loses the inputs that the new version does not take: %s.", u.Name, strings.Join(u.Drops, ", "))
		}
	}
	if len(losing) > 0 && !o.allowReplace && !b.DryRun && !b.Preview {
		s.say(yellow, "It will wait at %s, where the plan replaces or deletes something.", resource.Few(losing))
	}
}

// stages writes nothing where no resource has an environment.
func (s *screen) stages(stages []client.Stage) {
	if len(stages) == 1 && slices.Equal(stages[0].Environments, []string{""}) {
		return
	}
	for i, stage := range stages {
		names := each(stage.Environments, func(name string) string { return cmp.Or(name, "no environment") })
		s.say(plain, "Stage %d: %s (%d)", i+1, strings.Join(names, ", "), stage.Resources)
	}
}
