-- +goose Up

-- One table holds what every scan saw. A row is an object with one way to adopt it: under a shipped blueprint, and it
-- then has no type, or under a module generated for its type.
ALTER TABLE inventory RENAME TO discovered_objects;
ALTER TABLE discovered_objects
    ADD COLUMN blueprint text NOT NULL DEFAULT '',
    ADD COLUMN inputs    jsonb,
    ADD COLUMN stopped   boolean NOT NULL DEFAULT false;
CREATE INDEX discovered_objects_by_id ON discovered_objects (type, cloud_id COLLATE "C");

INSERT INTO discovered_objects
SELECT account_id, region, '', cloud_id, region, cloud_id, name, tags, '', 0, false, skipped, seen_at, blueprint, inputs, stopped
FROM discoveries;
DROP TABLE discoveries;

-- The release before reads and writes the same rows through these views while it still runs. A later one can drop them.
CREATE VIEW inventory AS
SELECT account_id, site, type, cloud_id, region, key, name, tags, part_of, parts, managed, skipped, seen_at
FROM discovered_objects WHERE type <> '';

CREATE VIEW discoveries AS
SELECT cloud_id COLLATE "C" AS cloud_id, account_id, region, blueprint, name, tags, inputs, stopped, skipped, seen_at
FROM discovered_objects WHERE type = '';

CREATE RULE discoveries_insert AS ON INSERT TO discoveries DO INSTEAD
INSERT INTO discovered_objects VALUES (
    NEW.account_id, NEW.region, '', NEW.cloud_id, NEW.region, NEW.cloud_id, NEW.name, NEW.tags, '', 0, false, NEW.skipped,
    NEW.seen_at, NEW.blueprint, NEW.inputs, NEW.stopped);
