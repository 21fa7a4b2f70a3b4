-- +goose Up

-- What the sweep and the checks remember between passes; see resource.Watch.
ALTER TABLE resources ADD COLUMN watch jsonb NOT NULL DEFAULT '{}';
