-- +goose Up

ALTER TABLE resources
    -- The instances as last seen, and their power. With instances NULL, they are taken to be as asked.
    ADD COLUMN instances  jsonb,
    ADD COLUMN power      text NOT NULL DEFAULT '',
    -- What the inputs cost while they are meant to run. The column cost is of what exists.
    ADD COLUMN asked_usd  double precision NOT NULL DEFAULT 0,
    -- Why the resource is failed, which outlasts later runs that change nothing.
    ADD COLUMN failure    jsonb,
    -- The active run is a preview that waits for its requester.
    ADD COLUMN previewing boolean NOT NULL DEFAULT false,
    ADD COLUMN repo_state text NOT NULL DEFAULT '';

UPDATE resources SET
    power = CASE WHEN instance_type = '' THEN ''
                 WHEN retired OR NOT applied AND unsettled_at IS NULL THEN 'absent'
                 WHEN halted THEN 'stopped' ELSE 'running' END,
    asked_usd = CASE WHEN halted THEN 0 ELSE coalesce((cost ->> 'monthly_usd')::float8, 0) END,
    failure = CASE WHEN settled = 'failed' THEN coalesce(error, jsonb_build_object(
        'code', 'cancelled', 'message', 'Its last change was cancelled half way.', 'run_id', last_run_id)) END;

ALTER TABLE runs
    ADD COLUMN caller  jsonb,
    ADD COLUMN timing  jsonb,
    ADD COLUMN asks    text[],
    ADD COLUMN effects text[];

-- A decision on drift that is under way must go on sparing what it does not name.
UPDATE runs SET options = options || '{"narrow": true}'
WHERE finished_at IS NULL AND options ->> 'in_place_only' = 'true' AND requester <> 'rigger';
-- A preview in the approvers' queue was never confirmed.
UPDATE runs SET approval = approval || '{"kind": "confirmation"}' WHERE status = 'awaiting_approval' AND options ->> 'preview' = 'true';
UPDATE resources SET previewing = true FROM runs
WHERE runs.id::text = active_run_id AND runs.status = 'awaiting_approval' AND options ->> 'preview' = 'true' AND runs.applied_at IS NULL;

-- An id can be a secret, and is only ever compared, so states keep its digest. The trigger also covers a worker of the
-- release before, which may still run.
CREATE FUNCTION cloud_key(id text) RETURNS text LANGUAGE sql IMMUTABLE STRICT
    RETURN CASE WHEN id = '' OR id ~ '^sha256:[0-9a-f]{64}$' THEN id ELSE 'sha256:' || encode(sha256(convert_to(id, 'UTF8')), 'hex') END;
-- +goose StatementBegin
CREATE FUNCTION digest_cloud_ids() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.cloud_ids := (SELECT array_agg(cloud_key(id)) FROM unnest(NEW.cloud_ids) AS id);
    RETURN NEW;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER digest_cloud_ids BEFORE INSERT OR UPDATE OF cloud_ids ON states FOR EACH ROW EXECUTE FUNCTION digest_cloud_ids();
UPDATE states SET cloud_ids = cloud_ids WHERE cloud_ids IS NOT NULL;
