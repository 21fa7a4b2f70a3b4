-- +goose Up
-- A module can quote a secret in a form that no mask knows, so the log and the errors of these are not for everyone.
ALTER TABLE resources ADD COLUMN has_secrets boolean NOT NULL DEFAULT false;
ALTER TABLE runs ADD COLUMN has_secrets boolean NOT NULL DEFAULT false;

UPDATE resources SET has_secrets = true WHERE id IN (SELECT resource_id FROM revisions WHERE secrets IS NOT NULL);
UPDATE runs SET has_secrets = true WHERE resource_id IN (SELECT id FROM resources WHERE has_secrets);
