-- +goose Up
CREATE TABLE pools (
    id          uuid PRIMARY KEY,
    name        text COLLATE "C" NOT NULL UNIQUE,
    account_ids text[] NOT NULL,
    created_by  text NOT NULL,
    created_at  timestamptz NOT NULL
);

-- A token lasts until it is given an end.
CREATE TABLE pool_tokens (
    id         uuid PRIMARY KEY,
    pool_id    uuid NOT NULL REFERENCES pools ON DELETE CASCADE,
    hash       bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL,
    expires_at timestamptz
);

-- What each worker's process last said of itself. One with a database has no pool.
CREATE TABLE workers (
    id          uuid PRIMARY KEY,
    pool_id     uuid REFERENCES pools ON DELETE CASCADE,
    token_id    uuid,
    host        text NOT NULL,
    version     text NOT NULL,
    -- Those whose work it is given. While it drains, there are none.
    account_ids text[] NOT NULL,
    slots       integer NOT NULL,
    -- What the confinement of its runs lacks, if anything.
    unconfined  text NOT NULL,
    started_at  timestamptz NOT NULL,
    seen_at     timestamptz NOT NULL
);

-- Who was given each attempt at a run.
-- pool_id and pool_name outlast their pool, and are empty for a worker with a database.
CREATE TABLE attempts (
    run_id    uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
    attempt   integer NOT NULL,
    pool_id   text NOT NULL,
    pool_name text NOT NULL,
    worker_id text NOT NULL,
    term      interval NOT NULL,

    -- What any process must know to answer the attempt's next call. It is cleared when the attempt ends.
    resource  jsonb,
    secrets   bytea,
    pass      text,
    delivered jsonb,
    asked     jsonb,

    PRIMARY KEY (run_id, attempt)
);

-- Questions for whichever worker has an account. A row lasts while somebody waits for its answer.
CREATE TABLE errands (
    id         uuid PRIMARY KEY,
    account_id text NOT NULL,
    question   bytea NOT NULL,
    answer     bytea,
    -- The pool that took it last.
    pool_id    text,
    free_at    timestamptz NOT NULL,
    expires_at timestamptz NOT NULL
);

ALTER TABLE mirrors ADD COLUMN pool_id text NOT NULL DEFAULT '';
