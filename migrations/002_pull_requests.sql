-- +goose Up

ALTER TABLE records
    -- A webhook or a poll has hinted at news that nobody has read yet.
    ADD COLUMN unread    boolean NOT NULL DEFAULT false,
    -- The default branch as last seen, and what resources.repo_differs was worked out from.
    ADD COLUMN head      text NOT NULL DEFAULT '',
    ADD COLUMN compared  text NOT NULL DEFAULT '',
    -- A digest of the references at the last poll, and whether they had moved since the one before.
    ADD COLUMN refs      text NOT NULL DEFAULT '',
    ADD COLUMN moved     boolean NOT NULL DEFAULT false,
    ADD COLUMN polled_at timestamptz NOT NULL DEFAULT now();
CREATE INDEX records_repository ON records ((repository ->> 'id'));
CREATE INDEX records_polled ON records (polled_at);

-- Rows are kept for ever: one that is merged is what stops the merge from being applied again.
CREATE TABLE pulls (
    id          uuid PRIMARY KEY,
    resource_id uuid NOT NULL REFERENCES resources,
    number      integer NOT NULL,
    url         text NOT NULL,
    head_sha    text NOT NULL,
    merged_by   text NOT NULL,
    merged_at   timestamptz,
    read        boolean NOT NULL,
    -- Not jsonb, which cannot hold every string that a file can.
    edit        json,
    fault       json,
    refusal     json,
    basis       integer NOT NULL,
    run_id      text NOT NULL,
    proposal    text NOT NULL,
    commented   text NOT NULL,
    marked      text NOT NULL,
    done        boolean NOT NULL,
    -- The resource's latest run and its stage when the pull request was last woken.
    woken_for   text NOT NULL DEFAULT '',
    UNIQUE (resource_id, number)
);
CREATE INDEX pulls_live ON pulls (resource_id) WHERE NOT done;
