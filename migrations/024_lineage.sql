-- +goose Up

-- The versions of a blueprint form a tree: each follows the one that was current when it was first stored.
ALTER TABLE blueprints
    ADD COLUMN born    bigserial,
    ADD COLUMN follows text NOT NULL DEFAULT '',
    -- Which input each name stands for, where that is not the first input to have borne it.
    ADD COLUMN origins jsonb;
CREATE INDEX blueprints_by_name ON blueprints (name);

UPDATE blueprints SET follows = earlier.digest
FROM (SELECT digest AS later, lag(digest) OVER (PARTITION BY name ORDER BY seq) AS digest FROM blueprint_versions) earlier
WHERE blueprints.digest = earlier.later AND earlier.digest IS NOT NULL;

-- The digest of the version whose addresses a state has. Where it is absent, the run that wrote the state tells.
ALTER TABLE states ADD COLUMN blueprint text;
