package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
)

func (a *app) guardrailsCommand() *cobra.Command {
	return group("guardrails", "See and try the guardrails, environments and rules",
		a.remote("show [VERSION]", "Print the version in force, or an earlier one", a.showGuardrails),
		a.guardrailsHistoryCommand(),
		a.testGuardrailsCommand(),
		a.tryGuardrailsCommand(),
	)
}

func (a *app) showGuardrails(ctx context.Context, args []string) error {
	version, err := a.api.Guardrails(ctx, append(args, "current")[0])
	if err != nil {
		return err
	}
	return a.result(version, func() {
		for _, problem := range version.Problems {
			a.log.say(plain, "A later file is refused on %s", problem)
		}
		a.out.say(dim, "# Version %d, from the file on %s, %s", version.Version, version.Host, relative(&version.CreatedAt))
		for line := range strings.Lines(version.Text) {
			a.out.say(plain, "%s", strings.TrimSuffix(line, "\n"))
		}
	})
}

func (a *app) guardrailsHistoryCommand() *cobra.Command {
	var limit int
	cmd := a.remote("history", "List the versions, and what each has changed", func(ctx context.Context, _ []string) error {
		return list(a, a.api.GuardrailsVersions(ctx), limit, "VERSION STORED CHANGES", func(v client.GuardrailsVersion) []string {
			return []string{strconv.Itoa(v.Version), relative(&v.CreatedAt), strings.Join(v.Changes, ", ")}
		})
	})
	cmd.Flags().IntVar(&limit, "limit", 50, "the most to list, or 0 for all")
	return cmd
}
