package cli

import (
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

var looks = map[string]style{
	"ready": green, "succeeded": green, "upgraded": green, "adopted": green,
	"failed": red, "missing": red,
	"awaiting_approval": yellow, "drifted": yellow, "cancelled": yellow, "paused": yellow,
	"queued": cyan, "planning": cyan, "applying": cyan, "creating": cyan, "updating": cyan, "stopping": cyan,
	"starting": cyan, "destroying": cyan, "adopting": cyan, "releasing": cyan, "running": cyan,
	"stopped": dim, "destroyed": dim, "released": dim, "never_created": dim, "-": dim,
}

// lookOf colours statuses.
func lookOf(text string) style {
	if look, ok := looks[text]; ok {
		return look
	}
	return plain
}

// list writes items as a JSON array, or as a table with the space-separated headings. A limit of 0 means all.
func list[T any](a *app, items iter.Seq2[T, error], limit int, headings string, row func(T) []string) error {
	all, more := []T{}, false
	for item, err := range items {
		if err != nil {
			return err
		}
		more = limit > 0 && len(all) == limit
		if more {
			break
		}
		all = append(all, item)
	}
	if more {
		defer a.log.say(dim, "There are more than %d; --limit 0 lists them all.", limit)
	}
	return a.result(all, func() { tabulate(a, all, headings, row) })
}

func tabulate[T any](a *app, items []T, headings string, row func(T) []string) {
	if len(items) == 0 {
		a.log.say(dim, "Nothing to list.")
		return
	}
	writeRows(a.out, items, headings, row)
}

func writeRows[T any](s *screen, items []T, headings string, row func(T) []string) {
	rows := make([][]cell, 1, len(items)+1)
	for _, heading := range strings.Fields(headings) {
		rows[0] = append(rows[0], cell{heading, bold})
	}
	for _, item := range items {
		var cells []cell
		for _, text := range row(item) {
			if text == "" {
				text = "-"
			}
			cells = append(cells, cell{text, lookOf(text)})
		}
		rows = append(rows, cells)
	}
	s.table(rows)
}

// who shortens an entity reference in the default namespace. A user keeps the kind, since a bare owner is a group.
func who(ref string) string {
	return strings.Replace(strings.TrimPrefix(ref, "group:default/"), "user:default/", "user:", 1)
}

func people(refs []string) string {
	short := make([]string, len(refs))
	for i, ref := range refs {
		short[i] = who(ref)
	}
	return strings.Join(short, ", ")
}

func price(cost *client.Cost) string {
	if cost == nil {
		return "unknown"
	}
	return when(cost.Approximate, "~") + fmt.Sprintf("$%.2f", cost.MonthlyUSD)
}

// when returns text if the condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// relative says roughly how far t is from now.
func relative(t *time.Time) string {
	if t == nil {
		return ""
	}
	distance := time.Until(*t).Abs()
	// To the nearest day, something due in 60 hours would seem to have half a day more.
	if hours := int(distance.Round(time.Hour).Hours()); t.After(time.Now()) && hours > 48 && hours%24 != 0 {
		return fmt.Sprintf("in %dd%dh", hours/24, hours%24)
	}
	for _, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute} {
		if distance >= 2*unit {
			distance = distance.Round(unit)
			break
		}
	}
	if t.After(time.Now()) {
		return "in " + resource.FormatDuration(distance)
	}
	return resource.FormatDuration(distance) + " ago"
}

// moment gives t on the local clock, and how far off it is.
func moment(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.Local().Format("Mon 2006-01-02 15:04 MST") + " (" + relative(t) + ")"
}

// took is the time from start to end, or to now while there is no end.
func took(start time.Time, end *time.Time) string {
	elapsed := time.Since(start)
	if end != nil {
		elapsed = end.Sub(start)
	}
	if elapsed < 10*time.Second {
		return fmt.Sprintf("%.1fs", max(elapsed, 0).Seconds())
	}
	return resource.FormatDuration(elapsed)
}

// literal writes a value on one line, as JSON.
func literal(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(text.String())
}

// bare is literal without quotes around a string of one line.
func bare(value any) string {
	if text, ok := value.(string); ok && !strings.Contains(text, "\n") {
		return text
	}
	return literal(value)
}
