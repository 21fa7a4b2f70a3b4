-- +goose Up

-- A stack has members, which is what it last saw of them. A member has its stack's name, and its key there.
ALTER TABLE resources
    ADD COLUMN members jsonb,
    ADD COLUMN stack   text NOT NULL DEFAULT '',
    ADD COLUMN member  text NOT NULL DEFAULT '';

CREATE INDEX resources_members ON resources (stack, name, id) WHERE stack <> '';
CREATE INDEX resources_stacks ON resources (owner, environment) WHERE members IS NOT NULL AND NOT retired;

-- A stack's cost is the sum of its members', and they are tallied themselves.
CREATE OR REPLACE FUNCTION tally_of(r resources, sign integer) RETURNS SETOF tally IMMUTABLE LANGUAGE sql AS $$
    SELECT coalesce(r.owner, ''), r.environment, r.region, r.blueprint, coalesce(r.spec ->> 'blueprint_digest', ''), r.status,
           coalesce(r.drift ->> 'status', ''), r.retired, sign::bigint,
           (sign * (r.members IS NULL AND r.cost IS NULL)::integer)::bigint,
           sign * (r.members IS NULL)::integer
                * coalesce((r.cost ->> CASE r.power WHEN 'stopped' THEN 'stopped_usd' ELSE 'monthly_usd' END)::numeric, 0),
           sign * (r.members IS NULL)::integer
                * greatest(r.asked_usd::numeric, CASE WHEN r.power = 'running' THEN (r.cost ->> 'monthly_usd')::numeric END)
$$;
