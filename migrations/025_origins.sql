-- +goose Up

-- Which resource has had the object that a snapshot was taken of. Snapshots outlive objects and states, so these rows
-- stay. Like holdings, they are read from the states.
CREATE TABLE origins (
    origin      text NOT NULL,
    resource_id uuid NOT NULL,
    PRIMARY KEY (origin, resource_id)
);
CREATE INDEX origins_by_resource ON origins (resource_id);

INSERT INTO unindexed
SELECT resource_id, max(version) FROM states
WHERE source <> 'rejected'
  AND resource_id IN (SELECT resource_id FROM holdings WHERE type ~ '_(db_instance|rds_cluster)$')
GROUP BY resource_id
ON CONFLICT DO NOTHING;
