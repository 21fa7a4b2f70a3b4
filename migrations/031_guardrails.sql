-- +goose Up
-- Each version of the guardrails, environments and rules. The newest is in force.
CREATE TABLE guardrails (
    version    integer PRIMARY KEY,
    digest     text NOT NULL,
    rulebook   json NOT NULL,
    text       text NOT NULL,
    changes    text[] NOT NULL,
    host       text NOT NULL,
    created_at timestamptz NOT NULL
);

-- Why an API process cannot follow its file, for as long as it says so.
CREATE TABLE guardrail_problems (
    host    text PRIMARY KEY,
    problem text NOT NULL,
    seen_at timestamptz NOT NULL
);

ALTER TABLE runs ADD COLUMN guardrails_version integer NOT NULL DEFAULT 0;
