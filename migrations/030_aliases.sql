-- +goose Up

-- The aliases of the cloud's provider through which a resource may have objects, each with its account and region.
ALTER TABLE resources ADD COLUMN used_aliases jsonb;

-- The places in which some aliases work. A region is null where the module gives its own.
CREATE FUNCTION alias_sites(aliases jsonb) RETURNS TABLE (account_id text, region text) LANGUAGE sql IMMUTABLE ROWS 1 AS $$
    SELECT alias ->> 'account_id', alias ->> 'region' FROM jsonb_array_elements(nullif(aliases, 'null')) alias
$$;
