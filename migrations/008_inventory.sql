-- +goose Up

-- What the latest scan for each Terraform type saw, managed or not.
CREATE TABLE inventory (
    account_id text NOT NULL,
    -- The region, or empty for an object that is in none. That has the region from which it was seen in region.
    site       text NOT NULL,
    type       text NOT NULL,
    cloud_id   text NOT NULL,
    region     text NOT NULL,
    -- Its ARN, or else its id in a state.
    key        text NOT NULL,
    name       text NOT NULL,
    tags       jsonb NOT NULL,
    part_of    text NOT NULL,
    parts      integer NOT NULL,
    managed    boolean NOT NULL,
    skipped    text NOT NULL,
    seen_at    timestamptz NOT NULL,
    PRIMARY KEY (account_id, site, type, cloud_id)
);
ALTER TABLE scans ADD COLUMN types text[], ADD COLUMN unlisted jsonb;

-- Generated modules. One whose id is a resource's is that of its adoption.
CREATE TABLE exports (
    id          uuid PRIMARY KEY,
    selection   jsonb NOT NULL,
    files       jsonb,
    objects     jsonb,
    unlisted    jsonb,
    error       jsonb,
    created_at  timestamptz NOT NULL,
    finished_at timestamptz
);

-- The objects that an adoption has planned to take, as cloud_key spells them. They count until it succeeds or gives up.
CREATE TABLE claims (
    key         text NOT NULL,
    resource_id uuid NOT NULL REFERENCES resources,
    PRIMARY KEY (key, resource_id)
);
CREATE INDEX claims_by_resource ON claims (resource_id);
