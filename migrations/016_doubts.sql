-- +goose Up
-- The types of which a resource may have an object that neither its journal nor its state shows. '' stands for all.
CREATE TABLE doubts (
    resource_id uuid NOT NULL REFERENCES resources,
    type        text NOT NULL,
    PRIMARY KEY (resource_id, type)
);
-- An earlier release may have kept no journal, or dropped from it a create whose object was listed late.
INSERT INTO doubts SELECT id, '' FROM resources WHERE unsettled_at IS NOT NULL AND NOT retired;

-- The times in which no worker looked at the clock. A database that is restored has one since its backup.
CREATE TABLE outages (
    began timestamptz NOT NULL,
    ended timestamptz NOT NULL
);
