-- +goose Up
ALTER TABLE resources ADD COLUMN asked_cost jsonb;
ALTER TABLE runs ADD COLUMN undone boolean NOT NULL DEFAULT false;

-- An instance that a run had yet to make was priced as if it ran, and anything else that did not exist as unknown.
UPDATE resources SET
    asked_cost = CASE WHEN active_run_id <> '' THEN cost END,
    cost = jsonb_build_object('monthly_usd', coalesce(cost -> 'stopped_usd', '0'))
WHERE NOT retired AND (power = 'absent' AND active_run_id <> '' OR NOT applied AND unsettled_at IS NULL);
