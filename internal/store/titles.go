package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// entitle gives a title to each of the runs that was stored without one. It goes by the run's revision, and by that of
// the last run to succeed before it.
func (q Queries) entitle(ctx context.Context, found ...*resource.Run) error {
	untitled := map[string]*resource.Run{}
	var ids []string
	for _, run := range found {
		if run.Title == "" {
			untitled[run.ID], ids = run, append(ids, run.ID)
		}
	}
	if ids == nil {
		return nil
	}
	type revised struct {
		RunID                       string
		Applied                     bool
		Before, After               resource.Spec
		SecretsBefore, SecretsAfter []byte
	}
	rows, err := structs[revised](ctx, q, `
		SELECT runs.id, before.number IS NOT NULL, coalesce(before.spec, '{}'), coalesce(after.spec, '{}'),
		       before.secrets, after.secrets
		FROM runs
		LEFT JOIN revisions after ON after.resource_id = runs.resource_id AND after.number = runs.revision
		LEFT JOIN revisions before ON before.resource_id = runs.resource_id AND before.number = (
			SELECT revision FROM runs earlier
			WHERE earlier.resource_id = runs.resource_id AND earlier.seq < runs.seq
			  AND earlier.status = 'succeeded' AND NOT earlier.background
			ORDER BY earlier.seq DESC LIMIT 1)
		WHERE runs.id = ANY ($1::uuid[])`, ids)
	for _, row := range rows {
		before, after := &resource.Resource{Spec: row.Before, Applied: row.Applied}, &resource.Resource{Spec: row.After}
		before.Secrets, after.Secrets = row.SecretsBefore, row.SecretsAfter
		after.InstanceType, _ = after.Inputs["instance_type"].(string)
		untitled[row.RunID].Entitle(before, after)
	}
	return err
}

// oneRun reads the run that some clauses select.
func (q Queries) oneRun(ctx context.Context, clauses string, args ...any) (*resource.Run, error) {
	run, err := runs.one(ctx, q, clauses, args...)
	if err != nil {
		return nil, err
	}
	return run, q.entitle(ctx, run)
}
