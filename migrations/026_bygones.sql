-- +goose Up

-- The objects that each resource had before origins were kept, as cloud_key spells their ids. Nothing is added later:
-- a module can give some objects any id, and could claim another's snapshots with it.
CREATE TABLE bygones AS
SELECT DISTINCT key, resource_id FROM states, unnest(cloud_ids) key WHERE source <> 'rejected' AND key <> '';

ALTER TABLE bygones ADD PRIMARY KEY (key, resource_id);
CREATE INDEX bygones_by_resource ON bygones (resource_id);
