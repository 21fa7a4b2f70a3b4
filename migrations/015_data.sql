-- +goose Up
-- What a state was told to forget. It outlasts the versions of the state, which retention drops.
CREATE TABLE forgotten (
    resource_id uuid NOT NULL REFERENCES resources,
    -- As cloud_key spells an id. It is empty if retention has already dropped what would tell.
    key         text NOT NULL,
    PRIMARY KEY (resource_id, key)
);

CREATE VIEW forgetting AS
    SELECT resource_id, version, cloud_ids, earlier FROM (
        SELECT resource_id, version, source, cloud_ids, lag(cloud_ids) OVER (PARTITION BY resource_id ORDER BY version) AS earlier
        FROM states WHERE source <> 'rejected'
    ) versions WHERE source = 'forgotten' AND earlier IS NOT NULL;

INSERT INTO forgotten
SELECT DISTINCT resource_id, key FROM forgetting, unnest(earlier) key WHERE key <> '' AND key <> ALL (coalesce(cloud_ids, '{}'));

INSERT INTO forgotten
SELECT id, '' FROM resources
WHERE NOT retired AND (SELECT min(version) FROM states WHERE resource_id = resources.id AND source <> 'rejected') > 1
  AND (SELECT count(*) FROM audit WHERE action = 'state.forget' AND resource = resources.name AND time >= resources.created_at)
    > (SELECT count(*) FROM forgetting WHERE resource_id = resources.id);

DROP VIEW forgetting;

-- A trigger also covers an API of the release before, which may still run.
-- +goose StatementBegin
CREATE FUNCTION note_forgotten() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO forgotten
    SELECT NEW.resource_id, key FROM unnest((
        SELECT cloud_ids FROM states WHERE resource_id = NEW.resource_id AND version < NEW.version AND source <> 'rejected'
        ORDER BY version DESC LIMIT 1
    )) key WHERE key <> '' AND key <> ALL (coalesce(NEW.cloud_ids, '{}'))
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER note_forgotten AFTER INSERT ON states FOR EACH ROW WHEN (NEW.source = 'forgotten') EXECUTE FUNCTION note_forgotten();

-- What was adopted is protected, unless its plan shows only types that hold no data, or its owner has lifted a protection.
-- The plan of an adoption from a state does not list every object, and that of a pruned run lists none.
CREATE TEMPORARY TABLE adopted ON COMMIT DROP AS
SELECT DISTINCT resources.id, resources.revision FROM resources JOIN runs ON runs.resource_id = resources.id
WHERE NOT retired AND runs.action = 'adopt' AND runs.status = 'succeeded'
  AND NOT EXISTS (
      SELECT FROM revisions WHERE resource_id = resources.id AND spec @> '{"protected": true}' AND number IN (
          SELECT revision FROM runs WHERE resource_id = resources.id AND status = 'succeeded' AND NOT background))
  AND (runs.options @> '{"adoption": {"from_state": true}}' OR runs.plan -> 'changes' IS NULL OR EXISTS (
      SELECT FROM jsonb_array_elements(runs.plan -> 'changes') change
      WHERE change ->> 'type' !~ '^aws_(vpc(_\w+)?|subnet|route|route_table\w*|main_route_table_association|(egress_only_)?internet_gateway\w*|nat_gateway|eip(_association)?|network_(acl\w*|interface\w*)|default_\w+|security_group\w*|flow_log|iam_(role|user|group)(_\w*polic\w+)?|iam_(policy|instance_profile)|\w+_(subnet|parameter|option)_group|a?lb(_\w+)?|sns_topic\w*|kms_alias|key_pair|placement_group|cloudwatch_(metric_alarm|event_(rule|target)))$'
        AND change ->> 'type' !~ '^google_(compute_(network|subnetwork|firewall|route|router\w*|(global_)?address)|project_service|pubsub_topic|\w+_iam_(member|binding|policy))$'));

-- The revision in force gets a protected successor, and so does the later one of a run that has not ended.
CREATE TEMPORARY TABLE successors ON COMMIT DROP AS
SELECT id, revision, (SELECT max(number) FROM revisions WHERE resource_id = asked.id) + rank() OVER (PARTITION BY id ORDER BY revision) AS number
FROM (TABLE adopted UNION SELECT resource_id, runs.revision FROM runs JOIN adopted ON adopted.id = resource_id WHERE finished_at IS NULL) asked;

INSERT INTO revisions (resource_id, number, spec, secrets, author, created_at)
SELECT id, successors.number, spec || jsonb_build_object('protected', true, 'protected_as_adopted', NOT spec @> '{"protected": true}'),
       secrets, 'rigger', now()
FROM successors JOIN revisions ON resource_id = id AND revisions.number = revision;

UPDATE resources SET revision = number, spec = spec || '{"protected": true, "protected_as_adopted": true}'
FROM successors WHERE successors.id = resources.id AND successors.revision = resources.revision;
UPDATE runs SET revision = number
FROM successors WHERE successors.id = resource_id AND successors.revision = runs.revision AND finished_at IS NULL;
