package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// Narrate adds lines to the log of a locked run that no worker has, and numbers them.
func (t *Tx) Narrate(ctx context.Context, runID string, lines []resource.LogLine) error {
	if len(lines) == 0 {
		return nil
	}
	err := t.exec(ctx, `
		INSERT INTO log_lines
		SELECT $1, (SELECT coalesce(max(seq), 0) FROM log_lines WHERE run_id = $1) + n, time, level, step, text
		FROM ROWS FROM (jsonb_to_recordset($2) AS (time timestamptz, level text, step text, text text))
			WITH ORDINALITY line (time, level, step, text, n)`, runID, lines)
	if err != nil {
		return err
	}
	return t.Announce(ctx, runID)
}

// ledByStack matches the members of a stack that has a run. A check would only give way to that.
const ledByStack = `(resources.stack <> '' AND EXISTS (
	SELECT FROM resources whole WHERE whole.name = resources.stack AND NOT whole.retired AND whole.active_run_id <> ''
	   AND NOT whole.previewing))`

// Expecting names the live stack that lists a member of some name, or returns "". Its name begins the member's.
func (q Queries) Expecting(ctx context.Context, member string) (string, error) {
	var stacks []string
	for at, letter := range member {
		if letter == '-' {
			stacks = append(stacks, member[:at])
		}
	}
	return scalar[string](ctx, q, `
		SELECT coalesce(min(name), '') FROM resources
		WHERE name = ANY ($1) AND NOT retired AND members @> jsonb_build_array(jsonb_build_object('name', $2::text))`,
		stacks, member)
}
