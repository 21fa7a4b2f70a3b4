package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) auditCommand() *cobra.Command {
	var (
		cmd          *cobra.Command
		filter       client.AuditFilter
		since, until string
		asCSV        bool
		limit        int
	)
	cmd = a.remote("audit", "List who asked, approved or was denied what, and how it ended", func(
		ctx context.Context, _ []string,
	) (err error) {
		filter.Since, err = parseTime("since", since)
		if err != nil {
			return err
		}
		filter.Until, err = parseTime("until", until)
		if err != nil {
			return err
		}
		if (asCSV || a.json) && !cmd.Flags().Changed("limit") {
			limit = 0
		}
		entries := a.api.Audit(ctx, filter)
		switch {
		case asCSV && a.json:
			return usage("Choose one of --csv and --json.")
		case asCSV:
			return a.exportAudit(entries, limit)
		}
		return list(a, entries, limit, "TIME ACTOR VIA ACTION RESOURCE DETAIL", func(e client.AuditEntry) []string {
			return []string{e.Time.Local().Format(time.DateTime), who(e.Actor), e.Via, e.Action, e.Resource, particulars(e)}
		})
	})
	cmd.Example = "  rigger audit --outcome denied --since 7d\n" +
		"  rigger audit --action run.approve --since 30d --csv > approvals.csv"
	flags := cmd.Flags()
	flags.StringVar(&filter.Actor, "actor", "", "only what this user did")
	flags.StringVar(&filter.Resource, "resource", "", "only about this resource")
	flags.StringVar(&filter.Action, "action", "", "only this action, such as run.approve, or family, such as run")
	flags.StringVar(&filter.Outcome, "outcome", "", "only what ended so: succeeded, failed, cancelled or denied")
	flags.StringVar(&filter.Owner, "owner", "", "only this owner's runs and denials")
	flags.StringVar(&filter.RunID, "run", "", "only about the run with this id")
	flags.StringVar(&filter.PlanDigest, "plan-digest", "", "only about the plan whose digest begins so")
	flags.IntVar(&filter.GuardrailsVersion, "guardrails-version", 0, "only what this version of the guardrails judged")
	flags.StringVar(&since, "since", "", "from this time: 7d (ago), 2026-03-01 or RFC 3339")
	flags.StringVar(&until, "until", "", "before this time, written the same way")
	flags.BoolVar(&asCSV, "csv", false, "export as CSV")
	flags.IntVar(&limit, "limit", 50, "list at most this many; 0 for all, which is the default of an export")
	return a.completeFlags(cmd)
}

// particulars is an entry's detail, with what an export has columns for.
func particulars(e client.AuditEntry) string {
	parts := []string{e.Detail, e.Code}
	if e.PlanDigest != "" {
		parts = append(parts, fmt.Sprintf("plan %.12s", e.PlanDigest))
	}
	if e.GuardrailsVersion > 0 {
		parts = append(parts, fmt.Sprintf("guardrails %d", e.GuardrailsVersion))
	}
	if len(e.Approvals) > 0 {
		parts = append(parts, "approved by "+endorsers(e, who))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

// endorsers names a plan only if it is not the entry's own.
func endorsers(e client.AuditEntry, name func(string) string) string {
	var parts []string
	for _, given := range e.Approvals {
		part := name(given.By)
		if given.For != "" {
			part += " for " + name(given.For)
		}
		if given.PlanDigest != e.PlanDigest {
			part += " on plan " + given.PlanDigest
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// parseTime reads a moment, on the local clock unless it has an offset, or a length of time before now.
func parseTime(flag, typed string) (time.Time, error) {
	text := strings.ToUpper(strings.TrimSpace(typed))
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), time.Local); err == nil {
			return t, nil
		}
	}
	if ago, err := resource.ParseDuration(flag, text); err == nil {
		return time.Now().Add(-ago), nil
	}
	return time.Time{}, resource.Invalid(flag, "--%s %.80q is not a time.", flag, typed).
		WithHint("Write it like 7d, 2026-03-01 or 2026-03-01T09:00:00Z.")
}

func (a *app) exportAudit(entries iter.Seq2[client.AuditEntry, error], limit int) error {
	sheet := csv.NewWriter(a.out)
	const columns = "id time actor via action resource run_id detail " +
		"outcome code owner requester plan_digest guardrails_version approvals"
	if err := sheet.Write(strings.Fields(columns)); err != nil {
		return err
	}
	for e, err := range entries {
		if err != nil {
			return err
		}
		var version string
		if e.GuardrailsVersion > 0 {
			version = strconv.Itoa(e.GuardrailsVersion)
		}
		row := []string{
			strconv.FormatInt(e.ID, 10), e.Time.UTC().Format(time.RFC3339), e.Actor, e.Via, e.Action, e.Resource, e.RunID,
			e.Detail, e.Outcome, e.Code, e.Owner, e.Requester, e.PlanDigest, version,
			endorsers(e, func(ref string) string { return ref }),
		}
		for i := range row {
			row[i] = inert(row[i])
		}
		if err := sheet.Write(row); err != nil {
			return err
		}
		limit--
		if limit == 0 {
			break
		}
	}
	sheet.Flush()
	return sheet.Error()
}

// formulaStart matches wherever a spreadsheet could see a cell begin with a formula. One that splits on semicolons or
// tabs, as many locales do, also begins cells inside our fields.
var formulaStart = regexp.MustCompile(`(^|[;\t\n])([\p{Z}"]*[=+\-@＝＋－＠])`)

// inert keeps a spreadsheet from running text as a formula.
func inert(text string) string {
	return formulaStart.ReplaceAllString(defuse(text), "$1'$2")
}
