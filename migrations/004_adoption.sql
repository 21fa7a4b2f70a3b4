-- +goose Up

CREATE TABLE scans (
    id          uuid PRIMARY KEY,
    status      text NOT NULL,
    regions     text[] NOT NULL,
    found       integer NOT NULL,
    failures    jsonb NOT NULL,
    requester   text NOT NULL,
    created_at  timestamptz NOT NULL,
    started_at  timestamptz,
    finished_at timestamptz
);
CREATE INDEX scans_created ON scans (created_at);

-- What the latest scan of each account and region saw. Instance ids and bucket names are unique across accounts.
CREATE TABLE discoveries (
    cloud_id   text COLLATE "C" PRIMARY KEY,
    account_id text NOT NULL,
    region     text NOT NULL,
    blueprint  text NOT NULL,
    name       text NOT NULL,
    tags       jsonb NOT NULL,
    inputs     jsonb,
    stopped    boolean NOT NULL,
    skipped    text NOT NULL,
    seen_at    timestamptz NOT NULL
);

CREATE INDEX runs_cloud_id ON runs ((options ->> 'cloud_id')) WHERE action = 'adopt';
CREATE INDEX states_cloud_ids ON states USING gin (cloud_ids) WITH (fastupdate = off);
