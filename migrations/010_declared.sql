-- +goose Up
ALTER TABLE resources
    -- The tool that last said what the whole resource should be.
    ADD COLUMN managed_by text NOT NULL DEFAULT '',
    -- The lifetime that the expiry was last set from.
    ADD COLUMN ttl        text NOT NULL DEFAULT '';
