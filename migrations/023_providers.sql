-- +goose Up
-- A worker pins the resources that exist, since only it knows what they run on.
ALTER TABLE resources ADD COLUMN providers jsonb, ADD COLUMN former jsonb;
ALTER TABLE runs ADD COLUMN providers jsonb;
ALTER TABLE records ADD COLUMN providers jsonb;

CREATE INDEX resources_unpinned ON resources ((spec ->> 'blueprint_digest')) WHERE providers IS NULL AND NOT retired;

-- What each worker's mirror held when the worker last said.
CREATE TABLE mirrors (
    name     text PRIMARY KEY,
    releases jsonb NOT NULL,
    seen_at  timestamptz NOT NULL
);
