-- +goose Up

-- GitHub counts the writes of all processes together. The row 'budget' has the time at which all that was spent will
-- have been earned back. Any other has the end of a pause that the forge asked for.
CREATE TABLE forge_limits (
    name  text PRIMARY KEY,
    until timestamptz NOT NULL
);
INSERT INTO forge_limits VALUES ('budget', now());

-- The teams and users who were given the repository, the owner for whom that was last tried, and when.
ALTER TABLE records
    ADD COLUMN granted     text[] NOT NULL DEFAULT '{}',
    ADD COLUMN granted_for text NOT NULL DEFAULT '',
    ADD COLUMN granted_at  timestamptz NOT NULL DEFAULT 'epoch';
