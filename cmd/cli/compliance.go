package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
)

func (a *app) complianceCommand() *cobra.Command {
	var filter client.ComplianceFilter
	cmd := a.remote("compliance", "List the resources that break today's guardrails, by owner",
		func(ctx context.Context, _ []string) error {
			report, err := a.wholeCompliance(ctx, filter)
			if err != nil {
				return err
			}
			err = a.result(report, func() { a.compliance(report) })
			if err == nil && a.exitCode && len(report.Items) > 0 {
				return &exit{code: exitChanges}
			}
			return err
		})
	cmd.Flags().StringVar(&filter.Owner, "owner", "", "only this owner's resources")
	cmd.Flags().StringVar(&filter.Environment, "environment", "", "only the resources in this environment")
	cmd.Flags().StringVar(&filter.By, "by", "", "only the breaches of this rule or guardrail")
	cmd.Flags().StringVar(&filter.Effect, "effect", "", "only the breaches with this effect: deny, review or unknown")
	cmd.Flags().BoolVar(&a.exitCode, "exit-code", false, "exit with 9 if there is a breach")
	return cmd
}

// wholeCompliance returns every page. It asks for each until no resource is pending; the API paces that by waiting.
func (a *app) wholeCompliance(ctx context.Context, filter client.ComplianceFilter) (*client.Compliance, error) {
	items, cursor := []client.Offender{}, ""
	for {
		page, err := a.api.Compliance(ctx, filter, cursor)
		if err != nil {
			return nil, err
		}
		if page.Pending > 0 {
			a.log.say(dim, "Resources yet to be judged: %d.", page.Pending)
			continue
		}
		items, cursor = append(items, page.Items...), page.NextCursor
		if cursor == "" {
			page.Items = items
			return page, nil
		}
	}
}

func (a *app) compliance(report *client.Compliance) {
	if len(report.Items) > 0 {
		writeRows(a.out, linesOf(report.Items), breachHeadings, breachLine.cells)
		a.out.say(plain, "")
	}
	tabulate(a, report.Owners, "OWNER RESOURCES DENIED HELD UNKNOWN PRIVATE", func(o client.OwnerCompliance) []string {
		figure := func(n int) string { return when(o.Concealed < o.Resources, strconv.Itoa(n)) }
		return []string{
			who(o.Owner), strconv.Itoa(o.Resources), figure(o.Denied), figure(o.Held), figure(o.Unknown),
			strconv.Itoa(o.Concealed),
		}
	})
	a.out.occasional(report.Occasional)
}

const breachHeadings = "OWNER RESOURCE EFFECT BY MESSAGE"

type breachLine struct {
	client.Breach
	owner, resource string
}

func linesOf(offenders []client.Offender) (lines []breachLine) {
	for _, offender := range offenders {
		for _, breach := range offender.Breaches {
			lines = append(lines, breachLine{breach, offender.Owner, offender.Name})
		}
	}
	return lines
}

func (l breachLine) cells() []string {
	return []string{who(l.owner), l.resource, l.Effect, l.By, strings.Join(strings.Fields(l.Message), " ")}
}

func (s *screen) occasional(rules []client.OccasionalRule) {
	var names []string
	for _, rule := range rules {
		names = append(names, fmt.Sprintf("%s (%d)", rule.Name, rule.Resources))
	}
	if len(names) > 0 {
		s.say(plain, "Not counted, since they depend on the request or its time: %s.", strings.Join(names, ", "))
	}
}
