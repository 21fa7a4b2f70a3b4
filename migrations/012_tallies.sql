-- +goose Up
-- A tally totals the resources that are alike in all that a sum is filtered or grouped by. One kind can have several rows,
-- and some can be negative: only their sum means anything.
CREATE TYPE tally AS (
    owner       text,
    environment text,
    region      text,
    blueprint   text,
    digest      text,
    status      text,
    drift       text,
    retired     boolean,
    resources   bigint,
    unpriced    bigint,
    -- What they cost as they are, and what they count for in a quota.
    monthly_usd numeric,
    quota_usd   numeric
);

CREATE TABLE tallies (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, LIKE tally);
CREATE INDEX tallies_kind ON tallies (owner, digest);

-- The tally of one resource or, with the sign -1, of its removal.
CREATE FUNCTION tally_of(r resources, sign integer) RETURNS SETOF tally IMMUTABLE LANGUAGE sql AS $$
    SELECT coalesce(r.owner, ''), r.environment, r.region, r.blueprint, coalesce(r.spec ->> 'blueprint_digest', ''), r.status,
           coalesce(r.drift ->> 'status', ''), r.retired, sign::bigint, (sign * (r.cost IS NULL)::integer)::bigint,
           sign * coalesce((r.cost ->> CASE r.power WHEN 'stopped' THEN 'stopped_usd' ELSE 'monthly_usd' END)::numeric, 0),
           sign * greatest(r.asked_usd::numeric, CASE WHEN r.power = 'running' THEN (r.cost ->> 'monthly_usd')::numeric END)
$$;

-- +goose StatementBegin
-- Adds some changes, and folds into them the rows of their kinds that nobody else is folding. So no writer waits for
-- another, even for one that is frozen.
CREATE FUNCTION add_tallies(changes tally[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH net AS (
        SELECT owner, environment, region, blueprint, digest, status, drift, retired,
               sum(resources) AS resources, sum(unpriced) AS unpriced, sum(monthly_usd) AS monthly_usd, sum(quota_usd) AS quota_usd
        FROM unnest(changes) GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
        HAVING (sum(resources), sum(unpriced), sum(monthly_usd), sum(quota_usd)) <> (0, 0, 0, 0)
    ), folded AS (
        DELETE FROM tallies WHERE id = ANY (ARRAY(
            SELECT id FROM net JOIN tallies USING (owner, environment, region, blueprint, digest, status, drift, retired)
            FOR UPDATE OF tallies SKIP LOCKED
        )) RETURNING owner, environment, region, blueprint, digest, status, drift, retired, resources, unpriced, monthly_usd, quota_usd
    )
    INSERT INTO tallies (owner, environment, region, blueprint, digest, status, drift, retired, resources, unpriced, monthly_usd, quota_usd)
    SELECT owner, environment, region, blueprint, digest, status, drift, retired, sum(resources), sum(unpriced), sum(monthly_usd), sum(quota_usd)
    FROM (TABLE net UNION ALL TABLE folded) parts GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
    HAVING (sum(resources), sum(unpriced), sum(monthly_usd), sum(quota_usd)) <> (0, 0, 0, 0);
END
$$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION keep_tallies() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changes tally[];
BEGIN
    IF TG_OP <> 'INSERT' THEN
        changes := ARRAY(SELECT t FROM before r, tally_of(r, -1) t);
    END IF;
    IF TG_OP <> 'DELETE' THEN
        changes := changes || ARRAY(SELECT t FROM after r, tally_of(r, 1) t);
    END IF;
    PERFORM add_tallies(changes);
    RETURN NULL;
END
$$;
-- +goose StatementEnd

CREATE TRIGGER tally_inserts AFTER INSERT ON resources REFERENCING NEW TABLE AS after EXECUTE FUNCTION keep_tallies();
CREATE TRIGGER tally_updates AFTER UPDATE ON resources REFERENCING OLD TABLE AS before NEW TABLE AS after EXECUTE FUNCTION keep_tallies();
CREATE TRIGGER tally_deletes AFTER DELETE ON resources REFERENCING OLD TABLE AS before EXECUTE FUNCTION keep_tallies();
SELECT add_tallies(ARRAY(SELECT t FROM resources r, tally_of(r, 1) t));

-- With this, a search by a part of a name needs no extension.
CREATE FUNCTION trigrams(name text) RETURNS text[] IMMUTABLE PARALLEL SAFE LANGUAGE sql AS $$
    SELECT ARRAY(SELECT substr(name, start, 3) FROM generate_series(1, length(name) - 2) start)
$$;

CREATE INDEX resources_trigrams ON resources USING gin (trigrams(name COLLATE "default"));
CREATE INDEX resources_region ON resources (region, name, id);
CREATE INDEX resources_blueprint ON resources (blueprint, name, id);
CREATE INDEX resources_digest ON resources ((spec ->> 'blueprint_digest'), name, id);
CREATE INDEX resources_left_behind ON resources (lower(repo ->> 'name')) WHERE retired;
