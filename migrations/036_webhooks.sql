-- +goose Up
ALTER TABLE audit
    ADD COLUMN outcome            text NOT NULL DEFAULT '',
    ADD COLUMN code               text NOT NULL DEFAULT '',
    ADD COLUMN owner              text NOT NULL DEFAULT '',
    ADD COLUMN requester          text NOT NULL DEFAULT '',
    ADD COLUMN plan_digest        text NOT NULL DEFAULT '',
    ADD COLUMN guardrails_version integer NOT NULL DEFAULT 0,
    ADD COLUMN approvals          jsonb;
CREATE INDEX audit_run ON audit (run_id, id) WHERE run_id <> '';
CREATE INDEX audit_denials ON audit (actor, time) WHERE outcome = 'denied';

-- The status of which the audit record and the webhooks were last told.
ALTER TABLE runs ADD COLUMN told text NOT NULL DEFAULT '';

-- The receivers that API processes have in their files. Their addresses and secrets stay there.
CREATE TABLE webhooks (
    name         text PRIMARY KEY,
    events       text[] NOT NULL,
    seen_at      timestamptz NOT NULL DEFAULT now(),
    paused_until timestamptz NOT NULL DEFAULT '-infinity',
    delivered    bigint NOT NULL DEFAULT 0,
    dropped      bigint NOT NULL DEFAULT 0,
    delivered_at timestamptz,
    failed_at    timestamptz,
    failure      text NOT NULL DEFAULT ''
);

-- An event, for as long as a receiver has yet to take it. It has no foreign key, which would make each run lock the
-- receiver's row.
CREATE TABLE webhook_posts (
    seq        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    webhook    text NOT NULL,
    subject    text NOT NULL,
    event      json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    attempts   integer NOT NULL DEFAULT 0,
    due_at     timestamptz NOT NULL DEFAULT now(),
    held_until timestamptz NOT NULL DEFAULT '-infinity'
);
CREATE INDEX webhook_posts_subject ON webhook_posts (webhook, subject, seq);
CREATE INDEX webhook_posts_due ON webhook_posts (webhook, due_at);
