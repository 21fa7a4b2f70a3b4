-- +goose Up

CREATE TABLE batches (
    id          uuid PRIMARY KEY,
    seq         bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    title       text NOT NULL,
    kind        text NOT NULL,
    status      text NOT NULL,
    version     integer NOT NULL,
    blueprint   text NOT NULL,
    width       integer NOT NULL,
    keep_going  boolean NOT NULL,
    dry_run     boolean NOT NULL,
    preview     boolean NOT NULL,
    run_id      text NOT NULL,
    requester   text NOT NULL,
    via         text NOT NULL,
    caller      jsonb NOT NULL,
    approval    jsonb,
    counts      jsonb,
    cost_before jsonb,
    cost_after  jsonb,
    error       jsonb,
    state       jsonb NOT NULL,
    created_at  timestamptz NOT NULL,
    finished_at timestamptz,
    -- When it is looked at again, should no job come first.
    due_at      timestamptz NOT NULL DEFAULT now(),
    -- Hashes of the idempotency key and of the request that it came with.
    key         bytea UNIQUE,
    fingerprint bytea
);

CREATE INDEX batches_unfinished ON batches (due_at) WHERE finished_at IS NULL;

CREATE TABLE batch_items (
    batch_id uuid NOT NULL REFERENCES batches ON DELETE CASCADE,
    position integer NOT NULL,
    name     text NOT NULL,
    status   text NOT NULL,
    cloud_id text NOT NULL,
    item     jsonb NOT NULL,
    -- The order as JSON, which is encrypted if sealed is set. It is dropped when the batch ends.
    request  bytea,
    sealed   boolean NOT NULL,
    PRIMARY KEY (batch_id, position)
);

ALTER TABLE runs
    ADD batch_id text NOT NULL DEFAULT '',
    ADD leads_batch_id text NOT NULL DEFAULT '',
    ADD clearance jsonb;

ALTER TABLE resources ADD reserved_by text NOT NULL DEFAULT '';
