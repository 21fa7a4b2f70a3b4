-- +goose Up
-- Set once a create's repository lacks only its first commit. The run may then plan, and no more.
ALTER TABLE runs ADD COLUMN head_start boolean NOT NULL DEFAULT false;
