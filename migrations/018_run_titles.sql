-- +goose Up

-- A run that was stored without a title gets one when it is read.
ALTER TABLE runs ADD COLUMN title text NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN cancelled_at timestamptz;
ALTER TABLE runs ADD COLUMN cancel_comment text NOT NULL DEFAULT '';

-- Only the audit record says which of the stored runs were reverts, and when a cancel was asked for.
UPDATE runs SET options = options || '{"reverts": true}'
WHERE id::text IN (SELECT run_id FROM audit WHERE action = 'drift.revert');
UPDATE runs SET cancelled_at = asked.time
FROM (SELECT run_id, min(time) AS time FROM audit WHERE action = 'run.cancel' GROUP BY run_id) asked
WHERE asked.run_id = runs.id::text;

ALTER TABLE resources ADD COLUMN never_created boolean NOT NULL DEFAULT false;
UPDATE resources SET never_created = true FROM runs
WHERE settled = 'destroyed' AND NOT applied AND runs.id::text = last_run_id
  AND (runs.action <> 'destroy' OR runs.plan IS NULL);
