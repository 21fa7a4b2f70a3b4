package cli

import (
	"context"
	"iter"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// completionTimeout keeps the shell responsive when the API is not.
const completionTimeout = 2 * time.Second

// completer returns the candidates for a word. It may return some that do not start with the prefix.
type completer func(ctx context.Context, cmd *cobra.Command, prefix string) []string

// offer completes from the API, and stays silent about any failure.
func (a *app) offer(candidates completer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, prefix string) (matches []string, _ cobra.ShellCompDirective) {
		if a.connect() != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		a.api.Patience = 0
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		for _, word := range candidates(ctx, cmd, resource.Fold(prefix)) {
			if strings.HasPrefix(word, resource.Fold(prefix)) {
				matches = append(matches, defuse(word))
			}
		}
		return matches, cobra.ShellCompDirectiveNoFileComp
	}
}

func words[T any](items iter.Seq2[T, error], word func(T) string) (all []string) {
	for item, err := range items {
		if err == nil {
			all = append(all, word(item))
		}
	}
	return all
}

func (a *app) resourceNames(ctx context.Context, _ *cobra.Command, prefix string) []string {
	return words(a.api.Resources(ctx, client.ResourceFilter{Contains: prefix}), func(r client.Resource) string {
		return r.Name + "\t" + string(r.Status) + ", " + who(r.Owner)
	})
}

func (a *app) blueprintNames(ctx context.Context, _ *cobra.Command, _ string) []string {
	return words(a.api.Blueprints(ctx), func(b client.BlueprintInfo) string { return b.Name })
}

func (a *app) poolNames(ctx context.Context, _ *cobra.Command, _ string) []string {
	return words(a.api.Pools(ctx), func(pool client.Pool) string { return pool.Name })
}

func (a *app) ownGroups(ctx context.Context, _ *cobra.Command, _ string) (groups []string) {
	if me, err := a.api.Me(ctx); err == nil {
		for _, ref := range me.Groups {
			groups = append(groups, who(ref))
		}
	}
	return groups
}

func (a *app) instanceTypes(ctx context.Context, cmd *cobra.Command, _ string) (types []string) {
	flag := func(name string) string { return cmd.Flag(name).Value.String() }
	if choices, err := a.api.Options(ctx, flag("owner"), flag("blueprint"), flag("region")); err == nil {
		for _, t := range choices.InstanceTypes {
			types = append(types, t.Name+"\t"+price(t.Cost)+" a month")
		}
	}
	return types
}

func (a *app) environments(ctx context.Context, _ *cobra.Command, _ string) []string {
	choices, err := a.api.Options(ctx, "", "", "")
	if err != nil {
		return nil
	}
	return each(choices.Environments, func(e client.Environment) string { return e.Name + "\t" + e.Description })
}

// completeArgs completes each argument by its placeholder.
func (a *app) completeArgs(places []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		place := ""
		if last := len(places) - 1; len(args) <= last || last >= 0 && strings.Contains(places[last], "...") {
			place = places[min(len(args), last)]
		}
		switch strings.Trim(place, "[.]") {
		case "NAME", "RUN|NAME":
			return a.offer(a.resourceNames)(cmd, args, prefix)
		case "BATCH":
			return a.offer(a.batchIDs)(cmd, args, prefix)
		case "RUN|BATCH|NAME":
			return a.offer(a.decidable)(cmd, args, prefix)
		case "BLUEPRINT":
			return a.offer(a.blueprintNames)(cmd, args, prefix)
		case "POOL":
			return a.offer(a.poolNames)(cmd, args, prefix)
		case "FOLDER":
			return nil, cobra.ShellCompDirectiveFilterDirs
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
}

// completeFlags adds completion to those of the usual flags that cmd has.
func (a *app) completeFlags(cmd *cobra.Command) *cobra.Command {
	for name, complete := range map[string]cobra.CompletionFunc{
		"region":      cobra.FixedCompletions(resource.Regions, cobra.ShellCompDirectiveNoFileComp),
		"blueprint":   a.offer(a.blueprintNames),
		"owner":       a.offer(a.ownGroups),
		"type":        a.offer(a.instanceTypes),
		"environment": a.offer(a.environments),
		"from":        a.offer(a.resourceNames),
		"resource":    a.offer(a.resourceNames),
	} {
		_ = cmd.RegisterFlagCompletionFunc(name, complete) // It fails for a flag that cmd lacks.
	}
	return cmd
}
