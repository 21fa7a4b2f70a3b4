-- +goose Up

-- A stack has members, which is what it last saw of them. A member has its stack's name, and its key there.
ALTER TABLE resources
    ADD COLUMN members jsonb,
    ADD COLUMN stack   text NOT NULL DEFAULT '',
    ADD COLUMN member  text NOT NULL DEFAULT '';

CREATE INDEX resources_members ON resources (stack, name, id) WHERE stack <> '';
CREATE INDEX resources_stacks ON resources (owner, environment) WHERE members IS NOT NULL AND NOT retired;

-- A stack's cost and drift are those of its members, and they are tallied themselves.
CREATE OR REPLACE FUNCTION tally_of(r resources, sign integer) RETURNS SETOF tally IMMUTABLE LANGUAGE sql AS $$
    SELECT coalesce(r.owner, ''), r.environment, r.region, r.blueprint, coalesce(r.spec ->> 'blueprint_digest', ''), r.status,
           CASE WHEN r.members IS NULL THEN coalesce(r.drift ->> 'status', '') ELSE '' END, r.retired, sign::bigint,
           (sign * (r.members IS NULL AND r.cost IS NULL)::integer)::bigint,
           sign * (r.members IS NULL)::integer
                * coalesce((r.cost ->> CASE r.power WHEN 'stopped' THEN 'stopped_usd' ELSE 'monthly_usd' END)::numeric, 0),
           sign * (r.members IS NULL)::integer
                * greatest(r.asked_usd::numeric, CASE WHEN r.power = 'running' THEN (r.cost ->> 'monthly_usd')::numeric END)
$$;

-- A stack follows its members as others follow their references, so no member ever waits for its stack's lock.
-- +goose StatementBegin
CREATE FUNCTION wake_stack() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO followers SELECT id FROM resources WHERE name = NEW.stack AND NOT retired;
    RETURN NULL;
END
$$;
-- +goose StatementEnd

CREATE TRIGGER wake_stack AFTER UPDATE ON resources FOR EACH ROW
    WHEN (NEW.stack <> '' AND (NEW.status, NEW.error, NEW.outputs, NEW.cost, NEW.power, NEW.drift, NEW.providers)
          IS DISTINCT FROM (OLD.status, OLD.error, OLD.outputs, OLD.cost, OLD.power, OLD.drift, OLD.providers))
    EXECUTE FUNCTION wake_stack();
