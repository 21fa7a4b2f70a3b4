-- +goose Up
-- Every reference is read again, so that one whose output has already gone shows as broken.
INSERT INTO followers SELECT id FROM resources WHERE NOT retired AND depends_on IS NOT NULL;
