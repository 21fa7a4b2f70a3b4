package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/blueprint/source"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
)

// reviewPatience is how long publishing waits to hear from a worker.
const reviewPatience = 30 * time.Second

func (a *app) publishCommand() *cobra.Command {
	var options source.Options
	var label string
	var dryRun bool
	cmd := a.remote("publish SOURCE", "Make a folder, a git address or a registry address the current version of a blueprint",
		func(ctx context.Context, args []string) error {
			resolved, err := source.Resolve(ctx, args[0], options)
			if err != nil {
				return err
			}
			return a.publish(ctx, resolved, label, dryRun)
		})
	cmd.Example = "  rigger blueprint publish ./network\n  rigger blueprint publish 'git::https://example.com/modules.git//vpc?ref=v6.6.0' --name network"
	cmd.Flags().StringVar(&label, "label", "",
		"what to call this version (default the module's ref or release, or the next number)")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only check it, and compare it with the current version")
	cmd.Flags().StringVar(&options.Name, "name", "",
		"the blueprint's name, for a module without blueprint.yaml (default the end of its address)")
	cmd.Flags().StringVar(&options.Version, "version", "",
		"the releases of a registry's module to choose from, such as '~> 6.0'")
	return cmd
}

func (a *app) publish(ctx context.Context, resolved *source.Resolved, label string, dryRun bool) error {
	// Only the API can read a stack, since it has the members' blueprints.
	module := cmp.Or(resolved.Blueprint, &blueprint.Blueprint{})
	findings := module.Check()
	if err := findings.Err(); err != nil {
		return err
	}
	version, err := a.api.Publish(ctx, client.Publication{
		Files: resolved.Bundle, Executable: module.ExecutableInFolder(), Label: label, Ref: resolved.Label, DryRun: dryRun,
	})
	if err != nil {
		return err
	}
	deed := "Would publish"
	if !dryRun {
		reviewed := a.awaitReview(ctx, version)
		reviewed.Comparison, reviewed.Members = version.Comparison, version.Members
		reviewed.Warnings = resource.Distinct(slices.Concat(reviewed.Warnings, version.Warnings))
		version, deed = reviewed, "Published"
	}
	for _, finding := range findings {
		version.Warnings = append(version.Warnings, finding.Message)
	}
	contents := fmt.Sprintf("%d inputs.", len(module.Variables))
	if version.Members != nil {
		contents = "these members:"
	}
	return a.result(version, func() {
		a.out.say(green, "%s %s %s (%s), with %s",
			deed, version.Blueprint, version.Label, resource.ShortDigest(version.Digest), contents)
		a.showMembers(version.Members)
		a.showComparison(version.Comparison)
		for _, warning := range version.Warnings {
			a.out.say(yellow, "warning: %s", warning)
		}
		if version.ReviewedAt == nil && !dryRun {
			a.out.say(yellow,
				"No worker has yet looked at its providers and rights. See later with: rigger blueprint versions %s",
				version.Blueprint)
		}
		if module.Manifest.Inputs == nil && len(module.Variables) > manyInputs {
			a.out.say(plain,
				"Its form asks for all of them. To choose, publish a folder whose blueprint.yaml has source and inputs.")
		}
	})
}

// manyInputs is more than anybody wants to read through.
const manyInputs = 20

// awaitReview returns the version with a worker's warnings or, if none comes, as it was: it is published either way.
func (a *app) awaitReview(ctx context.Context, version *client.BlueprintVersion) *client.BlueprintVersion {
	ctx, cancel := context.WithTimeout(ctx, reviewPatience)
	defer cancel()
	for tries := 1; version.ReviewedAt == nil && periodic.Eager.Sleep(ctx, tries) == nil; tries++ {
		all, _ := client.Collect(a.api.BlueprintVersions(ctx, version.Blueprint))
		if at := slices.IndexFunc(all, func(v client.BlueprintVersion) bool { return v.Digest == version.Digest }); at >= 0 {
			version = &all[at]
		}
	}
	return version
}

func (a *app) versionsCommand() *cobra.Command {
	return a.remote("versions [BLUEPRINT]", "List the versions, and who is on each", func(
		ctx context.Context, args []string,
	) error {
		var warnings []string
		err := list(a, a.api.BlueprintVersions(ctx, strings.Join(args, "")), 0,
			"BLUEPRINT VERSION DIGEST STATE RESOURCES OWNERS PUBLISHED PROVIDERS",
			func(v client.BlueprintVersion) []string {
				for _, warning := range v.Warnings {
					if v.Current {
						warnings = append(warnings, v.Blueprint+": "+warning)
					}
				}
				state := when(v.Current, "current") + when(v.RetiredAt != nil, "retired")
				return []string{
					v.Blueprint, v.Label, resource.ShortDigest(v.Digest), state,
					strconv.Itoa(v.Resources), people(v.Owners), relative(v.PublishedAt), usesOf(v),
				}
			})
		for _, warning := range warnings {
			a.log.say(yellow, "warning: %s", warning)
		}
		return err
	})
}

func (a *app) retireCommand() *cobra.Command {
	return a.remote("retire BLUEPRINT LABEL", "Keep new resources and upgrades off a version", func(
		ctx context.Context, args []string,
	) error {
		retired, err := a.api.Retire(ctx, args[0], args[1])
		if err != nil {
			return err
		}
		all, err := client.Collect(a.api.BlueprintVersions(ctx, retired.Blueprint))
		if err != nil {
			return err
		}
		return a.result(retired, func() {
			a.out.say(plain, "%s %s is retired. Resources still on it: %d.", retired.Blueprint, retired.Label, retired.Resources)
			for _, warning := range retired.Warnings {
				a.out.say(yellow, "warning: %s", warning)
			}
			switch at := slices.IndexFunc(all, func(v client.BlueprintVersion) bool { return v.Current }); {
			case at < 0:
				a.out.say(yellow, "No version is left, so the blueprint and its template are no longer offered.")
			case retired.Resources > 0:
				a.out.say(plain, "Move them to %s with: rigger blueprint rollout %s", all[at].Label, retired.Blueprint)
			default:
				a.out.say(plain, "The current version is %s.", all[at].Label)
			}
		})
	})
}
